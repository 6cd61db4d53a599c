"""Logins, and every kind of statement against every kind of user."""

import pytest

from support import native
from support.logins import SIMPLE, set_users
from support.native import BAD_CREDENTIALS, UNAUTHORIZED, Connection, batch, login, query
from support.server import storage_conf

CONFIG = storage_conf(Authenticator=SIMPLE)
USERS = ["owner", "outsider", "reader", "writer", "shaper", "admin"]
PASSWORDS = "\n".join(f"{name}={name}-secret" for name in USERS)
GRANTS = """
app=owner
made=owner
Library=outsider
app.t.<ro>=reader
app.t.<rw>=writer
app.<rw>=shaper
<modify-keyspaces>=admin
"""

SEE = set(USERS) - {"outsider"}
READ = {"owner", "reader", "writer"}
WRITE = {"owner", "writer"}
SHAPE = {"owner", "shaper", "admin"}
OWN = {"owner", "admin"}

INSERT = "INSERT INTO app.t (k, v) VALUES (1, 1)"
SELECT = "SELECT v FROM app.t"
OTHER = "INSERT INTO app.hidden (k) VALUES (1)"

# Who may run each. What follows a statement takes it back.
STATEMENTS = [
    (SEE, "USE app"),
    (SEE, "DESCRIBE KEYSPACE app"),
    (SEE, "DESCRIBE TABLE app.t"),
    (SEE, "DESCRIBE TYPE app.u"),
    (READ, SELECT),
    (READ, "SELECT count(*) FROM app.t WHERE k = 1"),
    ({"owner"}, "SELECT * FROM app.hidden"),
    (WRITE, INSERT),
    (WRITE, INSERT + " IF NOT EXISTS"),
    (WRITE, "UPDATE app.t SET v = 2 WHERE k = 1 IF v = 9"),
    (WRITE, "UPDATE app.t SET v = 2 WHERE k = 1"),
    (WRITE, "DELETE FROM app.t WHERE k = 1"),
    (WRITE, f"BEGIN BATCH {INSERT} APPLY BATCH"),
    ({"owner"}, f"BEGIN BATCH {INSERT} {OTHER} APPLY BATCH"),
    (WRITE, "TRUNCATE app.t"),
    (SHAPE, "CREATE TABLE app.n (k int PRIMARY KEY)", "DROP TABLE app.n"),
    (SHAPE, "DROP TABLE IF EXISTS app.n"),
    (SHAPE, "ALTER TABLE app.t ADD w int", "ALTER TABLE app.t DROP w"),
    (SHAPE, "ALTER TABLE app.t DROP spare", "ALTER TABLE app.t ADD spare int"),
    (SHAPE, "ALTER TABLE app.t RENAME k TO j", "ALTER TABLE app.t RENAME j TO k"),
    (SHAPE, "ALTER TABLE app.t WITH comment = 'a'"),
    (SHAPE, "CREATE INDEX i ON app.t (v)", "DROP INDEX app.i"),
    (SHAPE, "DROP INDEX IF EXISTS app.i"),
    (SHAPE, "CREATE TYPE IF NOT EXISTS app.u (a int)"),
    (SHAPE, "ALTER TYPE app.u RENAME a TO b", "ALTER TYPE app.u RENAME b TO a"),
    (SHAPE, "DROP TYPE IF EXISTS app.absent"),
    (OWN, f"CREATE KEYSPACE made WITH {native.ONE_COPY}", "DROP KEYSPACE made"),
    (OWN, "ALTER KEYSPACE app WITH durable_writes = true"),
    (OWN, "DROP KEYSPACE IF EXISTS made"),
    (set(USERS), "USE system"),
    (set(USERS), "SELECT * FROM system.local"),
    (set(USERS), "SELECT * FROM system_schema.tables"),
    (set(), "INSERT INTO system.local (key) VALUES ('a')"),
    (set(), "TRUNCATE system.peers"),
    (set(), "DROP TABLE system_schema.tables"),
    (set(), "CREATE TABLE system.n (k int PRIMARY KEY)"),
    (set(), "DROP KEYSPACE system_schema"),
]


def connect(server, name):
    return native.connect(server, user=(name, f"{name}-secret"))


@pytest.fixture
def server(new_server):
    server = set_users(new_server(CONFIG), PASSWORDS, GRANTS).start()
    owner = connect(server, "owner").create_keyspace("app")
    owner("CREATE TYPE u (a int)")
    owner("CREATE TABLE t (k int PRIMARY KEY, v int, spare int)")
    owner("CREATE TABLE hidden (k int PRIMARY KEY, v int)")
    owner("CREATE INDEX ON hidden (v)")
    return server


def test_login(server):
    select = connect(server, "owner").prepare(SELECT)
    for version in 3, 4:
        wire = Connection(server, version)
        challenge = wire.ask(native.startup(CQL_VERSION="3.0.0"))
        assert challenge.authenticator == "org.apache.cassandra.auth.PasswordAuthenticator"
        for early in (
            query("SELECT * FROM system.local"),
            query(select),
            native.prepare(SELECT),
            batch([INSERT]),
            native.register("SCHEMA_CHANGE"),
        ):
            assert wire.ask(early).code == UNAUTHORIZED
        wire.send(login("reader", "reader-secret"), query(select), login("owner", "owner-secret"))
        welcome, result, again = wire.receive_all(3)
        assert (welcome.opcode, result.rows) == (native.AUTH_SUCCESS, [])
        assert again.code == native.PROTOCOL_ERROR
        assert wire.ask(query(INSERT)).code == UNAUTHORIZED


def test_wrong_logins_are_all_told_the_same(server):
    tokens = ["\0owner\0wrong", "\0nobody\0owner-secret", "\0owner\0owner-secret\0", "owner", None]
    wires = [native.connect(server) for _ in tokens]
    for wire, token in zip(wires, tokens, strict=True):
        wire.send((native.AUTH_RESPONSE, native.value(token)), query(SELECT))
    answers = [wire.receive_all(2) for wire in wires]
    assert {(first.code, second.code) for first, second in answers} == {
        (BAD_CREDENTIALS, UNAUTHORIZED)
    }
    assert len({first.message for first, _ in answers}) == 1
    assert "secret" not in "\n".join(server.process.log())
    assert wires[0].ask(login("owner", "owner-secret")).opcode == native.AUTH_SUCCESS


def test_naming_another_user_to_act_as_gives_no_rights(server):
    wire = native.connect(server)
    wire.ask((native.AUTH_RESPONSE, native.value("owner\0reader\0reader-secret")))
    assert wire.ask(query(INSERT)).code == UNAUTHORIZED


@pytest.mark.parametrize("is_prepared", [False, True], ids=["text", "prepared by the owner"])
def test_statements(server, is_prepared):
    wires = {name: connect(server, name) for name in USERS}
    owner = connect(server, "owner")
    for allowed, text, *undo in STATEMENTS:
        prepared = owner.ask(native.prepare(text))
        statement = prepared if is_prepared and prepared.id else text
        for name, wire in wires.items():
            code = wire.ask(query(statement)).code
            assert code == (None if name in allowed else UNAUTHORIZED), (name, text)
            if undo and not code:
                owner(*undo)


def test_batch_needs_the_rights_of_all_its_members(server):
    owner, writer = connect(server, "owner"), connect(server, "writer")
    for other in OTHER, owner.prepare(OTHER):
        assert writer.ask(batch([INSERT], [other])).code == UNAUTHORIZED
    assert owner(SELECT) == owner("SELECT * FROM app.hidden") == []


def test_outsider_learns_nothing_of_a_keyspace(server):
    owner, outsider, listener = (connect(server, it) for it in ("owner", "outsider", "outsider"))
    listener.insist(native.register("SCHEMA_CHANGE"))
    for text in SELECT, "SELECT no FROM app.t", "SELECT * FROM app.no", "SELECT * FROM no.t":
        for request in query(text), native.prepare(text):
            assert outsider.ask(request).code == UNAUTHORIZED
    insert = owner.prepare("INSERT INTO app.t (k, spare) VALUES (1, ?)")
    for request in query(insert), query(insert, b"\1"), batch([insert, b"\1"]):
        assert outsider.ask(request).code == UNAUTHORIZED

    tables = ["keyspaces", "tables", "columns", "indexes", "types"]
    tables = [f"system_schema.{it}" for it in tables]
    tables += [f"system.schema_{it}" for it in ("keyspaces", "columnfamilies", "columns")]
    for table in tables:
        text = f"SELECT keyspace_name FROM {table}"
        for statement in owner.prepare(text), f"{text} WHERE keyspace_name = 'app'":
            assert ("app",) in owner(statement)
            assert ("app",) not in outsider(statement)
    for what in "KEYSPACES", "TABLES", "TYPES", "SCHEMA", "FULL SCHEMA":
        assert "app" in [row[0] for row in owner(f"DESCRIBE {what}")]
        assert "app" not in [row[0] for row in outsider(f"DESCRIBE {what}")]

    owner("DROP KEYSPACE app")
    outsider('CREATE TABLE "Library".own (k int PRIMARY KEY)')
    listener.send((native.OPTIONS, b""))
    assert [listener.receive().change for _ in range(2)] == ["CREATED TABLE Library own", None]


def test_reload_reaches_open_connections(server):
    owner, writer, reader, shaper = (
        connect(server, it) for it in ("owner", "writer", "reader", "shaper")
    )
    insert, select = writer.prepare(INSERT), reader.prepare(SELECT)
    writer(insert)
    passwords = "owner=new\nwriter=writer-secret\nshaper=shaper-secret"
    set_users(server, passwords, "app=owner,shaper\napp.t.<ro>=writer")
    assert server.reload(CONFIG)[0]
    assert writer.ask(query(insert)).code == UNAUTHORIZED
    assert writer(select) == shaper(select) == [(1,)]
    for logged_out in owner, reader:
        assert logged_out.ask(query(select)).code == UNAUTHORIZED
        assert logged_out.at_end()
    assert native.connect(server, user=("owner", "new"))(select) == [(1,)]
