"""cqlsh, unchanged and with its default settings."""

import re
from pathlib import Path

import pytest

from support.client import KEYSPACE
from support.drivers import Cqlsh
from support.server import storage_conf

ROWS = Path(__file__).with_name("rows.cql")


@pytest.fixture
def cqlsh(venv, tmp_path):
    return Cqlsh(venv, tmp_path)


def cells(output):
    """The lines of the tables in the output, headings included."""
    return [[cell.strip() for cell in line.split("|")] for line in re.findall(r".* \| .*", output)]


def created(output):
    return re.findall(r'^CREATE (\w+) ((?:"[^"]+"|\S)+)', output, re.MULTILINE)


def test_banner_and_pages_at_a_terminal(cqlsh, shop):
    db = shop.connect_cql("shop")
    for n in range(7):
        db("INSERT INTO numbers (k, n) VALUES (1, ?)", n)
    script = "PAGING 3\nSELECT k, n FROM shop.numbers;\n\n\nEXIT"
    output = cqlsh(shop, script, "--tty", "--no-color")
    assert f"Connected to Colonnade at 127.0.0.1:{shop.cql_port}\n" in output
    assert re.search(
        r"\[cqlsh 6\S+ \| Cassandra \S+ \| CQL spec 3\S+ \| Native protocol v4]", output
    )
    pages = [re.findall(r"1 \| (\d)", page) for page in output.split("---MORE---")]
    assert pages == [["0", "1", "2"], ["3", "4", "5"], ["6"]]
    assert "(7 rows)" in output


def test_describe_lists(cqlsh, shop):
    tables = "bare customers hits narrow numbers orders scalars wide wider"
    wanted = {
        "DESCRIBE CLUSTER": "Cluster: Colonnade Partitioner: RandomPartitioner "
        "Snitch: SimpleSnitch",
        "DESCRIBE KEYSPACES": "BloggyAppy Examples Odd shop system system_schema "
        "system_virtual_schema",
        "DESCRIBE TABLES": tables,
        "DESCRIBE COLUMNFAMILIES": tables,
        "DESCRIBE TYPES": "address point",
        "DESCRIBE FUNCTIONS": "",
        "DESCRIBE AGGREGATES": "",
    }
    for command, output in cqlsh.each(shop, wanted, "-k", "shop").items():
        assert sorted(output.split()) == sorted(wanted[command].split()), command
    assert re.search(r"Keyspace Odd\n-+\nNames\n", cqlsh(shop, "DESCRIBE TABLES"))


def test_describe_one_thing(cqlsh, shop):
    keyspace, user_type = ("KEYSPACE", '"Odd"'), ("TYPE", '"Odd"."Two Words"')
    table, index = ("TABLE", '"Odd"."Names"'), ("INDEX", '"BySize"')
    wanted = {
        "DESCRIBE KEYSPACE": [keyspace, user_type, table, index],
        'DESCRIBE KEYSPACE "Odd"': [keyspace, user_type, table, index],
        'DESC "Odd"': [keyspace, user_type, table, index],
        "DESCRIBE ONLY KEYSPACE": [keyspace],
        'DESCRIBE TYPE "Two Words"': [user_type],
        'DESCRIBE TABLE "Names"': [table, index],
        'DESCRIBE COLUMNFAMILY "Names" WITH INTERNALS': [table, index],
        'DESCRIBE "Names"': [table, index],
        'DESCRIBE INDEX "BySize"': [index],
        'DESCRIBE "Odd"."BySize"': [index],
        "desc SHOP.HITS": [("TABLE", "shop.hits")],
    }
    outputs = cqlsh.each(shop, [*wanted, "DESCRIBE SCHEMA", "DESCRIBE FULL SCHEMA"], "-k", "Odd")
    assert {command: created(outputs[command]) for command in wanted} == wanted
    schema, full = (set(created(outputs[f"DESCRIBE {it}"])) for it in ("SCHEMA", "FULL SCHEMA"))
    assert {keyspace, user_type, table, index} < schema < full
    assert ("TABLE", "system.local") in full - schema


def test_described_schema_can_be_replayed(cqlsh, shop, new_server):
    changes = """USE shop;
        CREATE TYPE zone (name text);
        ALTER TYPE address ADD zone frozen<zone>;
        ALTER TABLE numbers DROP v;
        ALTER TABLE wide RENAME c TO position;"""
    described = cqlsh(shop, f"{changes} DESCRIBE SCHEMA;")
    empty = new_server("<Storage/>").start()
    replayed = cqlsh(empty, f"{described} DESCRIBE SCHEMA;")
    # CQL cannot make a super column family, as the comment above one says.
    assert replayed == re.sub(r"^-- A super column family.*\n", "", described, flags=re.MULTILINE)
    for view in "keyspaces", "types", "columns", "indexes":
        first, second = (
            server.connect_cql()(f"SELECT * FROM system_schema.{view}") for server in (shop, empty)
        )
        assert first == second


def test_copy_keeps_every_type(cqlsh, shop):
    tables = dict.fromkeys(re.findall(r"^(?:INSERT INTO|UPDATE) (\S+)", ROWS.read_text(), re.M))
    selects = "".join(f"SELECT * FROM {table};\n" for table in tables)
    before = cqlsh(shop, f"SOURCE '{ROWS}';\n{selects}")
    assert "-18446744073709551617 | 2013-11-20 08:00:00.010000+0000 | -12.50 |" in before
    assert "{street: 'Church Street', spot: {x: 53.5, y: -2}, phones: {'1', '2'}}" in before
    assert "(0 rows)" not in before
    files = [f"'{number}.csv' WITH HEADER = true" for number in range(len(tables))]
    pairs = list(zip(tables, files, strict=True))
    cqlsh(shop, "".join(f"COPY {table} TO {file}; TRUNCATE {table};\n" for table, file in pairs))
    assert cqlsh(shop, selects).count("(0 rows)") == len(tables)
    cqlsh(shop, "".join(f"COPY {table} FROM {file};\n" for table, file in pairs))
    assert cqlsh(shop, selects) == before


@pytest.mark.parametrize("partitioner", ["Murmur3", "Random", "ByteOrdered", "OrderPreserving"])
def test_copy_many_rows(cqlsh, new_server, partitioner):
    server = new_server(storage_conf(Partitioner=f"{partitioner}Partitioner")).start()
    lines = [f"key {n % 700},{n},value {n}" for n in range(5000)]
    (cqlsh.home / "in.csv").write_text("\n".join(lines))
    script = """CREATE TABLE t (k text, n int, v text, PRIMARY KEY (k, n));
        COPY t FROM 'in.csv';
        COPY t TO 'out.csv';"""
    cqlsh(server, script, "-k", KEYSPACE)
    assert sorted((cqlsh.home / "out.csv").read_text().splitlines()) == sorted(lines)


def test_thrift_families_are_tables(cqlsh, shop):
    thrift = shop.connect19("Examples")
    thrift.put("AddressBook", b"\1", b"town", b"\2", super_column=b"Hugo")
    thrift.put("Users", b"mary", b"born", (1797).to_bytes(8, "big"))
    script = """SELECT * FROM "AddressBook";
        SELECT * FROM "Users" WHERE born = 1797;
        INSERT INTO "AddressBook" (key, column1, column2, value) VALUES (0x01, 'Eco', 'town', 0x03);
        UPDATE "Users" SET born = 7 WHERE key = 'bede';"""
    assert cells(cqlsh(shop, script, "-k", "Examples")) == [
        ["key", "column1", "column2", "value"],
        ["0x01", "Hugo", "town", "0x02"],
        ["key", "born"],
        ["mary", "1797"],
    ]
    assert thrift.row("AddressBook", b"\1") == {b"Eco": {b"town": b"\3"}, b"Hugo": {b"town": b"\2"}}
    assert thrift.find("Users", b"born", (7).to_bytes(8, "big")) == [b"bede"]


def test_refusals_are_shown(cqlsh, shop):
    script = "SELEC 1;\nSELECT * FROM shop.numbers WHERE v = 'a';\nDESCRIBE TABLE shop.nothing;"
    status, _, errors = cqlsh.run(shop, script)
    syntax, scan, missing = errors.splitlines()
    assert status == 2
    assert "SyntaxException: line 1, column 1: expected" in syntax
    assert "PRIMARY KEY (v, k, n)" in scan
    assert '"nothing"' in missing


def test_login_over_tls(cqlsh, guarded, certificate):
    def run(script, user, password):
        flags = "--ssl", "-u", user, "-p", password, "--insecure-password-without-warning"
        return cqlsh.run(guarded, script, *flags, SSL_CERTFILE=str(certificate.path))

    table = f'"{KEYSPACE}"."Longs"'
    (cqlsh.home / "in.csv").write_text("0x01,2,0x03\n")
    status, output, errors = run(
        f"COPY {table} FROM 'in.csv'; SELECT * FROM {table};", "app", "secret"
    )
    assert (status, cells(output)[1:]) == (0, [["0x01", "2", "0x03"]]), errors
    assert "Unauthorized" in run(f"SELECT * FROM {table};", "guest", "welcome")[2]
    assert "Unauthorized" in run(f"LOGIN guest 'welcome'; TRUNCATE {table};", "app", "secret")[2]
    assert "Bad credentials" in run("", "app", "wrong")[2]
