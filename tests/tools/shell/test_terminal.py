"""The shell at a terminal: editing, completion, history and Ctrl-C."""

import contextlib

import pytest

from support.client import KEYSPACE, ONE, write
from support.shell import Shell, Terminal

UP, CTRL_C, CTRL_D = "\x1b[A", "\x03", "\x04"


@pytest.fixture
def open_terminal(server, tmp_path):
    with contextlib.ExitStack() as cleanup:

        def start(keyspace=KEYSPACE, api="classic"):
            terminal = Terminal(Shell(server, keyspace, api), tmp_path)
            cleanup.callback(terminal.close)
            terminal.prompt(keyspace or "colonnade")
            return terminal

        yield start


def test_completion(open_terminal, client):
    terminal = open_terminal(None)
    assert "0 rows" in terminal.enter("li\tL\tlo\t", then="colonnade")
    terminal.enter("us\t\t")
    terminal.enter("se\tco\tk][timeuuid()][a] = 1; se\ttw\tk] = {a: 1, b: long(7)}")
    assert len(client.row("Comments", "k")) == 1
    assert "└─ 'b' = 7 " in terminal.enter("g\t'Tw\tk] r\tl\t1 a\tl\t")

    terminal.type("get S\t")
    terminal.expect("Standard  Super")
    terminal.expect("get S")
    assert "0 super columns" in terminal.enter("u\tk]")
    terminal.leave()


def answer(terminal, statement, keys, then=KEYSPACE):
    terminal.type(statement + "\r")
    terminal.expect("? [y/N] ")
    terminal.wait_for_editor()
    terminal.type(keys)
    return terminal.prompt(then)


def test_changing_the_schema(open_terminal):
    terminal = open_terminal(api="19.x")
    terminal.enter("cr\tc\tPeople", then=";...")
    assert "Created column family People" in terminal.enter("with comparator = UTF8Type;")
    assert "Created an index" in terminal.enter("cr\ti\tpe\ttown];")
    terminal.enter("set pe\tk][town] = Bath")
    assert "1 row" in terminal.enter("list pe\t w\ttown = Bath")
    assert "Emptied column family People" in answer(terminal, "tr\tpe\t", "y\r")
    assert "Dropped column family People" in answer(terminal, "dr\tc\tpe\t", " Yes\r")
    terminal.enter("create keyspace Brief;")
    terminal.enter("use br\t", then="Brief")
    answer(terminal, "drop k\tbr\t", "y\r", then="colonnade")
    terminal.leave()


@pytest.mark.parametrize("keys", ["\r", "n\r", "count Text[k]\r", CTRL_C, CTRL_D])
def test_only_a_yes_drops_data(open_terminal, client19, keys):
    terminal = open_terminal(api="19.x")
    terminal.enter("create keyspace Brief; create column family People; set People[k][c] = 1")
    for statement in "truncate People", "drop column family People", "drop keyspace Brief":
        printed = answer(terminal, f"{statement}; set People[k][skipped] = 1", keys)
        assert "nothing was changed" in printed
    assert client19.row("People", b"k") == {b"c": b"1"}
    assert client19.describe_keyspace("Brief")
    terminal.leave()


def test_history_is_private_and_outlives_the_shell(open_terminal, client, tmp_path):
    terminal = open_terminal()
    terminal.enter("set Text[k]['é 語'] = 'a\tb'")
    terminal.enter("count Text[k]")
    assert "\n1\r\n" in terminal.enter(UP)
    terminal.leave(CTRL_D)
    assert (tmp_path / ".local/state/colonnade/history").stat().st_mode & 0o077 == 0

    terminal = open_terminal()
    terminal.enter("del Text[k]")
    terminal.enter(UP * 3)
    assert client.row("Text", "k") == {"é 語".encode(): b"a\tb"}
    terminal.leave()


def test_mistakes_and_ctrl_c_do_not_end_it(open_terminal, client):
    terminal = open_terminal()
    assert "no command" in terminal.enter("nonsense; set Text[k][skipped] = 1")
    terminal.enter("set Text[k][dropped] = 'open", then="'...")
    terminal.type(CTRL_C)
    terminal.prompt()
    terminal.enter("set Text[k] = {", then="{...")
    terminal.enter("\ta: 1}")
    assert client.row("Text", "k") == {b"a": b"1"}
    terminal.leave()


def test_ctrl_c_stops_a_long_result(open_terminal, client):
    columns = [write(b"%06d" % n, b"v" * 100) for n in range(5000)]
    client.batch_mutate(KEYSPACE, {"k": {"Text": columns}}, ONE)
    terminal = open_terminal()
    terminal.type("get Text[k]\r")
    terminal.expect("'000001'")
    terminal.type(CTRL_C)
    terminal.expect("interrupted")
    terminal.prompt()
    assert "\n5000\r\n" in terminal.enter("count Text[k]")
    terminal.leave()


def test_it_waits_out_a_stopped_server(open_terminal, server):
    terminal = open_terminal()
    server.stop()
    assert "could not connect" in terminal.enter("count Text[k]")
    server.start(port=server.port)
    assert "\n0\r\n" in terminal.enter(UP)
    terminal.leave()
