"""CQL3 over the 19.x methods, passed to the cluster."""

import struct
import uuid
import zlib

import pytest
from v19.cassandra import ttypes

from support import cassandra
from support.client import KEYSPACE
from support.logins import SIMPLE, log_in, set_users
from support.server import storage_conf
from support.v19 import MARSHAL, ONE, Invalid

PLAIN, GZIP = ttypes.Compression.NONE, ttypes.Compression.GZIP


def run(client, text, level=ONE):
    """Returns the rows as tuples of bytes, or None for a void result."""
    return values_of(client.execute_cql3_query(text.encode(), PLAIN, level))


def values_of(result):
    if result.type == ttypes.CqlResultType.VOID:
        return None
    return [tuple(column.value for column in row.columns) for row in result.rows]


def prepare(client, text):
    return client.prepare_cql3_query(text.encode(), PLAIN)


def number(value):
    return struct.pack(">i", value)


@pytest.fixture
def start(new_server, node, keyspace):
    def started(grants=None, **settings):
        settings |= {"Authenticator": SIMPLE} if grants else {}
        server = new_server(storage_conf({"F": ""}, **settings).replace(KEYSPACE, keyspace))
        if grants:
            passwords = "".join(f"{user}=secret\n" for user in set(grants.values()))
            set_users(server, passwords, "".join(f"{it}={grants[it]}\n" for it in grants))
        return server.start(*cassandra.cluster_flags(node))

    return started


@pytest.fixture
def client(start, keyspace):
    return start().connect19(keyspace)


def test_statements_run_on_the_cluster(client, cql, keyspace):
    assert run(client, "CREATE TABLE t (k int PRIMARY KEY, v text, n int)") is None
    assert run(client, """INSERT INTO t JSON '{"k": 1, "v": "a"}'""") is None
    assert cql.execute(f'SELECT v FROM "{keyspace}".t').one().v == "a"
    result = client.execute_cql3_query(zlib.compress(b"SELECT k, n FROM t"), GZIP, ONE)
    assert values_of(result) == [(number(1), None)]
    assert result.schema.value_types == dict.fromkeys([b"k", b"n"], f"{MARSHAL}Int32Type")
    assert run(client, "SELECT * FROM t WHERE k = 2") == []
    assert run(client, "UPDATE t SET v = 'b' WHERE k = 1 IF v = 'x'") == [(b"\0", b"a")]
    assert run(client, "TRUNCATE t") is None
    assert run(client, "SELECT * FROM t") == []
    with pytest.raises(Invalid, match="nope"):
        run(client, "SELECT nope FROM t")
    with pytest.raises(Invalid, match="no viable alternative"):
        run(client, "")
    with pytest.raises(Invalid, match="UTF-8"):
        client.execute_cql3_query(b"SELECT * FROM t WHERE v = '\xff'", PLAIN, ONE)


def test_the_level_is_the_calls(client):
    for text in 'SELECT * FROM "F"', 'DELETE FROM "F" WHERE key = 0x01':
        with pytest.raises(ttypes.UnavailableException):
            run(client, text, ttypes.ConsistencyLevel.TWO)


def test_a_condition_that_may_have_held_is_not_unavailable(client):
    """A node counts the replicas for the commit only once the change has been accepted."""
    insert = 'INSERT INTO "F" (key, column1, value) VALUES (0x0{}, 0x01, 0x01) IF NOT EXISTS'
    as_json = """INSERT INTO "F" JSON '{"key": "0x03", "column1": "0x01"}' IF NOT EXISTS"""
    for text in insert.format(1), f"BEGIN BATCH {insert.format(2)} APPLY BATCH", as_json:
        with pytest.raises(ttypes.TimedOutException):
            run(client, text, ttypes.ConsistencyLevel.TWO)
        assert run(client, text)[0][0] == b"\0"


def test_a_write_of_several_rows_is_never_unavailable(client):
    """A node counts the replicas row by row, as it writes them."""
    delete = 'DELETE FROM "F" WHERE key '
    for text in (
        f"{delete} IN (0x01, 0x02)",
        f"BEGIN UNLOGGED BATCH {delete} = 0x01; {delete} = 0x02 APPLY BATCH",
    ):
        with pytest.raises(ttypes.TimedOutException):
            run(client, text, ttypes.ConsistencyLevel.TWO)


LOCKS = """CREATE TABLE locks (k text, "C" frozen<tuple<int, blob>>, owner text, n int,
    s int STATIC, tags set<int>, PRIMARY KEY (k, "C"))"""
ROW = """k = 'it''s' AND "C" = (-1, textAsBlob('x'))"""
INSERT = """INSERT INTO locks ("C", k, owner) VALUES ((-1, 0x78), 'it''s', 'mine')"""
LATER = f"USING TIMESTAMP {2**62}"
APPLIED = [(b"\1",)]


def test_if_is_refused_where_it_would_lose_to_a_timestamp(client):
    run(client, LOCKS)
    run(client, f"UPDATE locks {LATER} SET owner = 'free', s = 0 WHERE {ROW}")
    run(client, f"UPDATE locks SET n = 0 WHERE {ROW}")
    before = run(client, "SELECT * FROM locks")
    for text in (
        f"UPDATE locks SET owner = 'mine' WHERE {ROW} IF owner = 'free'",
        f"UPDATE locks SET n = 1, owner = null WHERE {ROW} IF n = 0",
        "UPDATE locks SET s = 1 WHERE k = 'it''s' IF s = 0",
        f"DELETE owner FROM locks WHERE {ROW} IF EXISTS",
        f"DELETE FROM locks WHERE {ROW} IF n = 0",
        f"BEGIN BATCH UPDATE locks SET n = 1 WHERE {ROW} IF n = 0; {INSERT} APPLY BATCH",
    ):
        with pytest.raises(Invalid, match=r'"(owner|s)" has the timestamp.* is ahead'):
            run(client, text)
    update = prepare(client, 'UPDATE locks SET owner = ? WHERE "C" = (-1, :x) AND k = ? IF n = ?')
    with pytest.raises(Invalid, match="is ahead"):
        client.execute_prepared_cql3_query(update.itemId, [b"a", b"x", b"it's", number(0)], ONE)
    assert run(client, "SELECT * FROM locks") == before
    assert run(client, f"{INSERT} IF NOT EXISTS")[0][0] == b"\0"
    assert run(client, f"UPDATE locks SET n = 1 WHERE {ROW} IF owner = 'free'") == APPLIED


def test_if_is_refused_where_it_would_lose_to_an_element(client):
    run(client, LOCKS)
    run(client, f"UPDATE locks {LATER} SET tags = tags + {{1}} WHERE {ROW}")
    for text in "UPDATE locks SET tags = {2}", "DELETE tags[1] FROM locks", "DELETE FROM locks":
        with pytest.raises(Invalid, match=r'"tags" has the timestamp.* is ahead'):
            run(client, f"{text} WHERE {ROW} IF EXISTS")


def test_a_delete_that_loses_to_a_row_marker_is_no_success(client):
    run(client, "CREATE TABLE tickets (k int PRIMARY KEY)")
    run(client, "INSERT INTO tickets (k) VALUES (1)")
    assert run(client, "DELETE FROM tickets WHERE k = 1 IF EXISTS") == APPLIED
    run(client, f"INSERT INTO tickets (k) VALUES (2) {LATER}")
    with pytest.raises(ttypes.TimedOutException):
        run(client, "DELETE FROM tickets WHERE k = 2 IF EXISTS")


def test_if_that_a_tombstone_hides_is_no_success(client):
    run(client, LOCKS)
    run(client, f"DELETE FROM locks {LATER} WHERE {ROW}")
    for text in (
        f"{INSERT} IF NOT EXISTS",
        """INSERT INTO locks (k, "C") VALUES ('it''s', (-1, 0x78)) IF NOT EXISTS""",
        f"UPDATE locks SET owner = 'mine' WHERE {ROW} IF owner = null",
    ):
        with pytest.raises(ttypes.TimedOutException):
            run(client, text)


def test_if_that_takes_effect_is_applied(client):
    run(client, LOCKS)
    for text in (
        f"{INSERT} IF NOT EXISTS",
        f"UPDATE locks SET owner = null, n = 1, tags = tags + {{1}} WHERE {ROW} IF EXISTS",
        f"UPDATE locks SET n = 1, s = 2 WHERE {ROW} IF n = 1",
        f"DELETE n, tags FROM locks WHERE {ROW} IF n = 1",
        f"BEGIN BATCH {INSERT}; UPDATE locks SET s = 3 WHERE k = 'it''s' IF s = 2 APPLY BATCH",
        f"DELETE FROM locks WHERE {ROW} IF owner = 'mine'",
        """INSERT INTO locks (k, "C") VALUES ('k', (1, uuidAsBlob(uuid()))) IF NOT EXISTS""",
    ):
        assert run(client, text) == APPLIED, text
    with pytest.raises(Invalid, match="nope"):
        run(client, "UPDATE locks SET n = 1 WHERE nope = 1 IF n = 1")


def test_thrift_sees_a_change_of_the_schema_at_once(client, keyspace):
    run(client, """ALTER TABLE "F" WITH gc_grace_seconds = 77""")
    assert client.families(keyspace)["F"].gc_grace_seconds == 77


def test_collections_and_types_that_the_codec_lacks(client):
    run(
        client,
        "CREATE TABLE t (k int, j text, m map<text, int>, d duration, f vector<float, 2>,"
        " ds list<duration>, PRIMARY KEY ((k, j)))",
    )
    insert = prepare(client, "INSERT INTO t (k, j, m, d, f, ds) VALUES (?, ?, :pairs, ?, ?, ?)")
    assert insert.variable_names == ["k", "j", "pairs", "d", "f", "ds"]
    assert insert.variable_types[3:5] == [f"{MARSHAL}BytesType"] * 2
    day = b"\0\2\0"
    values = (
        *(number(1), b"j", b"\0\1" + b"\0\1a" + b"\0\4" + number(7)),
        *(day, struct.pack(">2f", 1, 2), b"\0\1" + b"\0\3" + day),
    )
    client.execute_prepared_cql3_query(insert.itemId, values, ONE)
    assert run(client, "SELECT k, j, m, d, f, ds FROM t") == [values]
    assert run(client, "SELECT toJson(m), toJson(d) FROM t") == [(b'{"a": 7}', b'"1d"')]
    with pytest.raises(Invalid, match="6 markers"):
        client.execute_prepared_cql3_query(insert.itemId, values[:1], ONE)
    with pytest.raises(Invalid, match="prepare it again"):
        client.execute_prepared_cql3_query(insert.itemId ^ 1, [], ONE)


def test_pages_are_gathered_within_the_limit(start, keyspace):
    client = start(MaxReplySizeInMB=1).connect19(keyspace)
    names = [number(it) for it in range(12000)]
    for at in range(0, len(names), 1000):
        columns = [
            ttypes.Mutation(ttypes.ColumnOrSuperColumn(ttypes.Column(name, bytes(60), 1)))
            for name in names[at : at + 1000]
        ]
        client.batch_mutate({b"k": {"F": columns}}, ONE)
    assert run(client, 'SELECT column1 FROM "F"') == [(name,) for name in names]
    sorted_across = 'SELECT column1 FROM "F" WHERE key IN (0x6b, 0x6c) ORDER BY column1 DESC'
    assert run(client, sorted_across) == [(name,) for name in reversed(names)]
    with pytest.raises(Invalid, match="MaxReplySizeInMB"):
        run(client, 'SELECT * FROM "F"')
    assert run(client, 'SELECT count(*) FROM "F"') == [(struct.pack(">q", len(names)),)]


def test_each_connection_has_its_keyspace(start, keyspace):
    server = start()
    first, second = server.connect19(None), server.connect19(None)
    assert run(first, f'/* first */ use "{keyspace}";') is None
    run(second, "USE system")
    first.put("F", b"k", b"c", b"v")
    select = prepare(first, 'SELECT value FROM "F" WHERE key = ?').itemId
    assert run(second, "SELECT key FROM local") == [(b"local",)]
    assert run(first, 'SELECT value FROM "F"') == [(b"v",)]
    assert values_of(second.execute_prepared_cql3_query(select, [b"k"], ONE)) == [(b"v",)]
    with pytest.raises(Invalid, match="nowhere"):
        run(first, "USE nowhere")
    with pytest.raises(Invalid, match="keyspace"):
        run(server.connect19(None), 'SELECT value FROM "F"')


def test_a_prepared_statement_follows_its_table(client):
    run(client, "CREATE TABLE t (k int PRIMARY KEY, v text)")
    insert = prepare(client, "INSERT INTO t (k, v) VALUES (1, ?)").itemId
    select = prepare(client, "SELECT * FROM t").itemId
    run(client, "DROP TABLE t")
    run(client, "CREATE TABLE t (k int PRIMARY KEY, v list<text>, w int)")
    items = b"\0\1" + b"\0\1a"
    with pytest.raises(Invalid, match="prepare it again"):
        client.execute_prepared_cql3_query(insert, [b"text"], ONE)
    insert = prepare(client, "INSERT INTO t (k, v) VALUES (1, ?)").itemId
    client.execute_prepared_cql3_query(insert, [items], ONE)
    result = client.execute_prepared_cql3_query(select, [], ONE)
    assert values_of(result) == [(number(1), items, None)]


def test_the_old_schema_tables_are_answered_here(client, keyspace):
    text = "SELECT columnfamily_name FROM system.schema_columnfamilies WHERE keyspace_name = "
    assert run(client, f"{text}'{keyspace}'") == [(b"F",)]
    select = prepare(client, f"{text}?").itemId
    result = client.execute_prepared_cql3_query(select, [keyspace.encode()], ONE)
    assert values_of(result) == [(b"F",)]
    ((release,),) = run(client, "SELECT release_version FROM system.local")
    assert release.startswith(b"5.")


def test_rights_hold_though_the_cluster_has_one_role(start, keyspace):
    grants = {
        keyspace: "owner",
        f"{keyspace}.F.<ro>": "reader",
        f"{keyspace}.t.<rw>": "writer",
        "Other": "outsider",
    }
    server = start(grants)
    clients = {user: log_in(server.connect19(None), user, "secret") for user in grants.values()}
    name = f'"{keyspace}"'
    family, table = f'{name}."F"', f"{name}.t"
    delete = f"DELETE FROM {family} WHERE key = 0x01"
    insert = f"INSERT INTO {table} (k) VALUES (1)"
    inside = {"owner", "reader", "writer"}
    for text, expected in {
        f"CREATE TABLE IF NOT EXISTS {table} (k int PRIMARY KEY)": {"owner"},
        f"CREATE TABLE {name}.u (k int PRIMARY KEY) WITH ID = '{uuid.uuid4()}'": set(),
        f"SELECT * FROM {family}": {"owner", "reader"},
        delete: {"owner"},
        f"{insert} IF NOT EXISTS": {"owner", "writer"},
        f"BEGIN BATCH {insert}; {delete} APPLY BATCH": {"owner"},
        f"TRUNCATE {table}": {"owner", "writer"},
        f"ALTER KEYSPACE {name} WITH durable_writes = true": {"owner"},
        f"DESCRIBE TABLE {table}": inside,
        f"USE {name}": inside,
        "SELECT key FROM system.local": set(clients),
        "SELECT * FROM system.batches": set(),
        "SELECT * FROM system_schema.tables": set(),
        "SELECT * FROM system_auth.roles": set(),
        "DESCRIBE SCHEMA": set(),
        f"SELECT JSON * FROM {family}": set(),
        "LIST ROLES": set(),
    }.items():
        refusals = {}
        for user, client in clients.items():
            try:
                run(client, text)
            except Invalid as refusal:
                refusals[user] = refusal.why
        assert set(clients) - set(refusals) == expected, (text, refusals)
        assert all(f'"{user}"' in why or "with logins" in why for user, why in refusals.items())

    prepared = prepare(clients["reader"], delete).itemId
    with pytest.raises(Invalid, match="reader"):
        clients["reader"].execute_prepared_cql3_query(prepared, [], ONE)
    clients["owner"].execute_prepared_cql3_query(prepared, [], ONE)
    with pytest.raises(Invalid, match="outsider"):
        prepare(clients["outsider"], delete)
    listed = run(clients["outsider"], "SELECT keyspace_name FROM system.schema_keyspaces")
    assert (keyspace.encode(),) not in listed
    with pytest.raises(Invalid, match="login"):
        run(server.connect19(None), "SELECT key FROM system.local")
