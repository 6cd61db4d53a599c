"""What a run measures and prints, and that it leaves nothing behind."""

import contextlib
import json
import os
import re
import signal
import socket
import struct
import uuid
from pathlib import Path

import pytest

from support.client import KEYSPACE, ONE, ttypes
from support.server import storage_conf

WORKLOADS = ["write", "read", "append", "timeline", "comments", "subcolumn", "queue", "mixed"]


def port_19(server):
    return server.process.wait_for(r"19\.x Thrift API on \S+:(\d+)$")[1]


def stored(server, family, row):
    everything = ttypes.SlicePredicate(slice_range=ttypes.SliceRange(b"", b"", False, 10**6))
    parent = ttypes.ColumnParent(family)
    return server.connect().get_slice("ColonnadeBench", f"key{row:09}", parent, everything, ONE)


def children(process):
    return Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()


def read_until(process, name):
    assert any(line.startswith(name) for line in process.stdout)


@pytest.mark.parametrize("api", ["classic", "19.x", "cql"])
def test_every_workload_runs_on_a_temporary_server(bench, api):
    results = bench.results("--api", api)
    measured = [name for name in results if not re.match("fill-|drain-", name)]
    assert measured == ["floor", *WORKLOADS, "feed", "feed-days"]
    assert [results[name]["clients"] for name in measured] == [*[32] * 6, 4, 4, 32, 10, 1]
    floor = results["floor"]["server_cpu_us"]
    for name, result in results.items():
        assert 0 < result["p50_us"] <= result["p99_us"] <= result["p999_us"] <= result["max_us"]
        assert result["calls_per_second"] == pytest.approx(result["calls"] / result["seconds"])
        assert result["server_memory_mb"] > 0
        if name.startswith("feed"):
            assert result["server_cpu_us"] is None
        elif name in WORKLOADS:
            assert result["server_cpu_floors"] == pytest.approx(result["server_cpu_us"] / floor)


def test_the_table_has_the_chosen_workloads_once_each(bench):
    status, output, errors = bench.run("Queue", "append", "queue", "--warm-up", "0.02")
    assert (status, errors) == (0, "")
    rows = re.findall(r"^([a-z-]+)(?: +[\d.]+){5}(?: +(?:[\d.]+|-)){3}$", output, re.MULTILINE)
    assert rows == ["floor", "fill-queue", "drain-queue", "queue", "append"]


def test_the_data_has_the_shapes_described(bench, ready_server):
    results = bench.results("--port", ready_server.port, "--scale", "0.006", *WORKLOADS)
    assert results["fill-rows"]["calls"] == 6000
    row = [item.column for item in stored(ready_server, "Rows", 5999)]
    assert [(column.name, len(column.value)) for column in row] == [
        (b"C%d" % i, 34) for i in range(5)
    ]
    assert len({column.value for column in row}) == 5
    assert stored(ready_server, "Rows", 6000) == []
    timeline = [uuid.UUID(bytes=item.column.name) for item in stored(ready_server, "Timelines", 99)]
    assert [(name.version, name.time) for name in timeline] == [(1, i + 1) for i in range(200)]
    comments = stored(ready_server, "Comments", 11)
    assert [len(item.super_column.columns) for item in comments] == [4] * 50
    assert [len(item.super_column.columns) for item in stored(ready_server, "Fat", 0)] == [300]
    queue = stored(ready_server, "Queue", 0)
    assert [item.column.name for item in queue] == [struct.pack(">q", 300)]


def test_every_call_counted_was_made(bench, ready_server):
    results = bench.results("--port", ready_server.port, "--clients", "3", "append", "feed")
    lengths = [len(stored(ready_server, "Sensors", row)) for row in range(20)]
    assert (results["append"]["clients"], results["append"]["calls"]) == (3, sum(lengths[:10]))
    assert (results["feed"]["calls"], lengths[10:]) == (50, [5] * 10)


def test_runs_share_their_data_and_each_has_a_floor(bench, ready_server):
    target = ["--port", ready_server.port, "--pid", ready_server.process.child.pid]
    results = bench.results(*target, "--seconds", "0.01", "--runs", "3", "append", "read")
    counts = {name: len(runs) for name, runs in results.items()}
    assert counts == {"floor": 1, "append": 3, "fill-rows": 1, "read": 3}
    appended = sum(len(stored(ready_server, "Sensors", row)) for row in range(10))
    assert appended == sum(run["calls"] for run in results["append"])
    assert len({run["floor_cpu_us"] for run in results["read"]}) > 1
    for run in results["read"]:
        assert run["server_cpu_floors"] == pytest.approx(run["server_cpu_us"] / run["floor_cpu_us"])


def test_a_warm_up_that_ends_at_its_bound_is_marked(bench):
    """One pass reaches the bound, and it takes three to be steady."""
    output = bench.run("--warm-up", "0.02", "--max-warm-up", "0.01", "read")[1]
    assert re.findall(r"^(\S+) .* not steady$", output, re.MULTILINE) == ["read"]


def test_rows_can_have_larger_values(bench, ready_server):
    results = bench.results("--port", ready_server.port, "--value-size", "1001", "read")
    assert [len(item.column.value) for item in stored(ready_server, "Rows", 7)] == [1001] * 5
    assert results["fill-rows"]["payload_bytes"] == 200 * 5 * (2 + 1001)
    assert results["floor"]["payload_bytes"] == results["floor"]["calls"] * 5 * (2 + 34)


def test_a_keyspace_can_be_used_again_at_any_scale(bench, ready_server):
    for scale in ["0.006", "0.0002", "0.008"]:
        assert "queue" in bench.results("--port", ready_server.port, "--scale", scale, "queue")


def test_cpu_and_memory_need_a_pid(bench, ready_server):
    target = ["--host", "127.0.0.1", "--port", ready_server.port, "--unframed", "read"]
    result = bench.results(*target)["read"]
    assert (result["server_cpu_us"], result["server_memory_mb"]) == (None, None)
    result = bench.results(*target, "--pid", ready_server.process.child.pid)["read"]
    assert result["server_cpu_us"] > 0
    assert result["server_memory_mb"] > 0


def test_the_xml_that_it_asks_for_is_what_it_needs(bench, server):
    errors = bench.failure(1, "--port", server.port)
    xml = re.search(r"<Keyspace Name.*</Keyspace>", errors, re.DOTALL)[0]
    assert server.reload(storage_conf().replace("</Keyspaces>", f"{xml}</Keyspaces>"))[0]
    assert "feed" in bench.results("--port", server.port)


@pytest.mark.parametrize("is_interrupted", [False, True])
def test_it_drops_the_keyspace_that_it_made(bench, new_server, is_interrupted):
    server = new_server().start("--thrift19-port", "0")
    before = server.connect().describe_keyspaces()
    assert KEYSPACE in before
    flags = ["--api", "19", "--port", port_19(server), "comments"]
    with bench.started(*flags, *(["--seconds", "1"] if is_interrupted else [])) as process:
        if is_interrupted:
            read_until(process, "floor")
            assert "ColonnadeBench" in server.connect().describe_keyspaces()
            process.send_signal(signal.SIGINT)
        assert bench.finish(process)[0] == (130 if is_interrupted else 0)
    assert server.connect().describe_keyspaces() == before


def test_it_leaves_a_keyspace_that_it_found(bench, ready_server):
    ready_server.stop()
    ready_server.start("--thrift19-port", "0")
    bench.results("--api", "19", "--port", port_19(ready_server), "read")
    assert len(stored(ready_server, "Rows", 0)) == 5


def test_the_wrong_api_is_named(bench, new_server):
    server = new_server().start("--thrift19-port", "0")
    assert "use --api classic" in bench.failure(1, "--api", "19", "--port", server.port)
    assert "use --api 19.x" in bench.failure(1, "--port", port_19(server))


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_ends_its_servers_and_their_folder(bench, how):
    with bench.started("--seconds", "0.3", start_new_session=True) as process:
        read_until(process, "floor")
        servers = children(process)
        assert (len(servers), len(list(bench.folder.iterdir()))) == (2, 1)
        os.killpg(process.pid, how)
        status, _, errors = bench.finish(process)
    assert status == 128 + how
    assert errors.endswith(": interrupted\n")
    assert not any(Path("/proc", pid).exists() for pid in servers)


def test_the_loss_of_its_own_server_is_told_with_the_log(bench):
    with bench.started("--seconds", "0.3") as process:
        read_until(process, "floor")
        os.kill(int(children(process)[1]), signal.SIGKILL)
        status, _, errors = bench.finish(process)
    assert status == 4
    assert re.search(r"log ends:\n.* is ready", errors, re.DOTALL)


def test_progress_is_drawn_on_a_terminal_and_then_erased(bench):
    screen, terminal = os.openpty()
    drawn = b""
    with open(screen, "rb", buffering=0) as stream:
        with bench.started("--json", "append", stderr=terminal) as process:
            os.close(terminal)
            with contextlib.suppress(OSError):  # how a terminal ends
                while chunk := stream.read(4096):
                    drawn += chunk
            status, output, _ = bench.finish(process)
        assert (status, list(json.loads(output)["results"])) == (0, ["floor", "append"])
    assert re.search(rb"append +\[#+\] 100% +\d+ calls/s", drawn)
    assert drawn.endswith(b"\r\x1b[K")


def test_output_that_cannot_be_written_is_a_failure(bench):
    with open("/dev/full", "w") as full:
        status, _, errors = bench.run("append", stdout=full)
    assert (status, errors) == (
        1,
        "colonnade: could not write the results: No space left on device\n",
    )


def test_a_missing_temporary_folder_is_named(bench):
    bench.folder /= "missing"
    assert "missing" in bench.failure(1, "append")


def test_a_closed_port_is_named(bench):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        port = closed.getsockname()[1]
        errors = bench.failure(4, "--port", port)
    assert errors == f"colonnade: could not connect to 127.0.0.1:{port}: connection refused\n"


def test_a_pid_must_exist(bench, ready_server):
    errors = bench.failure(1, "--port", ready_server.port, "--pid", 2**22 + 1)
    assert "there is no process 4194305" in errors


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        (["reed"], 'no workload "reed"'),
        (["--api", "cql2"], "write classic, 19.x, cql or valkey"),
        (["--api", "cql", "--unframed"], "--unframed is for Thrift"),
        (["--scale", "nan"], "--scale"),
        (["--seconds", "10s"], '"10s"'),
        (["--warm-up", ""], "--warm-up"),
        (["--max-warm-up", "1"], "give its length with --warm-up"),
        (["--runs", "0"], "--runs"),
        (["--value-size", "33"], "--value-size"),
        (["--api", "valkey"], "--api valkey is for a running server"),
        (["--api", "valkey", "queue"], "cannot run queue; it runs write, read, append, timeline"),
        (["--clients", "1.5"], "whole number from 1 to 1000"),
        (["--port", "0"], "--port"),
        (["--pid", "1"], "give its --port"),
        (["--data-dir", "/"], "--data-dir is for a running server"),
        (["--port", "1", "--data-dir", "/dev/null"], '"/dev/null" is no folder'),
        (["series"], "series needs TTLs, which the classic API lacks; use --api 19.x or cql"),
        (["blob-read", "trim"], "trim needs range deletes"),
    ],
)
def test_a_wrong_command_line_is_named(bench, flags, named):
    assert named in bench.failure(2, *flags)
