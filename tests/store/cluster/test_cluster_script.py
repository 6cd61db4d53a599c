"""examples/cluster/cassandra.py, as a user runs it."""

import contextlib
import json
import signal
import socket
import sys
from pathlib import Path

import pytest

from support import SOURCE
from support.process import Process
from support.server import storage_conf

SCRIPT = [sys.executable, "-B", SOURCE / "examples/cluster/cassandra.py"]


def test_the_command_that_it_prints_serves_and_ctrl_c_leaves_nothing(new_server, node, tmp_path):
    """Depends on `node` only so that Cassandra has been downloaded."""
    script = Process([*SCRIPT, "--port", "0", "--disposable"], tmp_path / "log")
    try:
        flags = script.wait_for(r"^colonnade serve (.*)")[1].split()
        pid, folder = script.wait_for(r" pid (\d+)  (.*)").groups()
        server = new_server(storage_conf()).start(*flags)
        client = server.connect()
        client.put("Standard", "key", b"name", b"value")
        assert client.row("Standard", "key") == {b"name": b"value"}
        server.stop()
    finally:
        script.child.send_signal(signal.SIGINT)
    script.expect_exit(128 + signal.SIGINT)
    assert not Path(f"/proc/{pid}").exists()
    assert not Path(folder).exists()


@pytest.fixture
def refusal(tmp_path):
    def run(status, *flags):
        script = Process([*SCRIPT, *map(str, flags)], tmp_path / "log")
        script.expect_exit(status)
        return script.log()[-1]

    return run


@pytest.mark.parametrize(
    ("flags", "status", "named"),
    [
        (["--port", "65536"], 2, "65536 is not from 0 to 65535"),
        (["--data-centers", "2"], 2, "2 data centers need as many --nodes"),
        (["--disposable", "--dir", "kept"], 2, "nothing that --dir could keep"),
        (["--tls-key", __file__], 2, "TLS needs --tls-certificate"),
        (["--java", "/missing/java"], 1, "there is no program /missing/java"),
    ],
    ids=["port", "data-centers", "dir", "tls", "java"],
)
def test_a_wrong_option_is_named(refusal, flags, status, named):
    assert named in refusal(status, *flags)


@pytest.mark.usefixtures("node")
def test_a_port_or_a_folder_that_will_not_do_is_named(refusal, tmp_path):
    with contextlib.closing(socket.create_server(("127.0.0.1", 0))) as taken:
        port = taken.getsockname()[1]
        assert refusal(1, "--port", port).endswith(f":{port}: Address already in use")

    earlier = tmp_path / "node1/cassandra.yaml"
    earlier.parent.mkdir()
    earlier.write_text(json.dumps({"storage_port": port, "partitioner": "RandomPartitioner"}))
    assert refusal(1, "--port", 0, "--dir", tmp_path).endswith("need RandomPartitioner")
    assert refusal(1, "--port", 0, "--dir", earlier).endswith("Not a directory")
