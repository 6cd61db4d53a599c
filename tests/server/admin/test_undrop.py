"""Undoing drops and truncates, and the log of schema changes."""

import re

import pytest

from support import v19
from support.client import KEYSPACE
from support.command import run
from support.disk import Disk, eventually
from support.logins import SIMPLE, log_in, set_users
from support.server import storage_conf

ROW = {b"color": b"red", b"large": b"x" * 10_000}


def undrop(server, *arguments, status=0):
    return run("undrop", "--data-dir", server.data_dir, *arguments, status=status)


def kept(server):
    """Returns the name and the cause of each drop."""
    return re.findall(r"^\d+ +(\S+) .*?(dropped|truncated|replaced)", undrop(server), re.M)


def create(client, name="Things", row=ROW):
    columns = [v19.indexed(b"color")]
    client.system_add_column_family(v19.family_def(name, column_metadata=columns))
    for column, value in row.items():
        client.put(name, b"k", column, value)


def assert_whole(client, name="Things"):
    assert client.rows(name) == {b"k": ROW}
    assert client.find(name, b"color", b"red") == [b"k"]


@pytest.mark.parametrize("event", ["nothing", "kill", "compaction", "stop"])
def test_a_dropped_family_comes_back(server, client19, event):
    create(client19)
    client19.system_drop_column_family("Things")
    if event == "kill":
        server.kill()
        server.start()
    elif event == "compaction":
        run("compact", "--data-dir", server.data_dir)
    elif event == "stop":
        server.stop()
        run("compact", "--data-dir", server.data_dir)
    assert re.search(rf"{KEYSPACE}\.Things +1 +10 kB +dropped +20\S+Z ", undrop(server))
    assert "brought back" in undrop(server, f"{KEYSPACE}.Things")
    assert undrop(server) == "nothing is kept\n"
    if event == "stop":
        server.start()
    assert_whole(server.connect19())
    assert "nothing is wrong" in run("scrub", "--data-dir", server.data_dir)


def test_a_truncated_family_of_the_file_is_refilled_in_place(server, client19):
    client19.put("Standard", b"k", b"c", b"v")
    client19.truncate("Standard")
    client19.truncate("Standard")
    assert kept(server) == [(f"{KEYSPACE}.Standard", "truncated")]
    undrop(server, f"{KEYSPACE}.Standard")
    assert client19.rows("Standard") == {b"k": {b"c": b"v"}}
    with pytest.raises(v19.Invalid, match=r"storage-conf\.xml defines it"):
        client19.system_drop_column_family("Standard")
    assert server.restart().connect19().rows("Standard") == {b"k": {b"c": b"v"}}


@pytest.mark.parametrize("change", ["write", "delete", "redefine"])
def test_a_name_in_use_is_left_alone(server, client19, change):
    create(client19)
    client19.truncate("Things")
    if change == "write":
        client19.put("Things", b"new", b"c", b"v")
    elif change == "delete":
        client19.remove(b"k", v19.path("Things"), 2, v19.ONE)
    else:
        client19.system_update_column_family(v19.family_def("Things", comment="other"))
    before = client19.rows("Things")
    assert "in use" in undrop(server, f"{KEYSPACE}.Things", "--as", "Things", status=1)
    assert '"Things_undropped", because' in undrop(server, f"{KEYSPACE}.Things")
    assert_whole(client19, "Things_undropped")
    assert client19.rows("Things") == before


def test_replacing_can_be_undone_too(server, client19):
    create(client19)
    client19.system_drop_column_family("Things")
    create(client19, row={b"color": b"blue"})
    undrop(server, f"{KEYSPACE}.Things", "--replace")
    assert_whole(client19)
    assert kept(server) == [(f"{KEYSPACE}.Things", "replaced")]
    undrop(server, f"{KEYSPACE}.Things", "--as", "Elsewhere.Blue")
    assert server.connect19("Elsewhere").find("Blue", b"color", b"blue") == [b"k"]


def test_an_empty_family_of_another_definition_is_kept_when_replaced(server, client19):
    create(client19)
    client19.system_drop_column_family("Things")
    client19.system_add_column_family(v19.family_def("Things", comment="other"))
    for _ in range(2):
        undrop(server, f"{KEYSPACE}.Things", "--replace")
    assert client19.families()["Things"].comment == "other"


def test_a_number_comes_before_a_keyspace_of_that_name(server, client19):
    client19.put("Standard", b"k", b"c", b"v")
    client19.truncate("Standard")
    number = re.search(r"^\d+", undrop(server), re.M)[0]
    client19.system_add_keyspace(v19.keyspace_def(number))
    client19.system_drop_keyspace(number)
    assert "truncated family" in undrop(server, number)
    assert "dropped keyspace" in undrop(server, number)


def test_a_name_means_the_latest_and_a_number_any(server, client19):
    for value in b"first", b"second", b"third":
        client19.put("Standard", b"k", b"c", value)
        client19.truncate("Standard")
    first = re.search(r"^\d+", undrop(server), re.M)[0]
    undrop(server, f"{KEYSPACE}.Standard")
    undrop(server, first)
    undrop(server, f"{KEYSPACE}.Standard")
    names = "Standard", "Standard_undropped", "Standard_undropped2"
    assert [client19.row(name, b"k")[b"c"] for name in names] == [b"third", b"first", b"second"]


def fill_keyspace(db):
    db("CREATE TYPE point (x int, y int)")
    db("CREATE TYPE line (ends frozen<list<frozen<point>>>)")
    db("CREATE TYPE unused (a int)")
    db("CREATE TABLE shapes (id frozen<point> PRIMARY KEY, edge frozen<line>, tag text)")
    db("CREATE INDEX ON shapes (tag)")
    db("CREATE TABLE hits (id int PRIMARY KEY, n counter)")
    db("INSERT INTO shapes (id, edge, tag) VALUES ({x: 1, y: 2}, {ends: [{x: 3, y: 4}]}, 'a')")
    db("UPDATE hits SET n = n + 5 WHERE id = 1")


@pytest.mark.parametrize("name", ["app", "app_undropped"])
def test_a_keyspace_comes_back_with_its_types(server, db, name):
    fill_keyspace(db)
    db("DROP KEYSPACE app")
    if name != "app":
        fill_keyspace(db.create_keyspace("app"))
    assert kept(server) == [("app", "dropped")]
    assert f'as "{name}"' in undrop(server, "app")
    db = server.restart().connect_cql(name)
    assert db("SELECT id, edge FROM shapes WHERE tag = 'a'") == [((1, 2), ([(3, 4)],))]
    assert db("SELECT n FROM hits") == [(5,)]
    db("DROP TYPE unused")
    assert "still used" in db.refusal("DROP TYPE line")


def test_one_family_of_a_keyspace_and_then_the_rest(server, db):
    fill_keyspace(db)
    db("DROP KEYSPACE app")
    undrop(server, "app.hits")
    db("UPDATE app.hits SET n = n + 1 WHERE id = 1")
    assert 'as "app"\n' in undrop(server, "app")
    assert db("SELECT n FROM app.hits") + db("SELECT tag FROM app.shapes") == [(6,), ("a",)]


def test_a_type_that_has_changed_since(server, db):
    db("CREATE TYPE point (x int)")
    for table in "a", "b":
        db(f"CREATE TABLE {table} (id int PRIMARY KEY, at frozen<point>)")
        db(f"INSERT INTO {table} (id, at) VALUES (1, {{x: 7}})")
        db(f"DROP TABLE {table}")
    db("ALTER TYPE point ADD y int")
    undrop(server, "app.a")
    assert db("SELECT at FROM a") == [((7, None),)]
    db("DROP TABLE a")
    db("DROP TYPE point")
    for fields in "x text", "y int, x int":
        db(f"CREATE TYPE point ({fields})")
        assert "would misread" in undrop(server, "app.b", status=1)
        db("DROP TYPE point")
    undrop(server, "app.b", "--as", "other.b")
    assert db("SELECT at FROM other.b") == [((7,),)]


def test_another_partitioner_is_refused(server, client19):
    client19.put("Standard", b"k", b"c", b"v")
    client19.truncate("Standard")
    server.restart(storage_conf(Partitioner="Murmur3Partitioner"))
    assert "RandomPartitioner" in undrop(server, f"{KEYSPACE}.Standard", status=1)
    server.restart(storage_conf())
    undrop(server, f"{KEYSPACE}.Standard")
    assert server.connect19().row("Standard", b"k") == {b"c": b"v"}


def test_mistakes_change_nothing(server, client19):
    create(client19)
    client19.system_drop_column_family("Things")
    name = f"{KEYSPACE}.Things"
    for other in "Things", KEYSPACE, name.lower(), "999", "":
        assert "nothing is kept under the name" in undrop(server, other, status=1)
    for new in "a b", "", ".", "a.", ".a", "a.b.c":
        assert "cannot name" in undrop(server, name, "--as", new, status=1)
    assert "server's own" in undrop(server, name, "--as", "system.a", status=1)
    assert "name what was dropped" in undrop(server, "--discard", status=2)
    assert "cannot go with" in undrop(server, name, "--discard", "--replace", status=2)
    assert kept(server) == [(name, "dropped")]


def fill_and_drop(client, name, rng):
    client.system_add_column_family(v19.family_def(name))
    for row in range(30):
        columns = [v19.write(b"%d" % number, rng.randbytes(1000)) for number in range(100)]
        client.batch_mutate({b"%d" % row: {name: columns}}, v19.ONE)
    client.system_drop_column_family(name)


def table_bytes(server):
    while True:
        try:
            return sum(path.stat().st_size for path in server.data_dir.rglob("*.sst"))
        except FileNotFoundError:
            continue


def test_discarding_frees_the_room(server, client19, rng):
    fill_and_drop(client19, "Old", rng)
    run("compact", "--data-dir", server.data_dir)
    assert table_bytes(server) > 3_000_000
    assert "discarded" in undrop(server, f"{KEYSPACE}.Old", "--discard")
    run("compact", "--data-dir", server.data_dir)
    eventually(lambda: table_bytes(server) < 100_000)
    assert not kept(server)


@pytest.mark.parametrize("seconds", [0, 1])
def test_a_drop_is_kept_only_for_its_time(new_server, seconds):
    server = new_server(storage_conf(KeepDroppedInSeconds=seconds)).start()
    client = server.connect19()
    create(client)
    client.system_drop_column_family("Things")
    if seconds:
        server.process.wait_for(r'the dropped family "\w+"\."Things" is no longer kept')
    assert not kept(server)


def test_a_short_disk_takes_the_oldest_first(new_server, rng):
    disk = Disk(new_server())
    server = disk.start()
    for name in "Older", "Newer":
        fill_and_drop(server.connect19(), name, rng)
    run("compact", "--data-dir", server.data_dir)
    disk.nearly_fill()
    eventually(lambda: table_bytes(server) < 500_000)
    pattern = r'short of room, so the dropped family "\w+"\."(\w+)" is no longer kept'
    assert re.findall(pattern, server.warnings()) == ["Older", "Newer"]


def test_every_change_is_logged_with_its_author(new_server):
    server = new_server(storage_conf(Authenticator=SIMPLE))
    set_users(server, "ann=secret\n", f"{KEYSPACE}=ann\napp=ann\n").start()
    since = len(server.process.log())
    client = log_in(server.connect19(None), "ann", "secret")
    client.set_keyspace(KEYSPACE)
    client.system_add_keyspace(v19.keyspace_def("app"))
    for statement in [
        "CREATE TYPE app.t (a int)",
        "ALTER TYPE app.t ADD b int",
        "DROP TYPE app.t",
        "CREATE TABLE app.f (k int PRIMARY KEY, v int)",
        "CREATE TABLE IF NOT EXISTS app.f (k int PRIMARY KEY)",
        "CREATE INDEX i ON app.f (v)",
        "DROP INDEX app.i",
        "ALTER TABLE app.f DROP v",
        "ALTER TABLE app.f WITH comment = 'x'",
        "ALTER KEYSPACE app WITH durable_writes = false",
        "DROP KEYSPACE app",
    ]:
        client.execute_cql3_query(statement.encode(), v19.ttypes.Compression.NONE, v19.ONE)
    client.truncate("Standard")
    with pytest.raises(v19.Invalid):
        client.system_drop_column_family("Standard")
    log = "\n".join(server.process.log()[since:])
    assert re.findall(r'schema: user "ann" at 127\.0\.0\.1 (.*)', log) == [
        'created the keyspace "app"',
        'created the type "app"."t"',
        'changed the type "app"."t"',
        'dropped the type "app"."t"',
        'created the family "app"."f"',
        'added the index on "v" of the family "app"."f"',
        'dropped the index on "v" of the family "app"."f"',
        'dropped the column "v" of the family "app"."f"',
        'changed the family "app"."f"',
        'changed the keyspace "app"',
        'dropped the family "app"."f"',
        'dropped the keyspace "app"',
        f'truncated the family "{KEYSPACE}"."Standard"',
    ]


def test_the_files_changes_are_logged(server):
    _, said = server.reload(
        storage_conf({"Standard": "", "Longs": 'CompareWith="LongType"', "New": ""})
    )
    assert re.findall(r'schema: \S+storage-conf\.xml (.*) the family "\w+"\."(\w+)"', said) == [
        ("stopped serving", "Super"),
        ("created", "New"),
    ]
    assert not [line for line in server.restart().process.log() if "schema:" in line]
