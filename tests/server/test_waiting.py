"""The service outlasts a cluster that is not up yet."""

import contextlib
import signal
import socket

import pytest

from support import PATIENCE
from support.server import run, storage_conf
from support.unit import unit_arguments, unit_settings


@pytest.fixture
def node():
    """A port that is ours, where nothing listens yet."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        reserved.settimeout(PATIENCE)
        yield reserved


@pytest.fixture
def front(new_server, node):
    return new_server(storage_conf(Cluster=f"127.0.0.1:{node.getsockname()[1]}"))


def test_the_units_command_keeps_trying(front, node):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    # Its paths are the installed ones, which launch() replaces.
    switches = [word for word in unit_arguments("ExecStart") if word.startswith("--")]
    front.launch(*set(switches) - {"--config", "--data-dir"}, port=port)
    front.process.wait_for("cannot connect to the cluster.*waiting for the cluster")
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", port))
    assert "not ready yet" in run("reload", "--pid", front.process.child.pid).stderr
    front.process.child.send_signal(signal.SIGHUP)

    node.listen()
    for _ in range(2):
        with contextlib.closing(node.accept()[0]) as attempt:
            assert attempt.recv(1)
    node.close()
    front.stop()


def test_systemd_never_stops_restarting_it():
    unit = unit_settings()
    assert (unit["Restart"], unit["StartLimitIntervalSec"]) == ("on-failure", "0")
    assert int(unit["RestartSec"]) > 0


def test_without_the_flag_it_fails_at_once(front):
    assert "cannot connect to the cluster" in front.refusal()
