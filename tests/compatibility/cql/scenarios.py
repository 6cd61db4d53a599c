"""What applications do with the Python driver. Usage: scenarios.py PORT FUNCTION [ARGUMENT]

The driver keeps its default settings. Any warning in its log, other than those below, is a failure.
"""

import logging
import os
import re
import ssl
import sys
import time
from datetime import date, datetime
from decimal import Decimal
from uuid import uuid1, uuid4

from cassandra import AlreadyExists, AuthenticationFailed, InvalidRequest, Unauthorized
from cassandra.auth import PlainTextAuthProvider
from cassandra.cluster import Cluster, NoHostAvailable
from cassandra.concurrent import execute_concurrent_with_args
from cassandra.query import BatchStatement, BatchType, SimpleStatement
from cassandra.util import Date, Time

PORT = int(sys.argv[1])
EXPECTED = [
    "Downgrading core protocol version",
    "Cluster.__init__ called with contact_points specified, but no load_balancing_policy",
]
complaints = []


class Complaints(logging.Handler):
    def emit(self, record):
        if not any(re.search(pattern, record.getMessage()) for pattern in EXPECTED):
            complaints.append(self.format(record))


def connect(keyspace="shop", **options):
    return Cluster(["127.0.0.1"], PORT, **options).connect(keyspace)


def rows(result):
    return [tuple(row) for row in result]


def names(columns):
    return [column.name for column in columns]


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def refusal(kind, function, *arguments, **options):
    try:
        function(*arguments, **options)
    except kind as error:
        return error
    raise AssertionError(f"not refused: {arguments}")


def scenario_metadata():
    db = connect()
    assert db.cluster.protocol_version == 4
    assert db.cluster.control_connection._connection.compressor
    (host,) = db.cluster.metadata.all_hosts()
    assert (host.datacenter, host.rack, host.is_up) == ("datacenter1", "rack1", True)
    keyspaces = db.cluster.metadata.keyspaces
    shop = keyspaces["shop"]
    orders = shop.tables["orders"]
    assert names(orders.partition_key) == ["region", "year"]
    order = [(column.name, column.is_reversed) for column in orders.clustering_key]
    assert order == [("placed", True), ("line", False)]
    assert orders.columns["manager"].is_static
    assert orders.options["comment"] == "It's newest first"
    assert shop.tables["customers"].columns["places"].cql_type == "map<text, frozen<address>>"
    assert shop.user_types["address"].field_types[:2] == ["text", "frozen<point>"]
    assert {name: index.index_options["target"] for name, index in shop.indexes.items()} == {
        "by_game": "keys(scores)",
        "by_item": "item",
        "customers_tags_idx": "values(tags)",
    }
    compact = {
        name: list(each.columns) for name, each in shop.tables.items() if each.is_compact_storage
    }
    assert compact == {
        "bare": ["k", "c"],
        "narrow": ["k", "a", "b"],
        "wide": ["k", "c", "v"],
        "wider": ["k", "c", "d", "v"],
    }
    families = keyspaces["Examples"].tables
    assert names(families["Scores"].primary_key) == ["key", "column1", "column2"]
    assert list(families["Users"].columns) == ["key", "born"]
    assert "local" in keyspaces["system"].tables
    assert "Exception" not in db.cluster.metadata.export_schema_as_string()


def scenario_export():
    db = connect(None)
    for name in "shop", "Odd":
        exported = db.cluster.metadata.keyspaces[name].export_as_string()
        db.execute(f'DROP KEYSPACE "{name}"')
        assert name not in db.cluster.metadata.keyspaces
        for statement in re.split(r";\n+", exported):
            db.execute(statement)
        assert db.cluster.metadata.keyspaces[name].export_as_string() == exported


def scenario_events():
    # Left to itself, the driver waits for up to two seconds before it acts on each event.
    keyspaces = connect(schema_event_refresh_window=0.01).cluster.metadata.keyspaces
    db = connect()
    replication = "{'class': 'SimpleStrategy', 'replication_factor': 1}"
    for statement, is_seen in {
        f"CREATE KEYSPACE k WITH replication = {replication}": lambda: "k" in keyspaces,
        "ALTER KEYSPACE k WITH durable_writes = false": lambda: not keyspaces["k"].durable_writes,
        "CREATE TYPE k.u (a int)": lambda: "u" in keyspaces["k"].user_types,
        "ALTER TYPE k.u ADD b int": lambda: "b" in keyspaces["k"].user_types["u"].field_names,
        "CREATE TABLE k.t (k int PRIMARY KEY)": lambda: "t" in keyspaces["k"].tables,
        "ALTER TABLE k.t ADD v int": lambda: "v" in keyspaces["k"].tables["t"].columns,
        "CREATE INDEX i ON k.t (v)": lambda: "i" in keyspaces["k"].indexes,
        "DROP INDEX k.i": lambda: not keyspaces["k"].indexes,
        "DROP TABLE k.t": lambda: not keyspaces["k"].tables,
        "DROP TYPE k.u": lambda: not keyspaces["k"].user_types,
        "DROP KEYSPACE k": lambda: "k" not in keyspaces,
    }.items():
        assert db.execute(statement).response_future.is_schema_agreed
        eventually(is_seen)


def scenario_values():
    db = connect()
    scalars = {
        "a": "plain",
        "big": -(2**63),
        "bytes": b"\0\xff",
        "flag": True,
        "day": Date(date(1969, 7, 20)),
        "price": Decimal("-12.50"),
        "d": 1e-300,
        "f": 0.5,
        "host": "2001:db8::1",
        "small": -32768,
        "words": "It's 日本語",
        "clock": Time("23:59:59.999999999"),
        "moment": datetime(2013, 11, 20, 8, 0, 0, 10000),
        "event": uuid1(),
        "tiny": 127,
        "u": uuid4(),
        "huge": -(10**40),
    }
    insert = f"INSERT INTO scalars (id, {', '.join(scalars)}) VALUES (?{', ?' * len(scalars)})"
    db.execute(db.prepare(insert), [1, *scalars.values()])
    db.execute(insert.replace("?", "%s"), [2, *scalars.values()])
    for key in 1, 2:
        row = db.execute("SELECT * FROM scalars WHERE id = %s", [key]).one()
        assert row._asdict() == scalars | {"id": key}

    home = ("Church Street", (53.8, -1.9), {"1", "2"})
    nested = {
        "home": home,
        "tags": {"b", "a"},
        "pair": (1, None),
        "places": {"home": home},
        "grid": [[1, 2], [], [3]],
        "spot": (0.5, None),
    }
    changes = ", ".join(f"{name} = :{name}" for name in nested)
    db.execute(db.prepare(f"UPDATE customers SET {changes} WHERE name = 'anne'"), nested)
    row = db.execute("SELECT * FROM customers WHERE tags CONTAINS 'a'").one()
    assert {name: getattr(row, name) for name in nested} == nested
    assert row.places["home"].spot.x == 53.8


def scenario_batches_and_conditions():
    db = connect()
    insert = db.prepare("INSERT INTO numbers (k, n, v) VALUES (1, ?, ?)")
    batch = BatchStatement().add(insert, (1, "a")).add(insert, (2, "b"))
    db.execute(batch.add("INSERT INTO numbers (k, n, v) VALUES (1, %s, %s)", (3, "c")))
    bump = db.prepare("UPDATE hits SET views = views + ? WHERE page = 'home'")
    db.execute(BatchStatement(BatchType.COUNTER).add(bump, [5]).add(bump, [-2]))
    assert rows(db.execute("SELECT * FROM hits")) == [("home", 3)]

    claim = db.prepare("INSERT INTO numbers (k, n, v) VALUES (1, ?, ?) IF NOT EXISTS")
    assert db.execute(claim, (4, "d")).was_applied
    assert rows(db.execute(claim, (4, "e"))) == [(False, 1, 4, "d")]
    swap = db.prepare("UPDATE numbers SET v = ? WHERE k = 1 AND n = 1 IF v = ?")
    for old, is_applied in ("x", False), ("a", True):
        batch = BatchStatement().add(swap, ("z", old)).add(insert, (5, old))
        assert db.execute(batch).was_applied == is_applied
    assert "".join(row.v for row in db.execute("SELECT v FROM numbers WHERE k = 1")) == "zbcda"

    taken = refusal(AlreadyExists, db.execute, "CREATE TABLE hits (k int PRIMARY KEY)")
    assert (taken.keyspace, taken.table) == ("shop", "hits")
    refusal(InvalidRequest, db.execute, "SELECT * FROM numbers WHERE v = 'a'")


def scenario_concurrency_and_paging():
    db = connect()
    written = [(k, n, f"{k}:{n}") for k in range(3) for n in range(2000)]
    insert = db.prepare("INSERT INTO numbers (k, n, v) VALUES (?, ?, ?)")
    execute_concurrent_with_args(db, insert, written, concurrency=500)
    select = db.prepare("SELECT * FROM numbers WHERE k = ? AND n = ?")
    futures = [db.execute_async(select, row[:2]) for row in written[::12]]
    assert [tuple(future.result().one()) for future in futures] == written[::12]

    everything = db.execute("SELECT * FROM numbers")
    assert (len(everything.current_rows), everything.has_more_pages) == (5000, True)
    assert sorted(rows(everything)) == written
    backwards = SimpleStatement("SELECT * FROM numbers WHERE k = 2 ORDER BY n DESC", fetch_size=300)
    first = db.execute(backwards)
    rest = connect().execute(backwards, paging_state=first.paging_state)
    assert rows(first.current_rows) + rows(rest) == written[:-2001:-1]


def scenario_prepared_statements_last():
    db = connect()
    insert = db.prepare("INSERT INTO numbers (k, n, v) VALUES (1, ?, ?)")
    select = db.prepare("SELECT * FROM numbers WHERE k = ?")
    db.execute(insert, (1, "a"))
    assert rows(db.execute(select, [1])) == [(1, 1, "a")]
    other = connect()
    other.execute("ALTER TABLE numbers ADD extra int")
    other.prepare(select.query_string)
    assert rows(db.execute(select, [1])) == [(1, 1, None, "a")]

    def answers():
        try:
            return db.execute(select, [1])
        except NoHostAvailable:
            return False

    assert not complaints, complaints
    EXPECTED.append("")  # it rightly warns of each lost connection and failed attempt
    print("restart", flush=True)
    input()
    eventually(answers)
    db.execute(insert, (2, "b"))
    assert rows(db.execute(select, [1])) == [(1, 1, None, "a"), (1, 2, None, "b")]


def scenario_object_mapper():
    from cassandra.cqlengine import columns, connection, management, models, query, usertype

    class Size(usertype.UserType):
        width = columns.Integer()

    class Photo(models.Model):
        album = columns.Text(primary_key=True)
        number = columns.Integer(primary_key=True, clustering_order="DESC")
        place = columns.Text(index=True)
        tags = columns.Set(columns.Text)
        size = columns.UserDefinedType(Size)

    os.environ["CQLENG_ALLOW_SCHEMA_MANAGEMENT"] = "1"
    connection.setup(["127.0.0.1"], "shop", port=PORT)
    management.sync_table(Photo)
    management.sync_table(Photo)
    with query.BatchQuery() as batch:
        for number, place in enumerate(["Oslo", "Rome", "Oslo"]):
            Photo.batch(batch).create(album="a", number=number, place=place, size=Size(width=4))
    photo = Photo.get(album="a", number=1)
    photo.tags.add("sun")
    photo.save()
    refusal(query.LWTException, Photo.if_not_exists().create, album="a", number=1)
    assert [each.number for each in Photo.filter(place="Oslo")] == [2, 0]
    Photo.get(album="a", number=0).delete()
    found = [(each.number, each.tags, each.size.width) for each in Photo.filter(album="a")]
    assert found == [(2, set(), 4), (1, {"sun"}, 4)]


def tokens():
    db = connect("Library")
    db.execute("CREATE TABLE t (a text, b int, PRIMARY KEY ((a, b)))")
    insert = db.prepare("INSERT INTO t (a, b) VALUES (?, ?)")
    select = db.prepare("SELECT token(a, b) FROM t WHERE a = ? AND b = ?")
    metadata = db.cluster.metadata
    for key in ("a", 1), ("größer als sechzehn Bytes", -1):
        db.execute(insert, key)
        routing_key = select.bind(key).routing_key
        token = metadata.token_map.token_class.from_key(routing_key)
        assert rows(db.execute(select, key)) == [(token.value,)]
        assert metadata.get_replicas("Library", routing_key) == metadata.all_hosts()


def login(certificate):
    def connect_as(*credentials):
        context = ssl.create_default_context(cafile=certificate)
        return connect(None, ssl_context=context, auth_provider=PlainTextAuthProvider(*credentials))

    db = connect_as("app", "secret")
    assert "Standard" in db.cluster.metadata.keyspaces["Library"].tables
    db.execute('INSERT INTO "Library"."Longs" (key, column1, value) VALUES (0x01, 2, 0x03)')
    assert rows(db.execute('SELECT * FROM "Library"."Longs"')) == [(b"\1", 2, b"\3")]
    refusal(Unauthorized, connect_as("guest", "welcome").execute, 'SELECT * FROM "Library"."Longs"')
    assert not complaints, complaints
    (error,) = refusal(NoHostAvailable, connect_as, "app", "wrong").errors.values()
    assert isinstance(error, AuthenticationFailed)
    complaints.clear()


if __name__ == "__main__":
    logging.getLogger("cassandra").addHandler(Complaints(logging.WARNING))
    globals()[sys.argv[2]](*sys.argv[3:])
    assert not complaints, "\n".join(complaints)
    print("done")
