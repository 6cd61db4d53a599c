"""Refusals say why, and what would work."""

import re

import pytest

SMALL_MESSAGES = "<Storage><MaxMessageSizeInMB>1</MaxMessageSizeInMB></Storage>"

USERS = "users (id int, seen int, year int, salary int, tags set<int>, PRIMARY KEY (id, seen))"
DEEP = "deep (k int, a int, b int, c int, PRIMARY KEY (k, a, b, c))"


@pytest.fixture
def db(db):
    db(f"CREATE TABLE {USERS}")
    db(f"CREATE TABLE {DEEP}")
    return db


def check(db, cases):
    for text, cause in cases.items():
        assert cause in db.refusal(text), text


def test_a_scan_is_refused_with_a_key_that_serves_it(db):
    cases = [
        (USERS, "year = 1", "(year, id, seen)", 'finds rows by "year"'),
        (USERS, "year = 1 AND salary > 2", "(year, salary, id, seen)", "every partition"),
        (USERS, "year = 1 AND salary = 2", "((year, salary), id, seen)", "every partition"),
        (USERS, "id = 1 AND salary > 2", "(id, salary, seen)", "every row of a partition"),
        (USERS, "seen = 1", "(seen, id)", '"id" has no = or IN'),
        (DEEP, "k = 1 AND c = 1", "(k, c, a, b)", '"c", but "a" comes before that and has no'),
        (
            DEEP,
            "k = 1 AND a > 1 AND b = 1",
            "(k, b, a, c)",
            '"a" comes before that and has a range',
        ),
    ]
    for number, (table, where, key, reason) in enumerate(cases):
        name, columns = table.split(" ", 1)
        said = db.refusal(f"SELECT * FROM {name} WHERE {where}")
        assert reason in said
        assert f"A table with PRIMARY KEY {key} would serve it" in said
        db(f"CREATE TABLE t{number} {re.sub('PRIMARY KEY .*', f'PRIMARY KEY {key})', columns)}")
        assert db(f"SELECT * FROM t{number} WHERE {where}") == []
    check(
        db,
        {
            "SELECT * FROM users WHERE salary > 1": "PRIMARY KEY (bucket, salary, id, seen)",
            "SELECT * FROM users WHERE tags CONTAINS 1": "An index on the collection",
            "SELECT * FROM deep WHERE k = 1 ORDER BY b": "stored by (a ASC, b ASC, c ASC)",
            "DELETE FROM deep WHERE k = 1 AND b = 1": 'skip the clustering column "a"',
            "UPDATE users SET year = 1 WHERE id = 1": 'no value for "seen"; the table has PRIMARY',
        },
    )


def test_a_syntax_error_says_where_and_what_was_expected(db):
    check(
        db,
        {
            "SELECT *\n  FORM users": 'line 2, column 3: expected FROM, but found "FORM"',
            "SELECT *\r\n\r  FROM": "line 3, column 7: expected a name, but found the end",
            "SELECT * FROM users WHERE é = 1": "line 1, column 27",
            "SELECT * /* é */ users": "line 1, column 18",
            "SELECT * FROM users WHERE id =": "expected a value, but",
            "SELECT * FROM users WHERE id = 'a": "column 32: this string is never closed",
            "SELECT * FROM users /* a": "this comment is never closed",
            "SELECT * FROM users WHERE id = \u2018a\u2019": "typographic quote",
            "SELECT\u00a0* FROM users": "no-break space",
            "CREATE TABLE x (order int PRIMARY KEY)": "reserved",
            "SELECT * FROM users WHERE id = 1 OR id = 2": "CQL has no OR",
            "SELECT * FROM users JOIN deep": "no joins",
            "USE app; USE app": "one statement at a time",
        },
    )
    assert db("\ufeffselect\t*\r\nfrom USERS ;") == []


def test_what_is_not_supported_is_named(db):
    cases = {
        "CREATE MATERIALIZED VIEW v AS SELECT * FROM users": "materialized views",
        "DROP MATERIALIZED VIEW v": "materialized views",
        "CREATE OR REPLACE FUNCTION f (a int)": "functions",
        "DROP FUNCTION f": "functions",
        "CREATE AGGREGATE a (int)": "aggregates",
        "SELECT app.f(id) FROM users": "functions",
        "CREATE TRIGGER t ON users USING 'x'": "triggers",
        "CREATE ROLE r": "roles",
        "ALTER USER u WITH PASSWORD 'x'": "users",
        "GRANT SELECT ON users TO r": "permissions",
        "LIST ROLES": "roles",
        "CREATE CUSTOM INDEX ON users (year) USING 'x'": "custom indexes",
        "CREATE INDEX ON users (year) USING 'sai'": "custom indexes",
        "SELECT JSON * FROM users": "JSON",
        "SELECT JSON id FROM users": "JSON",
        "INSERT INTO users JSON '{}'": "JSON",
        "SELECT toJson(id) FROM users": "JSON",
        "SELECT id FROM users GROUP BY id": "GROUP BY",
        "SELECT * FROM users PER PARTITION LIMIT 1": "PER PARTITION LIMIT",
        "SELECT CAST(id AS text) FROM users": "CAST",
        "SELECT * FROM users WHERE year LIKE 'a%'": "LIKE",
        "ALTER TABLE users ALTER year TYPE blob": "changing the type",
        "ALTER TABLE users DROP COMPACT STORAGE": "DROP COMPACT STORAGE",
        "ALTER TABLE users ADD d duration": "duration",
        "ALTER TABLE users WITH cdc = true": "change data capture",
    }
    for text, name in cases.items():
        assert re.search(f"{name}.* not supported", db.refusal(text)), text


def test_limits_are_stated(db):
    numbers = ", ".join(map(str, range(300)))
    some, many = (", ".join(map(str, range(count))) for count in (30, 999))
    long = "0x" + "00" * 60000
    db("CREATE TABLE blobs (k blob, j int, i int, v blob, PRIMARY KEY ((k, j), i))")
    check(
        db,
        {
            f"SELECT * FROM users {' ' * (16 << 20)}": "the limit is 16 MB",
            f"SELECT * FROM users WHERE id IN ({'1,' * 130000}1)": "at most 250000",
            f"SELECT * FROM users WHERE id = {'(' * 40}1{')' * 40}": "nested 32 deep",
            f"SELECT * FROM users WHERE id = {'[' * 5000}": "nested 32 deep",
            f"SELECT id{'.a' * 5000} FROM users": "nested 32 deep",
            f"ALTER TABLE users ADD x {'frozen<' * 5000}": "nested 32 deep",
            f"SELECT {'a' * 1025} FROM users": "at most 1024 bytes",
            f"SELECT * FROM deep WHERE k = 1 AND a IN ({numbers}) AND b IN ({numbers})": "65535",
            f"UPDATE users SET year = 1 WHERE id IN ({numbers}) AND seen IN ({numbers})": "65535",
            f"SELECT * FROM blobs WHERE k = {long} AND j IN ({many})": "32 MB",
            f"INSERT INTO blobs (k, j, i) VALUES ({long}{'00' * 6000}, 1, 1)": "the limit is 65535",
            f"UPDATE blobs SET v={long} WHERE k=0x AND j IN ({many}) AND i IN ({some})": "256 MB",
        },
    )
    assert db("SELECT * FROM blobs") == []


def test_a_type_in_a_partition_key_cannot_gain_a_field(db):
    db("CREATE TYPE spot (x int)")
    db("CREATE TABLE spots (k frozen<list<spot>> PRIMARY KEY)")
    db("INSERT INTO spots (k) VALUES ([{x: 1}])")
    assert "partition key" in db.refusal("ALTER TYPE spot ADD y int")
    db("ALTER TYPE spot RENAME x TO east")
    assert db("SELECT count(*) FROM spots WHERE k = [{east: 1}]") == [(1,)]


def test_a_batch_is_limited_by_its_combinations_even_where_it_writes_nothing(new_server):
    db = new_server(SMALL_MESSAGES).start().connect_cql().create_keyspace("wide")
    db("CREATE TABLE t (k int, a int, b int, v int, PRIMARY KEY (k, a, b))")
    numbers = ", ".join(map(str, range(250)))
    member = f"UPDATE t SET v = 1 WHERE k IN () AND a IN ({numbers}) AND b IN ({numbers});"
    assert "4 MB" in db.refusal(f"BEGIN BATCH {member * 20} APPLY BATCH")


def test_short_literals_of_a_wide_type_are_limited(db):
    db(f"CREATE TYPE wide ({', '.join(f'f{number} int' for number in range(1000))})")
    db("CREATE TABLE lists (k int PRIMARY KEY, l list<frozen<wide>>)")
    assert "128 MB" in db.refusal(f"UPDATE lists SET l = [{'{f0: 1},' * 20000} {{}}] WHERE k = 1")


def test_aggregates_other_than_count_are_refused_by_name(db):
    names = "min", "max", "sum", "avg"
    check(db, {f"SELECT {name}(year) FROM users": f"{name}() is not supported" for name in names})
