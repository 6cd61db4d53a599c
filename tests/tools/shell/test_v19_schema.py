"""The shell over the 19.x API: describe, create, update, drop and truncate."""

import pytest

from support.client import KEYSPACE
from support.shell import Shell

SCHEMA_FILE = """/* As it was kept for cassandra-cli:
   it's spread over lines; with comments. */
CREATE KEYSPACE Shop
  with placement_strategy = 'org.apache.cassandra.locator.SimpleStrategy'
  and strategy_options = [{replication_factor:1}] and durable_writes = true;

use Shop;

create column family Orders
  with column_metadata = [
    {column_name: 1, validation_class: DecimalType},  -- the price
    {column_name : 2, validation_class : 'UTF8Type', index_name : 'by_town', index_type : 0}
  ]
  and comparator = 'org.apache.cassandra.db.marshal.LongType'
  and key_validation_class = UUIDType and default_time_to_live = 600
  and rows_cached = 0.0 and gc_grace = 3600 and comment = 'Orders; all of them'
  and compression_options = {sstable_compression: SnappyCompressor, chunk_length_kb: 64};
"""


def described(shell, family):
    return shell.json(f"describe {family}")["families"][family.split(".")[-1]]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_schema_file(shell19, line_end):
    result = shell19.run(script=SCHEMA_FILE.replace("\n", line_end).encode())
    assert result == (0, "Created keyspace Shop\nCreated column family Orders\n", "")
    assert shell19.text("describe Shop").splitlines() == [
        "Orders",
        "  Keys         UUIDType",
        "  Names        LongType",
        "  Values       BytesType",
        "  Values of 1  DecimalType",
        "  Values of 2  UTF8Type, with the index by_town",
        "  Default TTL  600 s",
    ]


def test_an_update_keeps_what_it_does_not_name(shell19, server):
    shell19.run(script=SCHEMA_FILE.encode())
    before = described(shell19, "Shop.Orders")
    assert before["columns"][1] == {"name": 2, "validator": "UTF8Type", "index": "by_town"}
    shell19.text("""update keyspace Shop with strategy_options = {replication_factor: 3};
        update column family Shop.Orders with default_time_to_live = 0;""")
    shell19 = Shell(server.restart(), api="19.x")
    assert described(shell19, "Shop.Orders") == before | {"default_ttl": 0}
    shell19.text("update column family Shop.Orders with column_metadata = []")
    assert described(shell19, "Shop.Orders")["columns"] == []


def test_indexes(shell19):
    shell19.text("""create column family F with default_validation_class = LongType;
        set F[a][n] = 1; set F[b][n] = 2; create index by_n on F[n];""")
    column = {"name": "n", "validator": "LongType"}
    assert described(shell19, "F")["columns"] == [column | {"index": "by_n"}]
    assert shell19.keys("get F where n = 2") == ["b"]
    assert "an index already" in shell19.failure("create index on F.n", 1)
    shell19.text("drop index on F.n")
    assert described(shell19, "F")["columns"] == [column]
    assert "has no index" in shell19.failure("drop index on F[n]", 1)
    shell19.text(f"create index on {KEYSPACE}.F[n]")
    assert described(shell19, "F")["columns"][0]["index"]


def test_truncate_and_drop(shell19):
    make = "create keyspace K; use K; create column family F; "
    assert shell19.keys(make + "set F[a][c] = 1; truncate F; set F[b][c] = 1; list F") == ["b"]
    again = "use K; drop column family F; create column family F with comparator = LongType; "
    assert shell19.names(again + "set F[b][5] = 1; get F[b]") == [5]
    assert shell19.keys(f"list K.F; drop keyspace K; {make} list F") == []
    status, _, errors = shell19.run("-e", "use K; drop keyspace K; list F")
    assert status == 1
    assert "no keyspace is in use" in errors
    assert "K" not in shell19.json("show keyspaces")["keyspaces"]


def test_refusals_change_nothing(shell19):
    before = shell19.text("describe; show keyspaces")
    for statement, cause in {
        "drop column family Text": "storage-conf.xml",
        "create column family Text": "Text",
        "update column family Absent with comment = a": "no column family",
        "update keyspace Absent with durable_writes = true": "no keyspace",
        "create keyspace K with durable_writes = maybe": "true or false",
        "create keyspace K with strategy_options = 3": "{name: value",
        "create keyspace K with comparator = LongType": 'no attribute "comparator"',
        "create column family F with name = G": "no attribute",
        "create column family F with comparator = Nonsense": "Nonsense",
        "create column family F with comparator = {a: b}": "one value",
        "create column family F with column_type = Big": "Standard or Super",
        "create column family F with gc_grace = soon": "whole number",
        "create column family F with column_metadata = {a: b}": "[{column_name",
        "create column family F with column_metadata = [{index_type: KEYS}]": "no column_name",
        "create column family F with column_metadata = [{column_name: a, index_type: 7}]": "KEYS",
    }.items():
        assert cause in shell19.failure(statement, 1)
    assert shell19.text("describe; show keyspaces") == before


def test_replication_that_is_not_spelt_out(shell19, server):
    db = server.connect19()
    for statement, copies in (
        ("create keyspace A", "1"),
        ("create keyspace B with replication_factor = 2", "2"),
        ("update keyspace B with replication_factor = 3", "3"),
        ("update keyspace B with durable_writes = false", "3"),
    ):
        shell19.text(statement)
        found = db.describe_keyspace(statement.split()[2])
        assert found.strategy_class.endswith(".SimpleStrategy")
        assert found.strategy_options == {"replication_factor": copies}
