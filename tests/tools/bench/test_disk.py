"""The workloads of blobs, expiring and trimmed data, and the figures about the disk."""

import copy
import re
import time
from pathlib import Path

import pytest

from support import native
from support.bench import in_slices, relay

MB = 1 << 20
BLOBS = ["blob-write", "blob-tag", "blob-read"]
KEYSPACE = "ColonnadeBench"


@pytest.fixture
def server(ready_server):
    """Its keyspace has only the basic families."""
    ready_server.stop()
    return ready_server.start("--thrift19-port", "0", "--cql-port", "0")


def port_19(server):
    return int(server.process.wait_for(r"19\.x Thrift API on \S+:(\d+)$")[1])


def on_19(port):
    return "--api", "19.x", "--port", port


@pytest.fixture
def counts_writes(tmp_path_factory):
    """Linux counts no bytes as written to a file system that is in memory."""

    def written():
        return int(re.search(r"\nwrite_bytes: (\d+)", Path("/proc/self/io").read_text())[1])

    before = written()
    (tmp_path_factory.mktemp("writes") / "probe").write_bytes(bytes(MB))
    return written() - before >= MB


@pytest.mark.parametrize("api", ["classic", "19.x", "cql"])
def test_each_runs_on_the_apis_that_can_express_it(bench, api, counts_writes):
    workloads = BLOBS if api == "classic" else [*BLOBS, "series", "trim"]
    results = bench.results("--api", api, "--clients", "1", *workloads)
    assert list(results) == ["floor", "fill-blobs", *workloads]
    for name, size in {"blob-write": 8 + MB, "blob-tag": 8 + 34, "blob-read": 0}.items():
        assert results[name]["payload_bytes"] == results[name]["calls"] * size
    assert results["blob-read"]["write_amplification"] is None
    assert (results["floor"]["disk_mb"], results["floor"]["write_amplification"]) == (None, None)
    for name in workloads:
        assert 2 <= results[name]["disk_mb"] <= results[name]["peak_disk_mb"]
    blobs = results["blob-write"]
    if counts_writes:
        assert blobs["written_bytes_per_call"] >= 0.9 * MB
        assert blobs["write_amplification"] == pytest.approx(
            blobs["written_bytes_per_call"] / (8 + MB)
        )


def test_the_second_table_has_the_lines_that_put(bench):
    status, output, _ = bench.run("blob-read", "blob-tag")
    rows = re.findall(r"^([a-z-]+) +(\d+)(?: +(?:[\d.]+|-)){4}$", output, re.MULTILINE)
    assert (status, rows) == (0, [("fill-blobs", str(8 + MB)), ("blob-tag", "42")])


def test_a_running_server_needs_its_folder_named(bench, server, tmp_path_factory):
    folder = tmp_path_factory.mktemp("held")
    (folder / "inner").mkdir()
    (folder / "inner/data").write_bytes(bytes(range(256)) * (3 * MB // 256))
    (folder / "link").symlink_to(folder / "inner")
    held = sum(path.stat().st_blocks for path in [folder, folder / "inner", folder / "inner/data"])
    result = bench.results("--port", server.port, "append")["append"]
    assert (result["disk_mb"], result["written_bytes_per_call"]) == (None, None)
    result = bench.results("--port", server.port, "--data-dir", folder, "append")["append"]
    assert result["disk_mb"] == held * 512 / MB


@pytest.mark.parametrize("api", ["19.x", "cql"])
def test_the_data_has_the_shapes_described(bench, server, api):
    """The second run finds the families and the rows of the first."""
    port = server.cql_port if api == "cql" else port_19(server)
    flags = "--api", api, "--port", port, "--clients", "1"
    tags = bench.results(*flags, "--scale", "0.02", "blob-tag", "series", "trim")["blob-tag"]
    results = bench.results(*flags, "--seconds", "0.3", "trim", "series")
    db = native.connect(server, KEYSPACE)
    blobs, series, trimmed = [
        f"cql_{name.lower()}" if api == "cql" else name for name in ["Blobs", "Series", "Trimmed"]
    ]
    assert {ttl for (ttl,) in db(f'SELECT TTL(value) FROM "{series}"')} in ({1}, {2}, {1, 2})
    options = db("SELECT table_name, gc_grace_seconds FROM system_schema.tables")
    assert dict(options)[series] == 0 < dict(options)[trimmed]
    sizes = sorted(len(value) for (value,) in db(f'SELECT value FROM "{blobs}"'))
    assert sizes == [34] * tags["calls"] + [MB] * 4
    appended = results["trim"]["payload_bytes"] // (8 + 34)
    assert db(f'SELECT count(*) FROM "{trimmed}"')[0][0] in (2, 3)
    assert appended > 3


def test_the_classic_api_asks_for_the_family_of_blobs_only_when_it_needs_it(bench, server):
    errors = bench.failure(1, "--port", server.port, "blob-read")
    assert re.findall(r'Family Name="(\w+)"', errors)[-2:] == ["Fat", "Blobs"]
    assert "append" in bench.results("--port", server.port, "append")


def flip_a_bit(items):
    value = items[-1].column.value
    items[-1].column.value = value[:-1] + bytes([value[-1] ^ 1])


def revive_a_trimmed_column(items):
    column = items[0].column
    column.name = (int.from_bytes(column.name, "big") - 1).to_bytes(8, "big")


@pytest.mark.parametrize(
    ("workload", "change", "complaint"),
    [
        ("blob-read", flip_a_bit, "the value of column 1 is"),
        ("series", flip_a_bit, "the value of column 10 is"),
        ("series", list.clear, "the number of columns is 0, not 10"),
        ("trim", revive_a_trimmed_column, "the name of column 1 is"),
        ("trim", list.clear, "the number of columns is 0, not"),
    ],
)
def test_a_wrong_slice_is_caught(bench, server, workload, change, complaint):
    with relay(port_19(server), in_slices(change)) as port:
        errors = bench.failure(3, *on_19(port), "--seconds", "0.4", "--clients", "1", workload)
    assert errors.startswith(f"colonnade: {workload}: a wrong slice of row ")
    assert complaint in errors


def test_a_column_that_outlives_its_ttl_is_caught(bench, server):
    """The relay answers the first empty slice with a column that it saw earlier."""
    seen = []

    def revive(items):
        items[:] = items or seen
        seen[:] = copy.deepcopy(items[:1])

    def spoil(call, reply):
        time.sleep(0.002)  # to keep the data small
        return in_slices(revive, with_empty=True)(call, reply)

    with relay(port_19(server), spoil) as port:
        errors = bench.failure(3, *on_19(port), "--seconds", "5", "--clients", "1", "series")
    assert "the number of columns is 1, not 0" in errors


def test_columns_may_expire_while_a_server_stalls(bench, server):
    def stall(items):
        time.sleep(1.1)
        items.clear()

    with relay(port_19(server), in_slices(stall)) as port:
        results = bench.results(*on_19(port), "--seconds", "1", "--clients", "1", "series")
    assert results["series"]["calls"] == 3
