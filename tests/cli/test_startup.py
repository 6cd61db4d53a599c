"""Starting: where the data goes, and one clear line when the server cannot run."""

import os
import socket

import pytest

from support.server import storage_conf


def test_data_stays_in_a_folder_of_its_own(new_server):
    server = new_server(
        storage_conf(DataFileDirectories="<DataFileDirectory>x</DataFileDirectory>")
    )
    server.data_dir.mkdir()
    neighbour = server.data_dir / "Standard-1-Data.db"
    neighbour.write_text("Cassandra's")
    server.start().connect().put("Standard", "k", b"c", b"v")
    server.stop()
    assert sorted(os.listdir(server.data_dir)) == [neighbour.name, "colonnade"]
    assert neighbour.read_text() == "Cassandra's"
    assert not (server.folder / "x").exists()


def test_listens_on_loopback_by_default(server):
    assert server.process.wait_for(r"Thrift API on (\S+):")[1] == "127.0.0.1"
    assert server.warnings() == ""


def test_restart_on_the_same_port(server):
    port = server.port
    server.connect().put("Standard", "k", b"c", b"v")
    server.kill()
    assert server.start(port=port).port == port
    assert server.connect().row("Standard", "k") == {b"c": b"v"}


def test_second_server_on_the_same_data(server, client, new_server):
    second = new_server()
    second.data_dir = server.data_dir
    line = second.refusal()
    assert str(server.data_dir) in line
    assert "another" in line.lower()
    client.put("Standard", "k", b"c", b"v")
    assert server.restart().connect().row("Standard", "k") == {b"c": b"v"}


def test_port_of_another_server(server, new_server):
    line = new_server().refusal(port=server.port)
    assert str(server.port) in line
    assert "in use" in line


def test_port_of_another_program(new_server):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        line = new_server().refusal(port=port)
    assert str(port) in line
    assert "in use" in line


def test_unwritable_folder(new_server):
    server = new_server()
    server.data_dir.mkdir(mode=0o555)
    # Root writes anywhere, until it gives up the right to.
    wrapper = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
    line = server.refusal(wrapper=wrapper if os.geteuid() == 0 else [])
    assert str(server.data_dir) in line
    assert "permission denied" in line.lower()


def test_data_folder_is_a_file(new_server):
    server = new_server()
    server.data_dir.write_text("")
    assert str(server.data_dir) in server.refusal()


def test_missing_file(new_server):
    server = new_server()
    server.config_path.unlink()
    assert str(server.config_path) in server.refusal()


def test_bad_file(new_server):
    server = new_server(storage_conf(CommitLogSync="sometimes"))
    line = server.refusal()
    assert f"{server.config_path}:2:" in line
    assert "sometimes" in line
    assert not server.data_dir.exists()


@pytest.mark.parametrize("port", ["70000", "many"])
def test_bad_port_flag(new_server, port):
    assert port in new_server().refusal(port=port)


def test_logins_are_never_silently_dropped(new_server):
    server = new_server(storage_conf(Authenticator="org.apache.cassandra.auth.SimpleAuthenticator"))
    assert "SimpleAuthenticator" in server.refusal()


def test_replication_factor_is_served_with_a_warning(new_server):
    server = new_server(storage_conf(in_keyspace="<ReplicationFactor>3</ReplicationFactor>"))
    client = server.start().connect()
    assert "one copy" in server.warnings()
    client.put("Standard", "k", b"c", b"v")
    assert client.row("Standard", "k") == {b"c": b"v"}


def test_a_message_is_one_line_of_the_log(new_server):
    server = new_server()
    server.data_dir = server.folder / "two\nlines\x1b[2J"
    server.start()
    assert server.process.wait_for(r"with its data in (.*)")[1].count(r"two\nlines\x1b[2J") == 1
