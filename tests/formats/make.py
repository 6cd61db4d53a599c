"""Usage: make.py FORMAT. Adds those of this build's samples of the data format that are missing.

Each is the folder of a server that was killed in the middle of background work, and all that it
served just before. A sample that has been released is never made again. With G_TEST_BUILDDIR, it
uses another build, such as that of a release.
"""

import json
import shutil
import struct
import sys
import tarfile
import tempfile
import time
import uuid
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

import make_cql
import make_large

from support import native, v19
from support.command import run
from support.dump import dump, dump_tables
from support.server import Server, storage_conf

TIME = uuid.UUID("6ba7b810-9dad-11d1-80b4-00c04fd430c8").bytes
OTHER_TIME = uuid.UUID("00000001-9dae-11d1-80b4-00c04fd430c8").bytes
ONE, MINUS_ONE = struct.pack(">q", 1), struct.pack(">q", -1)


def composite(*parts):
    return b"".join(struct.pack(">H", len(part)) + part + b"\0" for part in parts)


# Some are spellings that a sort key cannot restore.
NAMES = {
    "BytesType": [b"\0", b"\0\xff", b"a"],
    "AsciiType": [b"B", b"a"],
    "UTF8Type": [b"z", "é".encode()],
    "LongType": [MINUS_ONE, ONE],
    "Int32Type": [MINUS_ONE[4:], ONE[4:]],
    "IntegerType": [b"\xff", b"\0\x01", b"\x01" * 20],
    "FloatType": [struct.pack(">f", -2.5), struct.pack(">f", 1e9)],
    "DoubleType": [struct.pack(">d", -0.0), struct.pack(">d", float("nan"))],
    "DecimalType": [b"\0\0\0\x02\0\x96", b"\xff\xff\xff\xff\xf0"],
    "BooleanType": [b"\0", b"\x02"],
    "TimestampType": [MINUS_ONE, ONE],
    "DateType": [MINUS_ONE, ONE],
    "InetAddressType": [bytes([127, 0, 0, 1]), bytes(16)],
    "TimeUUIDType": [TIME, OTHER_TIME],
    "LexicalUUIDType": [TIME, OTHER_TIME],
    "UUIDType": [TIME, OTHER_TIME, uuid.uuid5(uuid.NAMESPACE_DNS, "a").bytes],
    "ReversedType(LongType)": [MINUS_ONE, ONE],
    "CompositeType(UTF8Type,ReversedType(IntegerType))": [
        composite(b"a"),
        composite(b"a", b"\0\x01"),
    ],
    "DynamicCompositeType(a=>AsciiType)": [
        b"\x80a" + composite(b"x"),
        b"\0\x08LongType" + composite(ONE),
    ],
    "CaseInsensitiveType": [b"apple", b"Banana"],
}
FAMILIES = {f"Type{number}": f'CompareWith="{name}"' for number, name in enumerate(NAMES)} | {
    "Standard": 'Comment="rows of every shape"',
    "Super": 'ColumnType="Super" CompareWith="IntegerType" CompareSubcolumnsWith="UTF8Type"',
    "Hits": 'ValueType="CounterColumnType"',
    "SuperHits": 'ColumnType="Super" ValueType="CounterColumnType"',
}
PEOPLE = """<ColumnFamily Name="People" KeyType="UTF8Type" DefaultTTLSeconds="630720000">
<Column Name="town" ValueType="UTF8Type" Indexed="true"/></ColumnFamily>"""


def config(partitioner, **more):
    return storage_conf(
        FAMILIES | more,
        PEOPLE,
        Partitioner=partitioner,
        GCGraceSeconds=2**31 - 1,
        MemoryInMB=64,
        CommitLogSyncPeriodInMS=3_600_000,
    )


def put_wide(client, key, count):
    columns = [v19.write(b"%05d" % number, b"%0100d" % number, 10) for number in range(count)]
    client.batch_mutate({key: {"Standard": columns}}, v19.ONE)


def put_shapes(client, row):
    for number, names in enumerate(NAMES.values()):
        for name in names:
            client.put(f"Type{number}", row, name, b"value")
    for group in b"\0\x07", b"\x08":
        for name in b"a", b"b":
            client.put("Super", row, name, b"value", 10, group)
    for name in b"a", b"b", b"c", b"d", b"e", b"f":
        client.put("Standard", row, name, b"", 10)
    client.put("Standard", row, b"expired", b"value", 30, ttl=1)
    client.put("People", row, b"town", b"London" * 20 if row == b"new" else b"London")
    client.put("People", row, b"born", b"1797")
    client.bump("Hits", row, b"deleted", 5)
    client.remove_counter(row, v19.path("Hits", b"deleted"), v19.ONE)
    client.bump("Hits", row, b"views", 41)
    client.bump("SuperHits", row, b"views", -3, b"today")
    deletes = {
        "Standard": [
            v19.delete(20, v19.named(b"a")),
            v19.delete(20, v19.between(b"c", b"d")),
            v19.delete(20, v19.between(b"f", b"")),
        ],
        "Super": [v19.delete(20, None, b"\x08")],
    }
    client.batch_mutate({row: deletes}, v19.ONE)
    client.remove(row + b"-deleted", v19.path("Standard"), 20, v19.ONE)


def put_schema(client):
    made = v19.family_def("Made", "Other", comment="by a call", read_repair_chance=0.25)
    dropped = v19.family_def("Dropped", "Other")
    client.system_add_keyspace(v19.keyspace_def("Other", made, dropped, durable_writes=False))
    client.set_keyspace("Other")
    for family in "Made", "Dropped":
        client.put(family, b"k", b"before", b"value")
    client.truncate("Made")
    client.put("Made", b"k", b"after", b"value")
    client.system_drop_column_family("Dropped")


def fill_cache(server, client):
    """Then a write to an uncached row may be blind, and leave an unmerged cell."""
    client.system_add_column_family(v19.family_def("Filler"))
    for number in range(4000):
        client.put("Filler", b"%d" % number, b"c", bytes(4000))
    client.system_drop_column_family("Filler")
    # A snapshot flushes the memtables, so that the log does not keep all that.
    run("snapshot", "--data-dir", server.folder / "data", server.folder / "discarded")
    shutil.rmtree(server.folder / "discarded")
    if "compact" in run("--help"):  # Format 1 has compacted a dropped family by itself.
        run("compact", "--data-dir", server.folder / "data")


def start_deferred_delete(client):
    client.remove(b"swept", v19.path("Standard"), 20, v19.ONE)


def start_index(client):
    people = client.families()["People"]
    people.column_metadata.append(v19.indexed(b"born"))
    client.system_update_column_family(people)


def end_of_record(log, at):
    """A record starts with its checksum and its size."""
    return at + struct.unpack_from(">8xQ", log, at)[0]


def make(folder, partitioner, start_work):
    server = Server(folder, config(partitioner, Retired="")).start()
    client = server.connect19()
    put_shapes(client, b"old")
    put_wide(client, b"wide", 100)
    put_wide(client, b"swept", 1000)
    client.put("Retired", b"k", b"c", b"value")
    put_schema(client)

    client = server.restart(config(partitioner)).connect19()
    fill_cache(server, client)
    for number in range(4):
        client.put("Standard", b"wide", b"%05d" % number, b"stray", make_large.LATE + number)
    put_shapes(client, b"new")
    kill_at_work(server, lambda: start_work(client), dump)


def make_tables(folder, partitioner, statement):
    settings = {"Partitioner": partitioner, "CommitLogSyncPeriodInMS": 3_600_000}
    server = Server(folder, storage_conf(**settings)).start()
    wire = native.connect(server)
    make_cql.put_schema(wire)
    make_cql.put_rows(wire, "old")
    wire = native.connect(server.restart(), "app")
    make_cql.put_rows(wire, "new")
    make_cql.run(wire, make_cql.CHANGES)
    kill_at_work(server, lambda: wire(statement), dump_tables)


def make_with_large_values(folder, partitioner, kind):
    settings = {"DataFileDirectory": "data", "CommitLogDirectory": "data/apart"}
    server = Server(folder, make_large.config(partitioner, settings if kind == "log apart" else {}))
    if kind == "log apart":
        server.data_dir = None
    make_large.put_old_rows(server.start().connect19())
    client = server.restart().connect19()
    fill_cache(server, client)
    make_large.put_new_rows(client)

    if kind != "snapshot":
        kill_at_work(server, lambda: client.system_drop_column_family("Dropped"), dump)
        return
    client.system_drop_column_family("Dropped")
    run("snapshot", "--data-dir", server.data_dir, folder / "snapshot")
    (folder / "served.json").write_text(json.dumps(dump(server)))
    server.stop()
    shutil.rmtree(server.data_dir)


def kill_at_work(server, start_work, read_all):
    """Leaves the files as a kill would have, right after the write that starts the work."""
    time.sleep(3)
    data, before = server.folder / "data", server.folder / "before"
    shutil.copytree(data, before, ignore=shutil.ignore_patterns("*-socket"))
    log = max(data.rglob("commits-*.log"))
    size = (before / log.relative_to(data)).stat().st_size
    with log.open("rb") as file:  # The work may delete it.
        start_work()
        (server.folder / "served.json").write_text(json.dumps(read_all(server)))
        server.kill()
        written = file.read()
    shutil.rmtree(data)
    before.rename(data)
    log.write_bytes(written[: end_of_record(written, size)])


def anonymous(member):
    is_noise = Path(member.name).name.startswith(("LOG", "OPTIONS", "server.log"))
    return None if is_noise else member


def main(version):
    samples = {
        "deferred-delete": (make, "Random", start_deferred_delete),
        "index": (make, "Murmur3", start_index),
        "cql-purge": (make_tables, "Random", make_cql.WORK["purge"]),
        "cql-index": (make_tables, "Murmur3", make_cql.WORK["index"]),
        "large-killed": (make_with_large_values, "Murmur3", "killed"),
        "large-log-apart": (make_with_large_values, "Random", "log apart"),
        "large-snapshot": (make_with_large_values, "OrderPreserving", "snapshot"),
    }
    for name, (fill, *sample) in samples.items():
        path = Path(__file__).with_name(f"{version}-{name}.tar.xz")
        if path.exists():
            continue
        with tempfile.TemporaryDirectory() as folder:
            fill(Path(folder), *sample)
            with tarfile.open(path, "x:xz") as archive:
                archive.add(folder, ".", filter=anonymous)


if __name__ == "__main__":
    main(*sys.argv[1:])
