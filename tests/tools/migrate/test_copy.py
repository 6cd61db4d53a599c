"""copy and verify between two servers."""

import json
import os
import time

import pytest

from support import v19
from support.client import KEYSPACE
from support.logins import SIMPLE, log_in, set_users
from support.move import EVERY_KIND, between_servers, contents, fill, numbered, put_rows, run, side
from support.server import FAMILIES, storage_conf
from support.stand_in import Cassandra06, Relay
from support.tls import Certificate


def test_everything_arrives_once_however_often_it_is_copied(source, new_server, folder):
    target = new_server(storage_conf({"Standard": ""}, Partitioner="ByteOrdered")).start()
    fill(source.connect19())
    flags = between_servers(source, target)
    for _ in range(2):
        assert (
            "Copied 1068 columns of 18 rows" in run("copy", *flags, "--change-partitioner").stderr
        )
        assert contents(target) == contents(source)
    assert run("verify", *flags).stdout == ""
    assert [path.name for path in folder.iterdir()] == ["colonnade-copy.state.counters"]


def test_the_classic_api_prints_the_xml_to_add(new_server, folder):
    source, target = new_server().start(), new_server(storage_conf({})).start()
    fill(source.connect19(), counters=False)
    source.connect19().remove(b"\xff\0", v19.path("Standard"), 2, v19.ONE)  # 0.6 has text keys
    with Cassandra06(target.connect()).serving() as old:
        xml = run("copy", *side("from", source), "--to", old, status=1).stdout.splitlines()
    assert xml[0] == f'<Keyspace Name="{KEYSPACE}">'
    target.restart(storage_conf({}, "".join(xml[1:-1])))
    with Cassandra06(target.connect()).serving() as old:
        run("copy", *side("from", source), "--to", old)
        run("verify", *side("from", source), "--to", old)
    assert contents(target) == contents(source)
    assert not list(folder.iterdir())


def test_what_a_target_cannot_take_is_named(source, new_server):
    target = new_server(storage_conf(FAMILIES | {"Standard": 'ValueType="AsciiType"'})).start()
    db = source.connect19()
    put_rows(db, "Standard", {b"k": {b"a": b"fine", b"b": b"\xff", b"c": b"fine"}})
    db.put("Standard", b"k", b"brief", b"v", ttl=1000)
    db.put("Standard", b"\xff", b"c", b"v")
    with Cassandra06(target.connect()).serving() as old:
        said = run("copy", *side("from", source), "--to", old, status=1).stderr
    assert f"left out {KEYSPACE}.Counts: it holds counters" in said
    assert f'left out {KEYSPACE}.Standard["k"]["brief"]: it has a TTL' in said
    assert f'left out {KEYSPACE}.Standard["k"]["b"]: ' in said
    assert 'Standard[0xff]["c"]: its key is not UTF-8' in said
    assert target.connect19().rows("Standard") == {b"k": {b"a": b"fine", b"c": b"fine"}}


def test_a_default_ttl_is_given_to_no_column(source, target):
    theirs = target.connect19()
    theirs.system_add_column_family(v19.family_def("Brief", default_time_to_live=1000))
    source.connect19().system_add_column_family(v19.family_def("Brief"))
    source.connect19().put("Brief", b"k", b"c", b"v")
    flags = between_servers(source, target)
    assert "would get the family's default TTL" in run("copy", *flags, status=1).stderr
    theirs.system_update_column_family(v19.family_def("Brief", default_time_to_live=0))
    run("copy", *flags)
    assert contents(target) == contents(source)


def test_a_name_that_cannot_be_looked_for_stops_nothing(source, new_server):
    config = storage_conf({"Counts": f'CompareWith="LongType" {EVERY_KIND["Counts"]}'})
    target = new_server(config).start()
    put_rows(source.connect19(), "Counts", {b"k": {bytes(8): 1, b"odd": 2, b"z" * 8: 3}})
    flags, named = between_servers(source, target), f'{KEYSPACE}.Counts["k"]["odd"]: '
    copy = ["copy", *flags, "--change-comparator"]
    assert f"left out {named}" in run(*copy, status=1).stderr
    assert target.connect19().row("Counts", b"k") == {bytes(8): 1, b"z" * 8: 3}
    done = run("verify", *flags, status=1)
    assert done.stdout.startswith(named)
    assert "Differences: 1." in done.stderr
    put_rows(source.connect19(), "Counts", {b"l": numbered(300, 1)})
    assert "could not look for" in run(*copy, status=1).stderr


def test_a_counter_in_another_spelling_is_not_doubled(new_server):
    config = storage_conf({"Counts": f'CompareWith="IntegerType" {EVERY_KIND["Counts"]}'})
    source, target = new_server(config).start(), new_server(config).start()
    put_rows(source.connect19(), "Counts", numbered(2, {b"\1": 5, b"\2": 6, b"\3": 7}))
    put_rows(target.connect19(), "Counts", numbered(2, {b"\0\2": 4}))
    for _ in range(2):
        run("copy", *between_servers(source, target), "--overwrite-counters")
        for key in numbered(2):
            assert list(target.connect19().row("Counts", key).values()) == [5, 6, 7]


def test_verify_names_each_kind_of_difference(source, target):
    ours, theirs, flags = source.connect19(), target.connect19(), between_servers(source, target)
    run("copy", *flags)
    put_rows(
        ours, "Standard", {b"k": {b"value": b"1", b"time": b"", b"ttl": b""}, b"l": {b"a": b""}}
    )
    put_rows(theirs, "Standard", {b"k": {b"value": b"2"}, b"m": {b"a": b""}})
    theirs.put("Standard", b"k", b"time", b"", timestamp=2)
    theirs.put("Standard", b"k", b"ttl", b"", ttl=1000)
    theirs.put("Super", b"k", b"c", b"", super_column=b"s")
    ours.bump("Counts", b"k", b"n", 1)
    theirs.bump("Counts", b"k", b"n", 2)
    theirs.system_drop_column_family("Longs")
    lines = run("verify", *flags, status=1).stdout.replace(f"{KEYSPACE}.", "").splitlines()
    assert sorted(lines) == [
        'Counts["k"]["n"]: the counter is 1 on the source and 2 on the target',
        "Longs: only on the source",
        'Standard["k"]["time"]: the timestamp is 1 on the source and 2 on the target',
        'Standard["k"]["ttl"]: it expires only on the target',
        'Standard["k"]["value"]: the value is "1" on the source and "2" on the target',
        'Standard["l"]["a"]: only on the source',
        'Standard["m"]["a"]: only on the target',
        'Super["k"]["s"]["c"]: only on the target',
    ]
    done = run("verify", *flags, "--show", "1", "--exclude", f"{KEYSPACE}.Longs", status=1)
    assert len(done.stdout.splitlines()) == 1
    assert "Differences: 7." in done.stderr


def test_verify_finds_differences_among_many_super_columns(source, target):
    put_rows(source.connect19(), "Super", {b"k": numbered(300, numbered(2))})
    flags = between_servers(source, target)
    run("copy", *flags)
    theirs = target.connect19()
    theirs.put("Super", b"k", b"00001", b"w", super_column=b"00007", timestamp=2)
    theirs.put("Super", b"k", b"more", b"", super_column=b"00150")
    theirs.remove(b"k", v19.path("Super", None, b"00299"), 2, v19.ONE)
    lines = run("verify", *flags, status=1).stdout.replace(f'{KEYSPACE}.Super["k"]', "")
    assert sorted(lines.splitlines()) == [
        '["00007"]["00001"]: the value is "v" on the source and "w" on the target',
        '["00150"]["more"]: only on the target',
        '["00299"]["00000"]: only on the source',
        '["00299"]["00001"]: only on the source',
    ]


def test_verify_minds_counters_and_further_keyspaces(source, target):
    source.connect19().bump("Counts", b"k", b"n", 1)
    with Cassandra06(source.connect()).serving() as old:
        run("copy", "--from", old, *side("to", target))
    target.connect19().system_add_keyspace(v19.keyspace_def("More", v19.family_def("F", "More")))
    flags = between_servers(source, target)
    assert run("verify", *flags, status=1).stdout.splitlines() == [
        f"{KEYSPACE}.Counts: it shows counters on one side only",
        f"{KEYSPACE}.Totals: it shows counters on one side only",
        "More.F: only on the target",
    ]
    run("verify", *flags, "-k", KEYSPACE, "--exclude", "Counts", "--exclude", "Totals")


@pytest.mark.parametrize("through_file", [False, True])
def test_tables_types_and_lives_are_kept(source, target, through_file):
    db = source.connect_cql().create_keyspace("app")
    db("CREATE TYPE point (x int, y int)")
    db(
        "CREATE TABLE t (a int, b text, c int, s text static, v text, p frozen<point>,"
        " m map<text, int>, PRIMARY KEY ((a, b), c)) WITH CLUSTERING ORDER BY (c DESC)"
    )
    db("CREATE INDEX ON t (v)")
    db("CREATE TABLE old (id int, at int, said text, PRIMARY KEY (id, at)) WITH COMPACT STORAGE")
    db("CREATE TABLE pairs (a int, b int, PRIMARY KEY (a, b)) WITH COMPACT STORAGE")
    db("INSERT INTO pairs (a, b) VALUES (1, 2)")
    db(
        "INSERT INTO t (a, b, c, s, v, p, m) VALUES (1, 'b', 2, 's', 'v', {x: 1, y: 2}, {'k': 3})"
        " USING TTL 1000"
    )
    db("INSERT INTO old (id, at, said) VALUES (1, 2, 'x') USING TTL 1000")
    rows = source.connect19()
    for name in b"a", b"b":
        rows.put("Standard", b"k", name, b"v", ttl=1000)
    rows.put("Super", b"k", b"c", b"v", super_column=b"s", ttl=1000)
    time.sleep(2)

    if through_file:
        export = run("export", *side("from", source))
        run("import", *side("to", target), input=export.stdout)
    assert (
        "with a TTL"
        not in (export if through_file else run("copy", *between_servers(source, target))).stderr
    )
    copied = target.connect_cql("app")
    for query in "SELECT * FROM t WHERE v = 'v'", "SELECT * FROM old", "SELECT * FROM pairs":
        assert copied(query) == db(query) != []
    (column,) = (entry.column for entry in contents(target, "app")["old", b"\0\0\0\1"])
    assert 900 < column.ttl < 1000


@pytest.mark.parametrize("is_first_release", [False, True])
def test_no_element_takes_the_expiry_of_a_neighbour(source, target, is_first_release):
    """The two have one timestamp and one TTL, but were written at different times."""
    db = source.connect_cql().create_keyspace("app")
    db("CREATE TABLE t (k int PRIMARY KEY, a text, m map<text, int>)")
    db("UPDATE t USING TIMESTAMP 5 AND TTL 1000 SET a = 'a' WHERE k = 1")
    time.sleep(1)
    second = int(time.time())
    db("UPDATE t USING TIMESTAMP 5 AND TTL 1000 SET m['k'] = 1 WHERE k = 1")
    with Relay(source.connect19()).serving() as old:
        done = run("export", *(["--from", old] if is_first_release else side("from", source)))
    plain, element = (each[3] for each in json.loads(done.stdout.splitlines()[-2])["columns"])
    assert element >= second + 1000
    assert plain <= element
    assert ("For 1 columns with a TTL, the source tells no age" in done.stderr) == is_first_release


def test_a_row_of_the_first_release_expires_whole(source):
    db = source.connect_cql().create_keyspace("app")
    db("CREATE TABLE t (k int PRIMARY KEY, a text, s set<int>)")
    db("INSERT INTO t (k, a, s) VALUES (1, 'a', {1, 2}) USING TTL 1000")
    with Relay(source.connect19()).serving() as old:
        done, whole = run("export", "--from", old), run("export", "--from", old, "--whole-ttl")
    assert len({each[3] for each in json.loads(done.stdout.splitlines()[-2])["columns"]}) == 1
    assert "tells no age" not in done.stderr
    assert "For 3 columns with a TTL, the source tells no age" in whole.stderr


def test_each_side_has_its_own_login_and_tls(new_server, folder):
    certificate = Certificate(folder, "server")
    source = set_users(new_server(storage_conf(Authenticator=SIMPLE)), "ann=one", f"{KEYSPACE}=ann")
    config = storage_conf(Authenticator=SIMPLE, **certificate.settings())
    target = set_users(new_server(config), "bob=two", f"{KEYSPACE}=bob")
    log_in(source.start().connect19(), "ann", "one").put("Standard", b"k", b"c", b"v")
    flags = between_servers(source, target.start())
    flags += ["--from-user", "ann", "--to-user", "bob", "--to-tls-ca", certificate.path]
    passwords = {"COLONNADE_FROM_PASSWORD": "one", "COLONNADE_TO_PASSWORD": "two"}
    assert "Copied 1 columns" in run("copy", *flags, env=os.environ | passwords).stderr
    run("verify", *flags, env=os.environ | passwords)
    said = run("copy", *flags, env=os.environ | {"COLONNADE_PASSWORD": "one"}, status=1).stderr
    assert "refused login" in said


def test_mistakes_are_named(source):
    wrong_api = run("export", *side("from", source), "--from-api", "classic", status=1)
    assert 'speaks version "19.' in wrong_api.stderr
    assert 'no keyspace "No"' in run("export", *side("from", source), "-k", "No", status=1).stderr
    assert "--to HOST:PORT is needed" in run("copy", *side("from", source), status=2).stderr
    assert "write HOST:PORT" in run("export", "--from", "127.0.0.1", status=2).stderr
    cql_port = run("export", "--from", f"127.0.0.1:{source.cql_port}", status=1)
    assert "does not answer in Thrift; check the port" in cql_port.stderr
    no_keyspace = run("export", *side("from", source), "--exclude", "Standard", status=2)
    assert "write KEYSPACE.FAMILY" in no_keyspace.stderr
