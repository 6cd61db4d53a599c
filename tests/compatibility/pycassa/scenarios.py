# coding: utf-8
"""Work for pycassa, in Python 2.7. Usage: scenarios.py HOST:PORT FUNCTION [CERTIFICATE]"""

import sys
import threading
import time
import uuid
from datetime import datetime, timedelta
from decimal import Decimal

from pycassa import ColumnFamily, ConnectionPool, NotFoundException, SystemManager, types
from pycassa.batch import Mutator
from pycassa.cassandra.ttypes import InvalidRequestException
from pycassa.connection import make_ssl_socket_factory
from pycassa.index import GT, LTE, create_index_clause, create_index_expression
from pycassa.util import convert_time_to_uuid

ADDRESS = sys.argv[1]
# With a third argument, the path of a certificate, the server needs TLS and a login.
SECURITY = {}
if sys.argv[3:]:
    SECURITY["socket_factory"] = make_ssl_socket_factory(sys.argv[3])
    SECURITY["credentials"] = {"username": "app", "password": "secret"}
manager = SystemManager(ADDRESS, **SECURITY)


class Pool(ConnectionPool):
    """pycassa picks the next server without a lock, so its threads can run off the list's end."""

    next_server_lock = threading.Lock()

    def _get_next_server(self):
        with self.next_server_lock:
            return ConnectionPool._get_next_server(self)


def connect(keyspace="App", **options):
    return Pool(keyspace, server_list=[ADDRESS], timeout=30, **dict(SECURITY, **options))


def family(name, **options):
    """Creates a family in the keyspace App, and opens it."""
    if "App" not in manager.list_keyspaces():
        manager.create_keyspace("App", "SimpleStrategy", {"replication_factor": "1"})
    manager.create_column_family("App", name, **options)
    return ColumnFamily(connect(), name)


def same(actual, expected):
    assert actual == expected, "got %r, not %r" % (actual, expected)


def raised(kind, call, *arguments, **options):
    try:
        call(*arguments, **options)
    except kind as error:
        return error
    raise AssertionError("%s was not raised" % kind.__name__)


def refusal(call, *arguments, **options):
    return raised(InvalidRequestException, call, *arguments, **options).why


def where(*expressions):
    return create_index_clause([create_index_expression(*it) for it in expressions], count=10000)


def found(rows, clause):
    """The keys that an index finds, a few in each call."""
    return sorted(key for key, _ in rows.get_indexed_slices(clause, buffer_size=7))


def scenario_pool():
    family("Rows")
    family("Total", default_validation_class=types.CounterColumnType())
    pool = connect(pool_size=3, max_overflow=2, recycle=20)
    rows, total = ColumnFamily(pool, "Rows"), ColumnFamily(pool, "Total")

    def work(name):
        for number in range(100):
            rows.insert(name, {"%03d" % number: name})
            total.add("all", "writes")

    names = ["thread %d" % number for number in range(8)]
    threads = [threading.Thread(target=work, args=[name]) for name in names]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    same(dict(rows.multiget_count(names)), dict.fromkeys(names, 100))
    same(total.get("all")["writes"], 800)
    pool.dispose()


def scenario_system_manager():
    same(manager.describe_cluster_name(), "Colonnade")
    same(manager.describe_partitioner(), "RandomPartitioner")
    same(len(manager.describe_schema_versions()), 1)

    rows = family("Rows", comparator_type="UTF8Type", comment="first", read_repair_chance=0.25)
    same([it.endpoints for it in manager.describe_ring("App")], [["127.0.0.1"]])
    assert "already exists" in refusal(manager.create_column_family, "App", "Rows")
    manager.alter_column_family("App", "Rows", comment="second", gc_grace_seconds=77)
    manager.alter_column("App", "Rows", "age", types.LongType())
    stored = manager.get_keyspace_column_families("App")["Rows"]
    same((stored.comment, stored.gc_grace_seconds, stored.read_repair_chance), ("second", 77, 0.25))
    rows.load_schema()
    rows.insert("ann", {"age": 41})
    same(rows.get("ann"), {"age": 41})
    rows.autopack_values = False
    assert "failed validation" in refusal(rows.insert, "ann", {"age": "old"})

    manager.alter_keyspace("App", strategy_options={"replication_factor": "3"})
    same(manager.get_keyspace_properties("App")["strategy_options"], {"replication_factor": "3"})

    manager.drop_column_family("App", "Rows")
    rows = family("Rows")
    raised(NotFoundException, rows.get, "ann")
    rows.insert("bob", {"a": "b"})
    rows.truncate()
    same(list(rows.get_range()), [])
    manager.drop_keyspace("App")
    assert "App" not in manager.list_keyspaces()


def scenario_declared_families():
    pool = connect("Examples")
    users, scores = ColumnFamily(pool, "Users"), ColumnFamily(pool, "Scores")
    key = "brontë".decode("utf-8")
    users.insert(key, {"born": 1816, "name": key.title()})
    users.insert("hugo", {"born": 1802})
    same(found(users, where(("born", 1816))), [key])
    scores.insert("game", {("ann", 5): "", ("ann", 90): "", ("bob", 7): ""})
    same(scores.get("game").keys(), [("ann", 90), ("ann", 5), ("bob", 7)])
    views, sessions = ColumnFamily(pool, "PageViews"), ColumnFamily(pool, "Sessions")
    views.add("/", "today", 3)
    same(views.get("/"), {"today": 3})
    sessions.insert("id", {"user": "ann"})
    same(sessions.get("id", include_ttl=True), {"user": ("ann", 3600)})
    assert "storage-conf.xml" in refusal(manager.drop_column_family, "Examples", "Users")


def scenario_types():
    start = datetime(2010, 4, 1)
    times = [start + timedelta(days=days) for days in (0, 1, 400)]
    ascending = {
        "AsciiType": ["A", "a", "ab"],
        "UTF8Type": list("zé本".decode("utf-8")),
        "LongType": [-(2**63), -1, 2**40],
        "Int32Type": [-5, 1, 2**31 - 1],
        "IntegerType": [-(10**30), -129, 128, 10**400],
        "FloatType": [-1.5, 0.25, 1024.0],
        "DoubleType": [-1e300, 1e-300, 2.5],
        "DecimalType": [Decimal(it) for it in ("-10", "-9.99", "0.001", "1.50", "1E+30")],
        "BooleanType": [False, True],
        "DateType": times,
        "TimeUUIDType": [convert_time_to_uuid(it, randomize=True) for it in times],
        "LexicalUUIDType": [uuid.UUID(int=it) for it in (2**127, 1, 2**100)],
    }
    for name, values in ascending.items():
        rows = family(
            name, comparator_type=name, key_validation_class=name, default_validation_class=name
        )
        rows.insert(values[-1], dict(zip(values, values)))
        same(rows.get(values[-1]).items(), zip(values, values))
        same(rows.get(values[-1], column_start=values[1]).keys(), values[1:])
        same([key for key, _ in rows.get_range()], [values[-1]])


def scenario_super_columns():
    posts = family(
        "Comments", super=True, comparator_type="LongType", subcomparator_type="UTF8Type"
    )
    posts.insert("post", {number: {"by": "ann", "text": str(number)} for number in range(1, 6)})
    same(posts.get("post", column_reversed=True, column_count=2).keys(), [5, 4])
    same(posts.get("post", super_column=3), {"by": "ann", "text": "3"})
    same(posts.get("post", super_column=3, columns=["text"]), {"text": "3"})
    posts.remove("post", super_column=2)
    posts.remove("post", super_column=3, columns=["by"])
    same(posts.get_count("post"), 4)
    same(posts.multiget(["post", "none"], columns=[2, 3]), {"post": {3: {"text": "3"}}})


def scenario_composites():
    name = types.CompositeType(types.UTF8Type(), types.LongType(reversed=True), types.AsciiType())
    key = types.CompositeType(types.UTF8Type(), types.Int32Type())
    events = family("Events", comparator_type=name, key_validation_class=key)
    names = [(kind, at, tag) for kind in ("a", "ab", "b") for at in (9, 0, -9) for tag in "xy"]
    row = ("host", 1)
    events.insert(row, dict.fromkeys(names, ""))

    def between(start, finish, **options):
        return events.get(row, column_start=start, column_finish=finish, **options).keys()

    same([it for it, _ in events.xget(row, buffer_size=4)], names)
    same(between(("ab",), ("ab",)), names[6:12])
    same(between((("a", False),), (("b", False),)), names[6:12])
    same(between(("b", 0), ("b", 0)), names[14:16])
    same(between(("ab",), ("a",), column_reversed=True), names[11::-1])
    same([it for it, _ in events.get_range()], [row])


def scenario_dynamic_composites():
    mixed = family("Mixed", comparator_type="DynamicCompositeType(s=>UTF8Type,l=>LongType)")
    mixed.insert("row", {(("s", "b"),): "3", (("s", "a"), ("l", 1)): "2", (("l", 7),): "1"})
    mixed.insert("row", {(("Int32Type", 9),): "0"})
    same(mixed.get("row").values(), ["0", "1", "2", "3"])


def scenario_counters():
    counter = types.CounterColumnType()
    hits = family("Hits", default_validation_class=counter)
    hits.add("page", "a", 5)
    hits.add("page", "a", -7)
    hits.insert("page", {"a": 10, "b": 2**40})
    same(hits.get("page"), {"a": 8, "b": 2**40})
    hits.remove_counter("page", "a")
    same(hits.get("page").keys(), ["b"])

    daily = family("Daily", super=True, default_validation_class=counter)
    for _ in range(3):
        daily.add("page", "hits", 2, super_column="monday")
    same(daily.get("page"), {"monday": {"hits": 6}})


def scenario_indexes():
    users = family(
        "Users", comparator_type="UTF8Type", column_validation_classes={"age": "LongType"}
    )
    people = {"user%03d" % n: {"age": n % 50, "town": "town%d" % (n % 3)} for n in range(300)}
    users.batch_insert(people)
    refusal(found, users, where(("town", "town1")))
    manager.create_index("App", "Users", "town", "UTF8Type", index_name="by_town")
    users.load_schema()

    clause = where(("town", "town1"), ("age", 10, GT), ("age", 40, LTE))
    keys = sorted(
        key for key, it in people.items() if it["town"] == "town1" and 10 < it["age"] <= 40
    )
    same(found(users, clause), keys)
    users.insert(keys[0], {"town": "elsewhere"})
    users.remove(keys[1])
    same(found(users, clause), keys[2:])
    same(found(users, where(("town", "elsewhere"))), keys[:1])
    manager.drop_index("App", "Users", "town")
    refusal(found, users, clause)


def scenario_batches():
    first, second = family("First"), family("Second", super=True)
    with first.batch(queue_size=16) as batch:
        for number in range(100):
            batch.insert("row", {"%02d" % number: "value"})
    same(first.get_count("row"), 100)

    with Mutator(first.pool, atomic=True) as batch:
        batch.remove(first, "row", ["00", "01"])
        batch.insert(second, "row", {"group": {"name": "value"}})
    same(first.get("row", column_count=1).keys(), ["02"])
    same(second.get("row"), {"group": {"name": "value"}})

    batch = Mutator(first.pool).remove(first, "row").insert(first, "other", {"": "no name"})
    refusal(batch.send)
    same(first.get_count("row"), 98)


def scenario_ttl():
    cache = family("Cache")
    cache.insert("row", {"brief": "1"}, ttl=1)
    cache.insert("row", {"long": "2"}, ttl=1000)
    cache.insert("row", {"lasting": "3"})
    time.sleep(2.1)
    same(cache.get("row", include_ttl=True), {"lasting": ("3", None), "long": ("2", 1000)})


def scenario_range_paging():
    rows = family("Rows", comparator_type="LongType")
    keys = ["key%04d" % number for number in range(500)]
    rows.batch_insert({key: {1: key} for key in keys})
    for key in keys[::5]:
        rows.remove(key)
    live = sorted(set(keys) - set(keys[::5]))

    scanned = [key for key, _ in rows.get_range(buffer_size=13)]
    same(scanned if "Order" in manager.describe_partitioner() else sorted(scanned), live)
    part = rows.get_range(start=scanned[50], finish=scanned[99], buffer_size=8)
    same([key for key, _ in part], scanned[50:100])

    rows.insert("wide", dict.fromkeys(range(1, 3000), ""))
    same([name for name, _ in rows.xget("wide", buffer_size=128)], range(1, 3000))


def before_restart():
    name = types.CompositeType(types.DecimalType(), types.UTF8Type(reversed=True))
    prices = family("Prices", comparator_type=name)
    prices.insert("row", {(Decimal("1.50"), "a"): "2", (Decimal("1.5"), "b"): "1"})
    family("Hits", default_validation_class="CounterColumnType").add("page", "hits", 4)


def after_restart():
    row = ColumnFamily(connect(), "Prices").get("row")
    same([(str(price), tag) for price, tag in row], [("1.5", "b"), ("1.50", "a")])
    same(ColumnFamily(connect(), "Hits").get("page"), {"hits": 4})


globals()[sys.argv[2]]()
