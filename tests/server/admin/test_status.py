"""`colonnade status`, the status page, and the estimates behind them."""

import json
import os
import re
import shutil
import signal
import socket
import struct
import subprocess

import pytest

from support import PATIENCE, v19
from support.client import KEYSPACE
from support.command import run
from support.disk import Disk, eventually
from support.monitor import get, metric, status
from support.server import FAMILIES, PROGRAM, storage_conf


@pytest.fixture
def server(new_server):
    families = FAMILIES | {"Numbers": 'KeyType="LongType"', "&lt;b&gt;": ""}
    return new_server(storage_conf(families, MetricsPort=0, ClusterName="A &lt;i&gt;")).start()


def family(server, name):
    return next(it for it in status(server)["families"] if it["family"] == name)


def fill(client, keys, columns, value, name="Standard"):
    mutations = [v19.write(b"%05d" % number, value()) for number in range(columns)]
    for at in range(0, len(keys), 500):
        client.batch_mutate({key: {name: mutations} for key in keys[at : at + 500]}, v19.ONE)


def test_small_families_are_counted_exactly(server, client19):
    fill(client19, [b"%d" % number for number in range(100)], 2, lambda: b"12345")
    fill(client19, [b"wide"], 1000, lambda: b"12345")
    client19.remove(b"0", v19.path("Standard"), 2, v19.ONE)
    figures = family(server, "Standard")
    assert (figures["rows"], figures["data_bytes"]) == (100, (99 * 2 + 1000) * 10)
    assert metric(server, "family_rows", family="Standard") == 100
    assert metric(server, "family_data_bytes", family="Longs") == 0
    query = "SELECT partitions_count, mean_partition_size FROM system.size_estimates"
    where = f"WHERE keyspace_name = '{KEYSPACE}' AND table_name = 'Standard'"
    assert server.connect_cql()(f"{query} {where}") == [(100, 119)]
    client19.truncate("Standard")
    assert family(server, "Standard")["rows"] == 0


@pytest.mark.parametrize("partitioner", ["Random", "OrderPreserving"])
def test_large_families_are_estimated(new_server, rng, partitioner):
    server = new_server(storage_conf(Partitioner=partitioner, MemoryInMB=64)).start()
    client = server.connect19()
    for at in range(0, 20_000, 500):
        rows = {
            b"%06d" % n: {"Standard": [v19.write(b"c", rng.randbytes(499))]}
            for n in range(at, at + 500)
        }
        client.batch_mutate(rows, v19.ONE)
    for number in range(30):
        client.put("Longs", b"blobs", struct.pack(">q", number), rng.randbytes(100_000))
    figures = family(server, "Standard")
    assert figures["rows"] == pytest.approx(20_000, rel=0.25)
    assert figures["data_bytes"] == pytest.approx(10_000_000, rel=0.25)
    server.restart()
    assert family(server, "Standard")["disk_bytes"] == pytest.approx(10_500_000, rel=0.25)
    assert family(server, "Longs")["disk_bytes"] == pytest.approx(3_000_000, rel=0.1)


def test_the_largest_rows_are_found_and_remembered(server, client19, rng):
    fill(client19, [b"%d" % number for number in range(20_000)], 1, lambda: rng.randbytes(100))
    fill(client19, [b"second"], 3000, lambda: rng.randbytes(995))
    fill(client19, [b"first"], 60, lambda: rng.randbytes(99_995))

    def largest():
        return [(row["key"], row["data_bytes"]) for row in status(server)["largest_rows"][:2]]

    expected = [("first", 6_000_000), ("second", pytest.approx(3_000_000, rel=0.25))]
    eventually(lambda: largest() == expected)
    server.restart()
    assert largest() == expected
    server.connect19().remove(b"first", v19.path("Standard"), 2, v19.ONE)
    eventually(lambda: largest()[0][0] == "second")


def test_the_hottest_rows_and_the_rates(server, client19):
    hot = struct.pack(">q", 42)

    def stands_out():
        for number in range(300):
            client19.put("Numbers", hot, b"c", b"v")
            client19.row("Standard", b"%d" % number if number % 2 else b"\xff\x1b")
        now = status(server)
        return [row["key"] for row in now["hottest_rows"][:2]] == [
            {"hex": hot.hex()},
            {"hex": "ff1b"},
        ] and now

    now = eventually(stands_out)
    assert (
        now["hottest_rows"][0]["reads_per_second"]
        == now["hottest_rows"][1]["writes_per_second"]
        == 0
    )
    rates = {it["family"]: it for it in now["families"]}
    assert rates["Numbers"]["calls_per_second"] == pytest.approx(
        now["calls_per_second"] / 2, rel=0.05
    )
    assert rates["Numbers"]["mean_seconds"] > 0
    assert (rates["Longs"]["calls_per_second"], rates["Longs"]["p99_seconds"]) == (0, None)
    assert now["clients"]["most_connected"] == [{"address": "127.0.0.1", "connections": 1}]
    text = run("status", "--data-dir", server.data_dir)
    assert f"{KEYSPACE}.Numbers[42]" in text
    assert "\x1b" not in text


def test_the_page_has_no_keys_and_no_markup_of_users(server, client19):
    client19.put("Standard", b"secret-key", b"c", b"v")
    assert "secret-key" in run("status", "--data-dir", server.data_dir)
    code, page = get(server, "/")
    assert code == 200
    assert re.search(rf"{KEYSPACE}\.Standard<td>1<td>2 B", page)
    assert "&lt;b&gt;" in page
    assert "<h1>A &lt;i&gt;</h1>" in page
    for text in page, get(server, "/metrics")[1]:
        assert "secret" not in text
        assert "127.0.0.1" not in text
    assert not re.search("<script|<form|src=|//", page)


def test_a_problem_shows_everywhere(new_server):
    disk = Disk(new_server())
    server = disk.start()
    assert ": healthy" in run("status", "--data-dir", server.data_dir)
    disk.fill()
    with pytest.raises(Exception, match="No space"):
        server.connect19().put("Standard", b"k", b"c", bytes(100_000))
    assert re.search("Problem: .*No space", run("status", "--data-dir", server.data_dir, status=1))
    assert re.search("Problem: .*No space", get(server, "/")[1])
    disk.mend()
    eventually(lambda: status(server)["healthy"])
    server.stop()
    assert "no server is running" in run("status", "--data-dir", server.data_dir, status=1)


def test_a_frozen_server(server):
    server.process.child.send_signal(signal.SIGSTOP)
    try:
        assert "did not answer" in run("status", "--data-dir", server.data_dir, status=1)
    finally:
        server.process.child.send_signal(signal.SIGCONT)


def test_watching_outlasts_a_restart(server):
    command = [PROGRAM, "status", "--json", "--watch", "--data-dir", server.data_dir]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as watcher:
        try:
            assert json.loads(watcher.stdout.readline())["healthy"]
            server.stop()
            assert b"colonnade: " in watcher.stderr.readline()
            server.start().connect19()
            while not json.loads(watcher.stdout.readline())["clients"]["connections"]:
                pass
        finally:
            watcher.terminate()


def test_it_does_not_wait_for_a_snapshot(server):
    folder = os.open(server.data_dir / "colonnade", os.O_PATH)
    with socket.socket(socket.AF_UNIX) as snapshot:
        snapshot.settimeout(PATIENCE)
        snapshot.connect(f"/proc/self/fd/{folder}/admin-socket")
        os.close(folder)
        snapshot.sendall(b"begin checkpoint\n")
        assert snapshot.recv(2) == b".\n"
        assert status(server)["healthy"]


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
def test_another_user_is_refused(server):
    server.folder.chmod(0o755)
    program = shutil.copy(PROGRAM, server.folder)
    for command in "status", "undrop":
        flags = [program, command, "--data-dir", server.data_dir]
        done = subprocess.run(flags, user=12345, capture_output=True, text=True, check=False)
        assert (done.returncode, done.stdout) == (1, "")
        assert "Permission denied" in done.stderr
