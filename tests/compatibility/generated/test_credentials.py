"""The shell, the benchmark and the blog, on a server that needs TLS, a certificate and a login."""

import contextlib
import os
import subprocess
import types

import pytest

from support import PATIENCE, SOURCE
from support.bench import SCHEMA, TINY
from support.blog import Blog, Visitor
from support.logins import SIMPLE, set_users
from support.process import FAULT
from support.server import PROGRAM
from support.shell import Shell, Terminal
from support.tls import Certificate

PASSWORD = "sé cret"
GRANTS = "BloggyAppy=ann\nExamples=ann\nColonnadeBench=ann\n"


@pytest.fixture(scope="module")
def certificates(tmp_path_factory):
    folder = tmp_path_factory.mktemp("certificates")
    return types.SimpleNamespace(
        **{name: Certificate(folder, name) for name in ("server", "client", "stranger")}
    )


@pytest.fixture
def server(new_server, certificates):
    settings = certificates.server.settings() | {
        "TlsClientCAFile": certificates.client.path,
        "Authenticator": SIMPLE,
    }
    elements = "".join(f"<{name}>{value}</{name}>" for name, value in settings.items())
    text = (SOURCE / "storage-conf.xml").read_text()
    server = new_server(text.replace("</Keyspaces>", f"{SCHEMA}</Keyspaces>{elements}"))
    return set_users(server, f"ann={PASSWORD}", GRANTS).start()


@pytest.fixture
def flags(certificates):
    return {
        "--user": "ann",
        "--tls-ca": certificates.server.path,
        "--tls-cert": certificates.client.path,
        "--tls-key": certificates.client.key,
    }


def spell(flags):
    return [f"{name}={value}" for name, value in flags.items() if value]


def run(server, command, api, flags, *more, password=PASSWORD):
    """Returns the status, and all that was printed."""
    port = server.port if api == "classic" else server.port19
    more += ("-k", "BloggyAppy") if command == "shell" else (*TINY, "read", "comments")
    done = subprocess.run(
        [PROGRAM, command, "--api", api, "--port", str(port), *spell(flags), *more],
        env=os.environ | ({"COLONNADE_PASSWORD": password} if password else {}),
        input="",
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )
    assert not FAULT.search(done.stderr)
    assert PASSWORD not in done.stdout + done.stderr
    return done.returncode, done.stdout + done.stderr


@pytest.mark.parametrize("api", ["classic", "19"])
def test_shell(server, flags, api):
    large = "x" * 100_000
    script = f"set Authors[k][c] = {large}; use Examples; use BloggyAppy; get Authors[k][c]"
    status, said = run(server, "shell", api, flags, "-e", script)
    assert (status, large in said) == (0, True)


@pytest.mark.parametrize("api", ["classic", "19"])
def test_bench(server, flags, api):
    status, said = run(server, "bench", api, flags)
    assert (status, "comments" in said) == (0, True)


@pytest.mark.parametrize("command", ["shell", "bench"])
def test_each_mistake_is_named(server, flags, certificates, command):
    stranger = certificates.stranger
    for changes, password, complaint in [
        ({}, "wrong", 'no valid "username" and "password"'),
        ({}, None, "--user needs a password"),
        ({"--user": None}, None, "login"),
        ({"--tls-ca": stranger.path}, PASSWORD, "certificate is not trusted"),
        ({"--host": "localhost"}, PASSWORD, "hostname mismatch"),
        ({"--tls-cert": None, "--tls-key": None}, PASSWORD, "certificate required"),
        ({"--tls-key": stranger.key}, PASSWORD, "as that certificate's key"),
        ({"--tls-ca": "/nowhere"}, PASSWORD, "No such file"),
        (dict.fromkeys(["--tls-ca", "--tls-cert", "--tls-key"]), PASSWORD, "needs TLS"),
    ]:
        status, said = run(server, command, "19", flags | changes, password=password)
        assert status
        assert complaint in said


@pytest.mark.parametrize("command", ["shell", "bench"])
def test_tls_to_a_port_without(new_server, command):
    status, said = run(new_server().start(), command, "classic", {}, "--tls")
    assert status
    assert "this port has no TLS" in said


@pytest.mark.parametrize("text", ["{}", "{}\n", "\ufeff{}\r\nmore\r\n"])
def test_password_file(server, flags, tmp_path, text):
    (tmp_path / "password").write_bytes(text.format(PASSWORD).encode())
    flags["--password-file"] = tmp_path / "password"
    assert run(server, "shell", "19", flags, password="not this one") == (0, "")


def test_typed_password_serves_again_after_a_restart(server, flags, tmp_path):
    shell = Shell(server, "BloggyAppy")
    shell.command += spell(flags)
    with contextlib.closing(Terminal(shell, tmp_path)) as terminal:
        terminal.expect("Password: ")
        terminal.type(PASSWORD + "\r")
        assert PASSWORD not in terminal.prompt("BloggyAppy")
        terminal.enter("set Authors[k][c] = kept", "BloggyAppy")
        server.stop()
        server.start(port=server.port)
        assert "kept" in terminal.enter("get Authors[k]", "BloggyAppy")
        terminal.leave()


def test_blog(server, flags, tmp_path):
    environment = os.environ | {"COLONNADE_PASSWORD": PASSWORD}
    blog = Blog(server.port, tmp_path / "blog.log", "--demo", *spell(flags), env=environment)
    with contextlib.closing(blog.process):
        assert "loaded the demo posts" in "".join(blog.process.log())
        server.stop()
        server.start(port=server.port)
        assert Visitor(blog.port).get("/").status == 200
