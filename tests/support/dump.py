"""All that a server holds, as plain data that JSON can keep, and servers on stored samples."""

import json
import shutil
import tarfile

import pytest

from support import native, v19
from support.command import run

# Columns are named, so that these tables may gain some.
DEFINITIONS = {
    "keyspaces": "durable_writes, replication",
    "types": "type_name, field_names, field_types",
    "tables": "table_name, flags, id, comment, default_time_to_live, gc_grace_seconds,"
    " bloom_filter_fp_chance, caching, compaction, compression, speculative_retry",
    "columns": "table_name, column_name, clustering_order, kind, position, type",
    "indexes": "table_name, index_name, kind, options",
}


def server_on_each(samples):
    """Returns a fixture: a server that has started on each of these archives in turn."""

    @pytest.fixture(params=samples, ids=lambda path: path.name.partition(".")[0])
    def started(new_server, request):
        server = new_server()
        unpack(request.param, server)
        return server.start()

    return started


def unpack(sample, server):
    """Gives a stopped server the sample's files, and returns what it is to serve."""
    shutil.rmtree(server.folder / "data", ignore_errors=True)
    with tarfile.open(sample) as archive:
        archive.extractall(server.folder)
    if (server.folder / "snapshot").exists():
        run("restore", "--data-dir", server.data_dir, server.folder / "snapshot")
    if (log := server.folder / "data/apart/colonnade-log").exists():
        # SYNCED has the path at which the sample was made.
        synced = server.folder / "data/colonnade/SYNCED"
        synced.write_text(synced.read_text().splitlines(keepends=True)[0] + str(log))
        server.data_dir = None
    return json.loads((server.folder / "served.json").read_text())


def plain(value):
    """Fields that are not set are left out, so that an IDL may gain some."""
    if isinstance(value, bytes):
        return value.hex()
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if hasattr(value, "thrift_spec"):
        return {name: plain(item) for name, item in vars(value).items() if item is not None}
    return value


def dump(server):
    """Returns each keyspace's definition, and every row of each of its families, in order."""
    client = server.connect19(None)
    everything = v19.ttypes.KeyRange(b"", b"", count=v19.ALL)
    found = {}
    for keyspace in client.describe_keyspaces():
        if keyspace.name == "system":
            continue
        client.set_keyspace(keyspace.name)
        found[keyspace.name] = plain(keyspace)
        for family in keyspace.cf_defs:
            rows = client.get_range_slices(
                v19.parent(family.name), v19.between(), everything, v19.ONE
            )
            found[f"{keyspace.name}.{family.name}"] = plain([row for row in rows if row.columns])
    return found


def dump_tables(server):
    """The same as CQL sees it, with the types of the columns."""
    wire = native.connect(server)
    found = {}
    for table, columns in DEFINITIONS.items():
        rows = wire(f"SELECT keyspace_name, {columns} FROM system_schema.{table}")
        found[table] = plain([row for row in rows if not row[0].startswith("system")])
    for keyspace, table, *_ in found["tables"]:
        result = wire.insist(native.query(f'SELECT * FROM "{keyspace}"."{table}"'))
        found[f"{keyspace}.{table}"] = plain([result.columns, result.cells])
    return found
