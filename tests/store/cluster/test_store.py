"""What only a cluster has: tables that CQL sees, several servers, and what cannot be done there."""

import re
import struct
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from classic.cassandra.ttypes import UnavailableException as ClassicUnavailable
from v19.cassandra import ttypes

from support import v19
from support.client import KEYSPACE
from support.limits import MB, SANITIZED, memory
from support.server import FAMILIES, storage_conf
from support.shell import Shell
from support.v19 import COUNTER, MARSHAL, ONE, Invalid, between, family_def, parent, write

Level = ttypes.ConsistencyLevel
SEVEN = struct.pack(">q", 7)


@pytest.fixture
def front(new_server, node, keyspace):
    """Makes a server on the node that is not started, whose file has the test's keyspace."""

    def make(families=FAMILIES, in_keyspace="", **settings):
        config = storage_conf(families, in_keyspace, Cluster=node.contact_point, **settings)
        return new_server(config.replace(KEYSPACE, keyspace))

    return make


@pytest.fixture
def db(front, keyspace):
    return front().start().connect19(keyspace)


@pytest.fixture
def run(cql, keyspace):
    """Runs CQL on the node, with KS for the test's keyspace."""
    return lambda text: [tuple(row) for row in cql.execute(text.replace("KS", f'"{keyspace}"'))]


@pytest.fixture
def existing(run):
    run("CREATE KEYSPACE KS WITH replication = {'class': 'NetworkTopologyStrategy', 'dc1': 1}")


def setting(cql, keyspace, table, name):
    query = f"SELECT {name} FROM system_schema.tables WHERE keyspace_name = %s AND table_name = %s"
    return cql.execute(query, (keyspace, table)).one()[0]


# Tables


def test_cql_reads_and_writes_the_same_rows(db, run):
    db.put("Super", b"k", b"c", b"v", 5, super_column=b"s")
    assert run('SELECT * FROM KS."Super"') == [(b"k", "s", b"c", b"v")]
    run("""INSERT INTO KS."Longs" (key, column1, value) VALUES (0x6b, 7, 0x76)""")
    run("""INSERT INTO KS."Longs" (key, column1) VALUES (0x6b, 1)""")
    assert db.row("Longs", b"k", count=1) == {SEVEN: b"v"}
    assert db.get_count(b"k", parent("Longs"), between(), ONE) == 1


def test_a_row_without_values_has_no_live_key(front, run, keyspace):
    classic = front().start().connect()
    run("""INSERT INTO KS."Longs" (key, column1, value) VALUES (0x6b, 7, 0x76)""")
    run("""INSERT INTO KS."Longs" (key, column1) VALUES (0x6c, 7)""")
    assert classic.get_key_range(keyspace, "Longs", "", "", 9, 1) == ["k"]


def test_equal_numbers_are_one_name_in_either_spelling(front, keyspace):
    numbers = 'ColumnType="Super" CompareWith="IntegerType" CompareSubcolumnsWith="IntegerType"'
    db = front({"N": numbers}).start().connect19(keyspace)
    db.put("N", b"k", b"\2", b"old", 1, super_column=b"\1")
    db.put("N", b"k", b"\0\2", b"new", 2, super_column=b"\0\1")
    db.put("N", b"k", b"\3", b"other", 3, super_column=b"\0\0\1")
    ((name, columns),) = db.row("N", b"k").items()
    assert int.from_bytes(name) == 1
    assert {int.from_bytes(name): value for name, value in columns.items()} == {
        2: b"new",
        3: b"other",
    }


@pytest.mark.usefixtures("existing")
def test_an_existing_table_is_served_and_left_as_it_is(front, run, cql, keyspace):
    run(
        'CREATE TABLE KS."Events" (id text, "At" bigint, what text, PRIMARY KEY (id, "At")) WITH '
        """CLUSTERING ORDER BY ("At" DESC) AND gc_grace_seconds = 5 AND comment = 'theirs'"""
    )
    run("""INSERT INTO KS."Events" (id, "At", what) VALUES ('k', 7, 'old')""")
    run("CREATE TABLE KS.found (k blob, s text, c int, v counter, PRIMARY KEY (k, s, c))")
    families = {"Events": 'CompareWith="ReversedType(LongType)"'}
    server = front(families, "<ReplicationFactor>2</ReplicationFactor>").start()
    db = server.connect19(keyspace)
    db.put("Events", b"k", bytes(8), b"new")
    assert list(db.row("Events", b"k").values()) == [b"old", b"new"]
    with pytest.raises(Invalid, match="validat"):
        db.put("Events", b"k", SEVEN, b"\xff")

    found = db.families(keyspace)["found"]
    assert (found.column_type, found.subcomparator_type) == ("Super", f"{MARSHAL}Int32Type")
    assert setting(cql, keyspace, "Events", "comment") == "theirs"
    assert setting(cql, keyspace, "Events", "gc_grace_seconds") == 5
    assert db.describe_keyspace(keyspace).strategy_options == {"dc1": "1"}
    assert "keeps its table's gc_grace_seconds" in server.warnings()
    assert "keeps the replication" in server.warnings()


@pytest.mark.usefixtures("existing")
@pytest.mark.parametrize(
    ("columns", "why"),
    [
        ("k blob, c text, v blob, PRIMARY KEY (k, c)", '"c" text.*needs.*"column1" bigint'),
        ("k blob PRIMARY KEY, v blob", "no clustering column"),
        ("k blob, c bigint, v blob, w int, PRIMARY KEY (k, c)", 'further column, "w"'),
        ("k blob, c bigint, v set<int>, PRIMARY KEY (k, c)", "set<int>"),
        ("k blob, c bigint, v counter, PRIMARY KEY (k, c)", '"v" counter'),
    ],
)
def test_a_table_of_the_wrong_shape_is_refused(front, run, columns, why, keyspace):
    run(f'CREATE TABLE KS."Longs" ({columns})')
    assert re.search(f'"Longs".*wrong shape.*{why}', front().refusal())
    tables = f"SELECT table_name FROM system_schema.tables WHERE keyspace_name = '{keyspace}'"
    assert run(tables) == [("Longs",)]


def test_other_tables_are_refused_by_name(db, run):
    run("CREATE TABLE KS.people (id int PRIMARY KEY, name text, age int)")
    with pytest.raises(Invalid, match=r'"people" is not served.*read it with CQL'):
        db.row("people", b"k")


COMPACT = "CREATE TABLE KS.{} (key blob, {}) WITH COMPACT STORAGE"
OF_TWO = "column1 text, column2 blob, value blob, PRIMARY KEY (key, column1, column2)"
STOPS_EARLY = "INSERT INTO KS.pairs (key, column1, value) VALUES (0x6b, 'a', 0x76)"


@pytest.mark.usefixtures("existing")
def test_a_compact_table_of_composites_is_no_super_family(front, run, keyspace):
    run(COMPACT.format("pairs", OF_TWO))
    run(STOPS_EARLY)
    run(COMPACT.format("plain", "column1 blob, value blob, PRIMARY KEY (key, column1)"))
    db = front({"plain": ""}).start().connect19(keyspace)
    assert sorted(db.families(keyspace)) == ["plain"]
    with pytest.raises(Invalid, match=r'"pairs" is not served.*compact table.*composites'):
        db.row("pairs", b"k")
    db.put("plain", b"k", b"c", b"v")
    assert db.rows("plain") == {b"k": {b"c": b"v"}}
    as_super = {"pairs": 'ColumnType="Super" CompareWith="UTF8Type"'}
    assert re.search('"pairs".*compact table', front(as_super).refusal())


@pytest.mark.usefixtures("existing")
def test_a_value_without_a_name_fails_the_read(front, run, keyspace):
    """Once its compact storage is dropped, nothing else tells such a table from a super family."""
    run(COMPACT.format("pairs", OF_TWO))
    run(STOPS_EARLY)
    run("ALTER TABLE KS.pairs DROP COMPACT STORAGE")
    db = front().start().connect19(keyspace)
    for read in (
        lambda: db.row("pairs", b"k"),
        lambda: db.rows("pairs"),
        lambda: db.get_slice(b"k", parent("pairs", b"a"), between(), ONE),
        lambda: db.get_count(b"k", parent("pairs"), between(), ONE),
    ):
        with pytest.raises(Invalid, match=r'"pairs".*row "k".*"column2" is null'):
            read()


@pytest.mark.parametrize(
    "metadata",
    [
        "2: {}",
        "1: [",
        "1: {}",
        '1: {"family": {"key": 5}}',
        '1: {"family": {"comparator": "RhymeType"}}',
        '1: {"family": {"comparator": "UTF8Type"}}',
        '1: {"family": {"column zz": "LongType"}}',
    ],
)
def test_a_damaged_metadata_line_leaves_its_table_unserved(db, run, keyspace, metadata):
    run(f"""ALTER TABLE KS."Standard" WITH comment = 'Colonnade format {metadata}'""")
    assert sorted(db.families(keyspace)) == ["Longs", "Super"]
    with pytest.raises(Invalid, match=r'"Standard" is not served.*(metadata|shape)'):
        db.row("Standard", b"k")


def test_what_cannot_be_made(front, db, keyspace):
    assert "letters, digits and underscores" in front({"My-Posts": ""}).refusal()
    assert "at most 48" in front({"x" * 49: ""}).refusal()
    refusal = front(Partitioner="RandomPartitioner").refusal()
    assert "RandomPartitioner" in refusal
    assert "Murmur3Partitioner" in refusal
    with pytest.raises(Invalid, match="of its own"):
        db.system_add_keyspace(v19.keyspace_def("system_mine"))
    counters = {"comparator_type": "CaseInsensitiveType", "default_validation_class": COUNTER}
    with pytest.raises(Invalid, match="built-in"):
        db.system_add_column_family(family_def("Tally", keyspace, **counters))

    db.system_add_column_family(family_def("Text", keyspace, default_validation_class="UTF8Type"))
    changed = db.families(keyspace)["Text"]
    changed.column_metadata = [v19.indexed(b"age", "LongType")]
    with pytest.raises(Invalid, match=r'"value" text.*needs.*"value" blob'):
        db.system_update_column_family(changed)


# Several servers, and the file


def test_a_change_through_one_server_is_at_once_known_to_another(front, keyspace):
    one, other = (front().start().connect19(keyspace) for _ in range(2))
    options = {"comment": "it's\nmine", "gc_grace_seconds": 9, "read_repair_chance": 0.25}
    columns = [v19.indexed(b"state", "UTF8Type")]
    one.system_add_column_family(family_def("New", keyspace, column_metadata=columns, **options))
    other.put("New", b"k", b"state", b"CA")
    assert other.find("New", b"state", b"CA") == [b"k"]
    assert other.families(keyspace) == one.families(keyspace)
    assert options.items() <= vars(other.families(keyspace)["New"]).items()
    other.truncate("New")
    assert one.rows("New") == {}
    other.system_drop_column_family("New")
    with pytest.raises(Invalid, match="New"):
        one.row("New", b"k")


def test_servers_that_start_at_once(front, keyspace):
    servers = [front() for _ in range(4)]
    for server in servers:
        server.launch()
    clients = [server.wait_until_ready().connect19(keyspace) for server in servers]
    for number, client in enumerate(clients):
        client.put("Standard", b"k", b"%d" % number, b"")
    assert [len(client.row("Standard", b"k")) for client in clients] == [4] * 4


def test_editing_the_file(front, cql, keyspace):
    words = {"Words": 'CompareWith="CaseInsensitiveType"'}
    server = front(words).start()
    db = server.connect19(keyspace)
    db.put("Words", b"k", b"Name", b"v")
    changed = db.families(keyspace)["Words"]
    changed.comment = "by a call"
    db.system_update_column_family(changed)
    with pytest.raises(Invalid, match=r"storage-conf\.xml"):
        db.system_drop_column_family("Words")

    assert "wrong shape" in front({"Words": 'CompareWith="BytesType"'}).refusal()
    backward = {"Words": 'CompareWith="ReversedType(CaseInsensitiveType)"'}
    assert "would misread" in front(backward).refusal()
    db = front(words, GCGraceSeconds=77).start().connect19(keyspace)
    assert db.families(keyspace)["Words"].comment == "by a call"
    assert setting(cql, keyspace, "Words", "gc_grace_seconds") == 77

    nothing = server.config_path.read_text().partition("<Keyspaces>")[0] + "<Keyspaces/></Storage>"
    assert server.reload(nothing)[0]
    db = server.connect19(keyspace)
    assert db.row("Words", b"k") == {b"Name": b"v"}
    db.system_drop_keyspace(keyspace)


def test_a_call_through_a_server_with_another_file_lasts(front, cql, keyspace):
    front({"F": ""}).start()
    db = front({"G": ""}).start().connect19(keyspace)
    changed = db.families(keyspace)["F"]
    changed.gc_grace_seconds = 5
    db.system_update_column_family(changed)
    front({"F": ""}).start()
    assert setting(cql, keyspace, "F", "gc_grace_seconds") == 5


def test_a_call_changes_no_other_table(front, run, keyspace):
    server = front({"F": "", "G": ""}).start()
    db = server.connect19(keyspace)
    changed = db.families(keyspace)["F"]
    changed.column_metadata = [v19.indexed(b"a")]
    db.system_update_column_family(changed)
    run('DROP INDEX KS."F_colonnade_idx"')
    indexes = f"SELECT table_name FROM system_schema.indexes WHERE keyspace_name = '{keyspace}'"
    db.truncate("G")
    assert run(indexes) == []
    assert server.reload(server.config_path.read_text())[0]
    assert run(indexes) == [("F",)]


# Levels, batches and cas


def test_levels_reach_the_cluster(front, keyspace):
    server = front(in_keyspace="<ReplicationFactor>3</ReplicationFactor>").start()
    db, classic = server.connect19(keyspace), server.connect()
    db.put("Standard", b"k", b"c", b"v")
    column, where = ttypes.Column(b"c", b"v", 1), parent("Standard")
    keys, row = ttypes.KeyRange(b"", b""), {b"k": {"Standard": [write(b"c", b"v")]}}
    for call in (
        lambda: db.insert(b"k", where, column, Level.QUORUM),
        lambda: db.batch_mutate(row | {b"l": row[b"k"]}, Level.TWO),
        lambda: db.remove(b"k", v19.path("Standard"), 2, Level.ALL),
        lambda: db.get(b"k", v19.path("Standard", b"c"), Level.LOCAL_QUORUM),
        lambda: db.get_slice(b"k", where, between(), Level.SERIAL),
        lambda: db.get_multi_slice(
            ttypes.MultiSliceRequest(b"k", where, [ttypes.ColumnSlice()], False, 1, Level.ALL)
        ),
        lambda: db.get_range_slices(where, between(), keys, Level.ALL),
        lambda: db.cas(b"k", "Standard", [column], [column], Level.SERIAL, ONE),
    ):
        with pytest.raises(ttypes.UnavailableException):
            call()
    with pytest.raises(ClassicUnavailable):
        classic.get_key_range(keyspace, "Standard", "", "", 5, 3)  # DCQUORUM
    assert classic.get_key_range(keyspace, "Standard", "", "", 5, 1) == ["k"]


@pytest.mark.parametrize("api", ["classic", "19.x"])
def test_the_shell_works_at_quorum(front, keyspace, api):
    server = front(in_keyspace="<ReplicationFactor>3</ReplicationFactor>").start()
    shell = Shell(server, keyspace, api)
    for statement in "set Standard[k][c] = v", "get Standard[k]", "list Standard", "del Longs[k]":
        assert "--consistency" in shell.failure(statement, 1)
        shell.text(statement, "--consistency", "ONE")
    server.process.wait_for("QUORUM")
    assert shell.run("--consistency", "local_quorum", "-e", "get Standard[k]")[0] == 1
    assert shell.run("--consistency", "most", "-e", "get Standard[k]")[0] == 2


def test_batches_that_cannot_be_atomic_write_nothing(db, keyspace):
    db.system_add_column_family(family_def("Tally", keyspace, default_validation_class=COUNTER))
    mixed = {b"k": {"Standard": [write(b"c", b"v")], "Tally": [write(b"c", 2), write(b"c", 3)]}}
    with pytest.raises(Invalid, match="use batch_mutate"):
        db.atomic_batch_mutate(mixed, ONE)
    many = [write(b"%d" % number, b"") for number in range(65536)]
    with pytest.raises(Invalid, match="65,535"):
        db.batch_mutate({b"a": {"Standard": many[:1]}, b"k": {"Standard": many}}, ONE)
    assert db.rows("Standard") == db.rows("Tally") == {}
    db.batch_mutate(mixed, ONE)
    assert db.row("Tally", b"k") == {b"c": 5}
    assert db.get_count(b"k", parent("Tally"), between(), ONE) == 1


def test_what_each_statement_repeats_is_bounded(front, keyspace):
    """Each of these is a few MB at most, and would be hundreds as requests."""
    words = 'ColumnType="Super" CompareWith="CaseInsensitiveType"'
    server = front({"F": "", "Words": words}).start()
    db = server.connect19(keyspace)
    long, names = b"k" * 60000, [b"%04d" % number for number in range(5000)]
    db.put("F", b"63", long, b"v")
    db.put("Words", b"k", names[0], b"v", super_column=long)
    with pytest.raises(Invalid, match="over 64 MB"):
        db.batch_mutate({long: {"F": [write(name, b"") for name in names]}}, ONE)
    with pytest.raises(Invalid, match="over 64 MB"):
        db.batch_mutate({b"k": {"Words": [write(long, dict.fromkeys(names, b""))]}}, ONE)
    with pytest.raises(Invalid, match="over 64 MB"):
        db.cas(long, "F", [], [ttypes.Column(name, b"") for name in names], Level.SERIAL, ONE)

    ranges = [ttypes.ColumnSlice(name, name + b"z") for name in names]
    request = ttypes.MultiSliceRequest(b"k", parent("Words", long), ranges, False, 1, ONE)
    assert v19.as_dict(db.get_multi_slice(request)) == {names[0]: b"v"}
    keys, wanted = [b"%d" % n for n in range(64)], v19.named(long, *(long + n for n in names[:40]))
    counts = db.multiget_count(keys, parent("F"), wanted, ONE)
    assert counts == dict.fromkeys(keys, 0) | {b"63": 1}
    assert SANITIZED or memory(server, "VmHWM") < 100 * 2**20


def test_the_clusters_own_limits_are_refusals(db, keyspace):
    db.system_add_column_family(family_def("Users", keyspace, column_metadata=[v19.indexed(b"a")]))
    with pytest.raises(Invalid, match="Cannot index value"):
        db.put("Users", b"k", b"photo", bytes(65536))
    rows = {key: {"Standard": [write(b"c", bytes(30000))]} for key in (b"a", b"b")}
    with pytest.raises(Invalid, match="Batch too large"):
        db.atomic_batch_mutate(rows, ONE)
    assert db.rows("Standard") == {}
    db.batch_mutate(rows, ONE)
    assert db.rows("Standard").keys() == rows.keys()
    with pytest.raises(Invalid, match="other rows may be written"):
        db.batch_mutate(rows | {b"c": {"Users": [write(b"a", bytes(65536))]}}, ONE)


def test_one_of_many_takes_an_empty_row(front, keyspace):
    """Each writes a column of its own, so no condition on a column would do."""
    servers = [front().start() for _ in range(2)]
    clients = [server.connect19(keyspace) for server in servers * 2]

    def claim(number, key):
        mine = [ttypes.Column(b"%d" % number, b"")]
        try:
            return clients[number].cas(key, "Standard", [], mine, Level.SERIAL, ONE).success
        except ttypes.TimedOutException:
            return None

    with ThreadPoolExecutor(len(clients)) as pool:
        for key in (b"%d" % number for number in range(5)):
            results = list(pool.map(claim, range(len(clients)), [key] * len(clients)))
            (winner,) = clients[0].row("Standard", key)
            assert results.pop(int(winner)) is not False
            assert not any(results)

    clients[0].remove(b"0", v19.path("Standard", *clients[0].row("Standard", b"0")), 2**62, ONE)
    assert sorted(servers[0].connect().get_key_range(keyspace, "Standard", "", "", 9, 1)) == [
        *"1234"
    ]


def test_cas_loses_no_increment(front, keyspace):
    server = front().start()
    clients = [server.connect19(keyspace) for _ in range(3)]
    clients[0].put("Standard", b"k", b"n", b"0")

    def increment(client):
        """Adds five, and returns how many more it may have added."""
        seen, applied, unknown = b"0", 0, 0
        while applied < 5:
            old, new = ttypes.Column(b"n", seen), ttypes.Column(b"n", b"%d" % (int(seen) + 1))
            try:
                result = client.cas(b"k", "Standard", [old], [new], Level.SERIAL, ONE)
            except ttypes.TimedOutException:
                unknown += 1
                continue
            applied += result.success
            seen = new.value if result.success else result.current_values[0].value
        return unknown

    with ThreadPoolExecutor(len(clients)) as pool:
        unknown = sum(pool.map(increment, clients))
    assert 15 <= int(clients[0].row("Standard", b"k")[b"n"]) <= 15 + unknown


def cas(db, key, expected, updates):
    columns = ([ttypes.Column(*each) for each in it.items()] for it in (expected, updates))
    return db.cas(key, "Standard", *columns, Level.SERIAL, ONE)


def from_now(seconds):
    return int((time.time() + seconds) * 10**6)


def test_cas_is_refused_where_it_would_lose_to_a_timestamp(db):
    db.put("Standard", b"k", b"owner", b"free", from_now(3600))
    db.put("Standard", b"k", b"version", b"1")
    db.put("Standard", b"k", b"last", b"", 2**63 - 1)
    before = db.row("Standard", b"k")
    for expected, name in (
        ({b"owner": b"free"}, b"owner"),
        ({b"version": b"1"}, b"owner"),
        ({b"version": b"1"}, b"last"),
    ):
        with pytest.raises(Invalid, match=f'"{name.decode()}".*is ahead of the cluster'):
            cas(db, b"k", expected, {name: b"mine", b"version": b"2", b"new": b""})
    assert db.row("Standard", b"k") == before

    # A column that is only compared does no harm, and one that is only replaced is not reported.
    failed = cas(db, b"k", {b"version": b"0"}, {b"owner": b"mine"})
    assert (failed.success, [it.name for it in failed.current_values]) == (False, [b"version"])
    assert cas(db, b"k", {b"owner": b"free"}, {b"version": b"2", b"new": b""}).success
    assert db.row("Standard", b"k") == before | {b"version": b"2", b"new": b""}


def test_cas_waits_for_a_clock_that_is_a_little_behind(db):
    for key in (b"%d" % number for number in range(10)):
        db.put("Standard", key, b"owner", b"free", from_now(0.09))
        assert cas(db, key, {b"owner": b"free"}, {b"owner": b"first"}).success
        assert not cas(db, key, {b"owner": b"free"}, {b"owner": b"second"}).success


def test_cas_that_a_tombstone_hides_is_no_success(front, keyspace):
    server = front().start()
    db = server.connect19(keyspace)
    later = from_now(3600)
    db.remove(b"row", v19.path("Standard"), later, ONE)
    db.remove(b"column", v19.path("Standard", b"owner"), later, ONE)
    db.put("Standard", b"range", b"version", b"1")
    db.batch_mutate({b"range": {"Standard": [v19.delete(later, between(b"n", b"p"))]}}, ONE)
    for key, expected in (b"row", {}), (b"column", {}), (b"range", {b"version": b"1"}):
        with pytest.raises(ttypes.TimedOutException):
            cas(db, key, expected, {b"owner": b"mine"})
        server.process.wait_for(f'"owner" in row "{key.decode()}"; a delete stamped ahead')

    db.remove(b"past", v19.path("Standard"), from_now(-1), ONE)
    assert cas(db, b"past", {}, {b"owner": b"mine"}).success


# Memory


def test_pages_and_requests_count_in_the_budget(front, keyspace, rng):
    server, value = front(MaxBufferedInMB=64).start(), rng.randbytes(2 * MB)
    keys = [b"%d" % number for number in range(40)]

    def write_and_read(key):
        db = server.connect19(keyspace)
        db.put("Standard", key, b"c", value)
        return db.row("Standard", key) == {b"c": value}

    def read_too_much(_):
        with pytest.raises(Invalid, match="MaxBufferedInMB"):
            server.connect19(keyspace).multiget_slice(keys, parent("Standard"), between(), ONE)

    with ThreadPoolExecutor(len(keys)) as pool:
        assert all(pool.map(write_and_read, keys))
        list(pool.map(read_too_much, range(4)))
    assert SANITIZED or memory(server, "VmHWM") < (64 + 64) * MB
