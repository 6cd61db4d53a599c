"""The shell over the 19.x API: validators, composites, TTLs, counters, range deletes, filters."""

import json
import struct
import time
from decimal import Decimal
from types import SimpleNamespace

import pytest

from support import PATIENCE, v19
from support.client import KEYSPACE, ONE, write
from support.shell import Shell
from support.stand_in import Relay, stand_in

USERS = """create column family Users with comparator = UTF8Type and key_validation_class = LongType
    and default_validation_class = UTF8Type and column_metadata = [
        {column_name: born, validation_class: Int32Type},
        {column_name: state, validation_class: AsciiType, index_type: KEYS}];
"""


def test_it_takes_the_version_that_cassandra_3_states(server):
    handler = Relay(server.connect19())
    handler.describe_version = lambda: "20.1.0"
    with stand_in(v19.Cassandra, handler) as address:
        shell = Shell(SimpleNamespace(port19=address.partition(":")[2]), api="19.x")
        assert shell.values("set Text[k][c] = v; get Text[k]") == {"c": "v"}


def test_it_reads_what_the_classic_api_reads(shell, shell19, client):
    columns = [write(b"%04d" % n, b"v") for n in range(1200)]
    client.batch_mutate(KEYSPACE, {f"k{n}": {"Text": columns[: n + 1]} for n in range(120)}, ONE)
    client.batch_mutate(KEYSPACE, {"wide": {"Text": columns}}, ONE)
    shell19.text("set Super[0x00ff] = {a: {x: 1, y: 2}, b: {z: 3}}; set Super[0x00ff][c][w] = 4")
    shell19.text("del Super[0x00ff][a][x]; del Super[0x00ff][b]; del Text[k7]")
    assert shell.names("get Super[0x00ff]") == ["a", "c"]
    reads = """list Text; get Text[wide][0100:1150] reversed; get Text[wide][0007, 0003]
        count Text; count Text[wide]; list Text[k10:k12] columns 2; list Super
        get Super[0x00ff][a]; count Super[0x00ff]"""
    assert shell19.text(reads) == shell.text(reads)
    keyspaces = shell.json("show keyspaces")["keyspaces"]
    assert shell19.json("show keyspaces")["keyspaces"] == [*keyspaces, "system"]


def test_keys_and_values_follow_their_validators(shell19, client):
    shell19.text(USERS + "set Users[7] = {born: 1797, state: UT, age: 53}")
    assert client.row("Users", "\0" * 7 + "\7") == {
        b"age": b"53",
        b"born": struct.pack(">i", 1797),
        b"state": b"UT",
    }
    assert shell19.values("get Users[7]") == {"age": "53", "born": 1797, "state": "UT"}
    assert shell19.values("get Users[7][born] as hex") == {"born": {"hex": "00000705"}}
    assert shell19.keys("list Users") == [7]
    assert "not a valid LongType" in shell19.failure("get Users[seven]", 1)
    assert "not a valid Int32Type" in shell19.failure("set Users[7] = {age: 1, born: x}", 1)
    shell19.failure("set Users[7] = {age: 1, born: 0x01}", 1)
    assert shell19.values("get Users[7][age]") == {"age": "53"}


@pytest.mark.parametrize(
    ("comparator", "in_order"),
    [
        ("IntegerType", ["-129", "0", "255", "123456789012345678901234567890"]),
        ("DecimalType", ["-1e3", "-0.50", "1e-30", "10.25"]),
        ("DoubleType", ["-Infinity", "-0", "0.1", "1e+100", "NaN"]),
        ("BooleanType", ["false", "true"]),
        ("InetAddressType", ["'::1'", "9.0.0.1", "10.0.0.1"]),
        ("TimestampType", ["'1815-12-10T00:00:00.000Z'", "'2009-09-01T12:30:00.250Z'"]),
        ("SimpleDateType", ["'1815-12-10'", "'1970-01-01'", "'2013-11-20'"]),
        ("TimeType", ["'00:00:00.000000001'", "'14:05:09.123000000'"]),
        ("ShortType", ["-32768", "32767"]),
        ("ByteType", ["-128", "127"]),
        ("LongType(reversed=true)", ["10", "9", "-1"]),
        ("CompositeType(UTF8Type, LongType)", ["('a')", "('a', 9)", "('a', 10)", "('a:b', 1)"]),
        (
            "DynamicCompositeType(s=>UTF8Type, L=>ReversedType(LongType))",
            ["(BooleanType: true)", "(s: 'a', L: 2)", "(s: 'a', L: 1)"],
        ),
    ],
)
def test_names_are_shown_as_typed_and_in_order(shell19, comparator, in_order):
    members = ", ".join(f"{name}: v" for name in reversed(in_order))
    shell19.text(f"create column family F with comparator = {comparator}; set F[k] = {{{members}}}")
    lines = shell19.text("get F[k]").splitlines()[1:-1]
    assert [line[3:].split(" = ")[0] for line in lines] == in_order
    assert len(shell19.names("get F[k]")) == len(in_order)


def test_a_date_and_a_time_are_written_as_in_cql(shell19):
    shell19.text("""create column family F with comparator = SimpleDateType
            and default_validation_class = TimeType;
        set F[k] = {'1970-01-02': '14:05:09.123', 2013-11-20: 1}""")
    assert shell19.values("get F[k][:2000-01-01]") == {"1970-01-02": "14:05:09.123000000"}
    assert shell19.values("get F[k][0x80000001] as long") == {"1970-01-02": 50709123000000}
    assert "'2013-11-20' = '00:00:00.000000001'" in shell19.text("get F[k]")
    assert "a day such as" in shell19.failure("get F[k][2013-02-30]", 1)


def test_json_keeps_every_digit_of_a_number(shell19):
    big, exact, lookalike = -(10**40) - 1, "0.10000000000000000000000010", '{"digits":"1"}'
    shell19.text(f"""create column family digits with default_validation_class = UTF8Type
            and comparator = 'CompositeType(IntegerType, DecimalType, FloatType, BooleanType)';
        set digits[k][({big}, {exact}, 0.1, true)] = '{lookalike}' timestamp {2**63 - 1}""")
    result = json.loads(shell19.text("get digits[k]", "--json"), parse_float=Decimal)
    name = [big, Decimal(exact), Decimal("0.1"), True]
    assert result["columns"] == [{"name": name, "value": lookalike, "timestamp": 2**63 - 1}]
    assert list(shell19.json("describe digits")["families"]) == ["digits"]


def test_a_bound_covers_what_begins_with_it(shell19):
    shell19.text("""create column family F with comparator = 'CompositeType(UTF8Type,
            ReversedType(TimestampType), LongType)';
        set F[k] = {(a, 2009-09-01, 1): v, (b, '2009-09-01T10:00:00', 2): v, 'c:2009-09-01:5': v,
                    (b, '2009-09-02T23:59:59.999', 3): v, (b, 2009-09-03, 4): v}""")

    def numbers(selector):
        return [name[2] for name in shell19.names(f"get F[k]{selector}")]

    assert numbers("[(b):(b)]") == numbers("[b:b]") == [4, 3, 2]
    assert numbers("[(b):] reversed") == [5, 2, 3, 4]
    assert numbers("[(b, 2009-09-02):(b, 2009-09-01)]") == [3, 2]
    assert shell19.names("get F[k][(c, 2009-09-01, 5)]") == [["c", "2009-09-01T00:00:00.000Z", 5]]
    shell19.text("del F[k][(b):(b)]")
    assert numbers("") == [1, 5]


def test_composite_keys_and_dynamic_values(shell19):
    shell19.text("""create column family F with key_validation_class = CompositeType(Ascii, Int32)
        and default_validation_class = DynamicCompositeType(s=>UTF8Type);
        set F[(a, 1)][c] = 's@x:LongType@5'""")
    assert shell19.keys("list F[(a, 1):(a, 1)]") == [["a", 1]]
    assert shell19.values("get F[(a, 1)]") == {
        "c": [{"type": "UTF8Type", "value": "x"}, {"type": "LongType", "value": 5}]
    }


def test_ttls(shell19):
    shell19.text("set Super[k][s] = {a: 1} with ttl = 3600; set Super[k][s][b] = 2")
    assert [each.get("ttl") for each in shell19.json("get Super[k][s]")["columns"]] == [3600, None]
    assert "  ttl 3600\n" in shell19.text("get Super[k]")
    shell19.text("set Text[k][brief] = 1 ttl 1")
    deadline = time.monotonic() + PATIENCE
    while shell19.names("get Text[k]"):
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_counters(shell19):
    shell19.text("""create column family C with default_validation_class = CounterColumnType;
        create column family S with default_validation_class = CounterColumnType
            and column_type = Super and subcomparator = LongType;
        incr C[k][a]; incr C[k][a] by 10; decr C[k][a] by 3; decr C[k][b]; incr S[k][s][5] by 2""")
    assert shell19.text("get C[k]") == "C['k']\n├─ 'a' = 8\n└─ 'b' = -1\n2 columns\n"
    assert shell19.json("get S[k]")["columns"] == [
        {"name": "s", "columns": [{"name": 5, "value": 2}]}
    ]
    assert shell19.json("del C[k][a]; decr C[k][a] by 4") == {"key": "k", "name": "a", "added": -4}
    assert shell19.values("get C[k]") == {"a": -4, "b": -1}
    assert shell19.keys("del S[k]; list S") == []
    assert "incr and decr" in shell19.failure("set C[k][a] = 1", 1)
    assert "no timestamp" in shell19.failure("del C[k][a] timestamp 3", 1)
    assert "no counters" in shell19.failure("incr Text[k][a]", 1)
    assert "one counter" in shell19.failure("incr S[k][s]", 1)


def test_range_deletes(shell19):
    shell19.text("set Longs[k] = {1: a, 2: b, 3: c, 10: d, 11: e}; del Longs[k][2:10]")
    assert shell19.names("get Longs[k]") == [1, 11]
    assert shell19.names("del Longs[k][5:]; get Longs[k]") == [1]
    shell19.failure("del Longs[k][5:1]", 1)
    shell19.text("set Super[k] = {a: {x: 1, y: 2, z: 3}, b: {x: 1}, c: {x: 1}, d: {x: 1}}")
    assert shell19.names("del Super[k][b:c]; get Super[k]") == ["a", "d"]
    assert shell19.names("del Super[k][a][:y]; get Super[k][a]") == ["z"]


def test_where(shell19):
    rows = {n: ("UT" if n % 2 else "TX", 1900 + n) for n in range(260)}
    sets = [f"set Users[{n}] = {{state: {s}, born: {born}}}" for n, (s, born) in rows.items()]
    shell19.text(USERS + "\n".join(sets))
    assert shell19.keys("get Users where state = UT") == list(range(1, 260, 2))
    assert shell19.keys("list Users where state = TX and born > 1902 and born <= 1906") == [4, 6]
    assert shell19.keys("list Users where born >= 1901 and born < 1903") == [1, 2]
    assert shell19.keys("get Users where state = TX limit 3") == [0, 2, 4]
    assert (
        shell19.text("count Users where state = UT; count Users[2] where state = UT") == "130\n0\n"
    )
    found = shell19.json("list Users[250:][born] where state = UT limit 1")["rows"]
    assert [column["value"] for column in found[0]["columns"]] == [2151]
    assert "not a valid Int32Type" in shell19.failure("get Users where born = x", 1)


@pytest.mark.parametrize(
    "statement",
    [
        "set Text[k][c] = v ttl 5",
        "list Text where a = 1",
        "del Text[k][a:b]",
        "incr Text[k][c]",
        "truncate Text",
        "drop keyspace Any",
    ],
)
def test_the_classic_api_points_to_the_flag(shell, statement):
    assert "--api 19.x" in shell.failure(statement, 1)


def test_the_wrong_port_is_named(server):
    for api, port, hint in ("classic", server.port19, "19.x"), ("19.x", server.port, "classic"):
        status, _, errors = Shell(server, api=api).run("--port", str(port), "-e", "show server")
        assert status == 4
        assert f"--api {hint}" in errors


@pytest.mark.parametrize(
    ("flag", "value", "choices"),
    [("--api", "cql", "classic or 19.x"), ("--consistency", "two", "local_quorum, all or one")],
)
def test_a_wrong_word_lists_the_choices(shell, flag, value, choices):
    status, _, errors = shell.run(flag, value, "-e", "show server")
    assert status == 2
    assert f'{flag}: cannot use "{value}"' in errors
    assert errors.endswith(f"{choices}\n")
