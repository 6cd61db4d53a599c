"""`colonnade bench --api valkey`, against conda-forge's Valkey."""

import importlib
import os
import shutil
import socket
import subprocess

import pytest

from support import BUILD, SOURCE
from support.bench import relay


@pytest.fixture(scope="module")
def program():
    if not shutil.which("micromamba") and not os.environ.get("CI"):
        pytest.skip("needs micromamba, to install Valkey")
    folder = BUILD / "valkey"
    path = folder / "env/bin/valkey-server"
    if not path.exists():
        where = ["--root-prefix", folder / "mamba", "--prefix", folder / "env"]
        what = ["--override-channels", "--channel", "conda-forge", "valkey-server"]
        subprocess.run(["micromamba", "create", "--quiet", "--yes", *where, *what], check=True)
    return str(path)


@pytest.fixture
def valkey(monkeypatch, program):
    monkeypatch.syspath_prepend(SOURCE)
    monkeypatch.syspath_prepend(SOURCE / "bench")
    with importlib.import_module("valkey").running(program) as server:
        yield server


def number(server, command):
    with socket.create_connection(("127.0.0.1", server.port)) as connection:
        connection.sendall(f"{command}\r\n".encode())
        return int(connection.makefile("rb").readline()[1:])


def test_the_data_has_the_same_shapes_and_needs_an_empty_server(bench, valkey):
    results = bench.results("--api", "valkey", *valkey.flags())
    assert list(results) == [
        *["floor", "fill-rows", "write", "read"],
        *["append", "fill-timelines", "timeline"],
    ]
    assert number(valkey, "DBSIZE") == 200 + 10 + 100
    assert number(valkey, "HLEN Rkey000000199") == 5
    assert number(valkey, "HSTRLEN Rkey000000199 C4") == 34
    assert number(valkey, "XLEN Tkey000000099") == 200
    appended = sum(number(valkey, f"XLEN Skey{row:09}") for row in range(10))
    assert appended == results["append"]["calls"]
    assert "needs an empty Valkey" in bench.failure(1, "--api", "valkey", *valkey.flags())


@pytest.mark.parametrize(
    ("command", "change", "status", "named"),
    [
        (b"HGETALL", lambda reply: reply[:-3] + b"z\r\n", 3, "read: a wrong reply"),
        (b"HGETALL", lambda reply: b"*0\r\n", 3, "read: a wrong reply"),
        (b"HSET", lambda reply: reply * 2, 3, "fill-rows: a wrong reply"),
        (b"HSET", lambda reply: b"-OOM no room\r\n", 1, 'refused a command: "OOM no room"'),
    ],
)
def test_a_spoiled_reply_is_noticed(bench, valkey, command, change, status, named):
    def spoil(call, reply):
        return change(reply) if command in call else None

    with relay(valkey.port, spoil, lambda stream: stream.read1(), bytes) as port:
        assert named in bench.failure(status, "--api", "valkey", "--port", port, "read")
