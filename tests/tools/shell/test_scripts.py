"""Input, exit statuses and errors, as a script meets them."""

import json
import socket
import subprocess
from types import SimpleNamespace

import pytest

from support import PATIENCE
from support.server import storage_conf
from support.shell import SHELL_FAMILIES, Shell

SCRIPT = """\
-- It's a comment.
SET Super['k']['é'] = {   # and so is this
    a: 'one;
two',
    b: "#2",
};
set Super[k][x][y] = z"""


@pytest.mark.parametrize(
    "saved",
    [SCRIPT, "\ufeff" + SCRIPT.replace("\n", "\r\n") + "\r\n", SCRIPT.replace("\n", "\r")],
    ids=["plain", "windows", "mac"],
)
def test_a_script_on_standard_input(shell, client, saved):
    status, output, errors = shell.run(script=saved.encode())
    assert (status, output.count("Wrote to Super['k']"), errors) == (0, 2, "")
    assert client.row("Super", "k") == {
        "é".encode(): {b"a": b"one;\ntwo", b"b": b"#2"},
        b"x": {b"y": b"z"},
    }


def test_other_encodings_are_named(shell, client):
    for encoding in ["latin-1", "utf-16"]:
        status, _, errors = shell.run(script=SCRIPT.encode(encoding))
        assert (status, "save the script as UTF-8" in errors) == (2, True)
    assert client.row("Super", "k") == {}


def test_arguments_do_not_depend_on_the_locale(shell, client, monkeypatch):
    monkeypatch.setenv("LC_ALL", "C")
    status, output, _ = shell.run("-e", "set Text[k][é] = 語", "-e", "get Text[k]")
    assert (status, "'é' = '語'" in output) == (0, True)
    assert client.row("Text", "k") == {"é".encode(): "語".encode()}


def test_a_script_stops_at_a_failure_or_at_exit(shell, client):
    script = b"set Text[k][a] = 1\n\nset Longs[k] = {\n1: a, x: b}\nset Text[k][b] = 2\n"
    status, _, errors = shell.run(script=script)
    assert status == 1
    assert errors.startswith('colonnade: line 3: "x" is not a valid LongType')
    assert shell.run(script=b"exit\nset Text[k][c] = 3\n") == (0, "", "")
    assert shell.run("-e", "quit; nonsense", "-e", "del Text[k]") == (0, "", "")
    assert (client.row("Text", "k"), client.row("Longs", "k")) == ({b"a": b"1"}, {})


def test_each_failure_has_its_status_and_cause(shell, server, client):
    for statement, status, cause in [
        ("use library", 1, 'no keyspace "library" (letter case matters: there is "Library")'),
        ("get text[k]", 1, 'no column family "text" (letter case matters: there is "Text")'),
        ("describe Nothing", 1, 'no column family "Nothing"'),
        ("get Text", 1, "takes one row"),
        ("get Text[k][a][b]", 1, "has no super columns"),
        ("get Super[k][a:b][c]", 1, "inside one super column"),
        ("get Text[k][z:a]", 1, "Text"),
        ("list Text['']", 1, "cannot be empty"),
        ("set Super[k][a] = v", 1, "holds columns, not a value"),
        ("set Text[k][a] = {b: c}", 1, "holds one value"),
        ("set Text[k][a, b] = v", 1, "no range or list"),
        ("set Text[k] = {a: 1, 0x61: 2}", 1, '"a" is given twice'),
        ("set Longs[k] = {1: a, 0x01: b}", 1, "8 bytes"),
        ("set Text[k][a] = 'open", 2, "not closed"),
        ("set Text[k] = {a: 1", 2, "the statement ends"),
        ("get Text[k][a]", 3, "there is no column Text['k']['a']"),
        ("get Super[k][a]", 3, "there is no super column Super['k']['a']"),
    ]:
        assert cause in shell.failure(statement, status)
    assert "no keyspace is in use" in Shell(server, None).failure("get Text[k]", 1)
    assert [client.row(family, "k") for family in ["Text", "Longs", "Super"]] == [{}, {}, {}]
    assert shell.text("get Text[k]") == "Text['k']\n0 columns\n"
    for flags in [["--port", "0"], ["--timeout", "soon"], ["--nonsense"], ["operand"]]:
        assert shell.run(*flags)[0] == 2


def test_lost_output_is_a_failure(shell):
    with open("/dev/full", "wb") as full:
        status, _, errors = shell.run("-e", "show keyspaces", stdout=full)
    assert (status, "No space left" in errors) == (1, True)


def test_no_answer():
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        shell = Shell(SimpleNamespace(port=silent.getsockname()[1]))
        assert "could not connect to 127.0.0.1:" in shell.failure("show keyspaces", 4)
        silent.listen()
        status, _, errors = shell.run("--timeout", "1")
        assert (status, "timed out" in errors) == (4, True)


def test_the_wrong_port_is_named(shell, server):
    for port, cause in [
        (server.port19, "that port does not serve the classic API"),
        (server.cql_port, "the answer is not framed Thrift; check the port"),
    ]:
        assert cause in Shell(SimpleNamespace(port=port)).failure("show keyspaces", 4)


def test_a_conversation_outlives_a_restart_and_sees_new_families(shell, server):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*shell.command, "--json"], **pipes) as child:

        def ask(statement):
            print(statement, file=child.stdin, flush=True)
            return json.loads(child.stdout.readline())

        assert ask("set Text[k][a] = 1")["name"] == "a"
        server.stop()
        families = SHELL_FAMILIES | {"New": ""}
        server.configure(storage_conf(families, Partitioner="OrderPreservingPartitioner"))
        server.start(port=server.port)
        assert (ask("count Text[k]"), ask("count New[k]")) == ({"count": 1}, {"count": 0})
        server.stop()
        child.communicate("count Text[k]\n", timeout=PATIENCE)
        assert child.returncode == 4
