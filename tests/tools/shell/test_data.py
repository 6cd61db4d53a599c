"""What the shell writes, another client reads, and the other way round."""

import json
import struct
import time
import unicodedata
import uuid

import pytest

from support.client import KEYSPACE, ONE, between, parent, write
from support.shell import Shell, shell_conf

FIRST = "6cba6000-96f3-11de-8000-000000000001"
SECOND = "0a000000-9800-11de-8000-000000000001"  # a day later, though lower as bytes


def long(number):
    return struct.pack(">q", number)


def store(client, family, rows):
    changes = {key: {family: [write(*item) for item in row.items()]} for key, row in rows.items()}
    client.batch_mutate(KEYSPACE, changes, ONE)


def test_schema(shell, server):
    assert shell.text("show keyspaces") == "Library\n"
    assert shell.text("describe Super") == (
        "Column family  Type   Comparator  Subcomparator\n"
        "Super          Super  UTF8Type    BytesType\n"
    )
    assert "\n'Two words'  " in shell.text("describe")
    assert shell.text("describe") == shell.text("describe Library")
    assert Shell(server, None).json("describe Library.Longs") == {
        "keyspace": "Library",
        "families": {"Longs": {"type": "Standard", "comparator": "LongType"}},
    }
    assert shell.json("show server")["partitioner"].endswith("OrderPreservingPartitioner")


def test_names_are_typed_by_their_comparator(shell, client):
    shell.text(f"""
        set Longs[k] = {{10: ten, -1: long(-2), '9': ''}}
        set Standard[k][10] = 0x00ff; set Standard[k][long(10)] = 'é'
        set Comments[k][{FIRST.upper()}][commenter] = reader
        set 'Two words'[k][c] = v
    """)
    assert client.row("Longs", "k") == {long(-1): long(-2), long(9): b"", long(10): b"ten"}
    assert client.row("Standard", "k") == {b"10": b"\0\xff", long(10): "é".encode()}
    assert client.row("Comments", "k") == {uuid.UUID(FIRST).bytes: {b"commenter": b"reader"}}
    assert client.row("Two words", "k") == {b"c": b"v"}
    assert shell.names("get Longs[k]") == [-1, 9, 10]
    assert shell.names("get Standard[k]") == [{"hex": long(10).hex()}, "10"]
    assert shell.json("get Longs[k][-1] as long")["columns"][0]["value"] == -2


def test_super_columns_are_a_tree(shell, client):
    first, second = uuid.UUID(FIRST).bytes, uuid.UUID(SECOND).bytes
    store(client, "Comments", {"post": {second: {b"a": b"\xff"}, first: {b"a": b"1", b"b": b"2"}}})
    assert shell.text("get Comments['post']") == (
        "Comments['post']\n"
        f"├─ {FIRST} (2009-09-01T12:31:51.306649Z)\n"
        "│  ├─ 'a' = '1'  @1\n"
        "│  └─ 'b' = '2'  @1\n"
        f"└─ {SECOND} (2009-09-02T20:34:40.288768Z)\n"
        "   └─ 'a' = 0xff  @1\n"
        "2 super columns\n"
    )
    assert shell.json(f"get Comments['post'][{FIRST}]['b']") == {
        "key": "post",
        "super_column": FIRST,
        "super_column_time": "2009-09-01T12:31:51.306649Z",
        "columns": [{"name": "b", "value": "2", "timestamp": 1}],
    }
    assert shell.names("get Comments[post][:2009-09-01]") == [FIRST]
    assert shell.names("get Comments[post]['2009-09-01T15:00:00+02:00':]") == [SECOND]


def test_ranges_lists_and_limits(shell, client):
    store(client, "Longs", {"k": {long(n): b"" for n in range(-3, 4)}})
    for selection, names in {
        "[-1:1]": [-1, 0, 1],
        "[-1:1] reversed": [1, 0, -1],
        "[2:]": [2, 3],
        "[:0] reversed limit 2": [0, -1],
        " limit 1": [-3],
        "[3, 99, -2, 0]": [-2, 0, 3],
        "[3, 99, -2, 0] limit 2 reversed": [3, 0],
        "[7:9]": [],
    }.items():
        assert shell.names(f"get Longs[k]{selection}") == names, selection
    assert shell.text("count Longs[k]; count Longs[k][1:]; count Longs[k][0, 9]") == "7\n3\n1\n"


def test_timestamps_are_rising_microseconds(shell, client):
    before = time.time_ns() // 1000
    output = shell.text("del Text[k]; set Text[k][c] = z; set Text[k][c] = a;" * 20, "--json")
    stamps = [json.loads(line)["timestamp"] for line in output.splitlines()]
    assert stamps == sorted(set(stamps))
    assert before <= stamps[0] < stamps[-1] <= time.time_ns() // 1000
    shell.text("set Text[k][c] = late timestamp 5; del Text[k] timestamp 6")
    [found] = client.get_slice(KEYSPACE, "k", parent("Text"), between(), ONE)
    assert (found.column.value, found.column.timestamp) == (b"a", stamps[-1])


def test_a_new_timeuuid_is_reported(shell, client):
    result = shell.json("set Comments[k][timeuuid()] = {a: 1, b: 2}")
    made = uuid.UUID(result["super_column"])
    assert client.row("Comments", "k") == {made.bytes: {b"a": b"1", b"b": b"2"}}
    assert abs(made.time - uuid.uuid1().time) < 600 * 10**7


def test_deletes_take_only_their_path(shell, client):
    shell.text("set Super[k] = {a: {x: 1, y: 2, z: 3}, b: {x: 1}, c: {x: 1}, d: {x: 1}, e: {x: 1}}")
    shell.text("set Text[k] = {a: 1, b: 2}; set Text[j][a] = 1")
    shell.text("del Super[k][a][x, y]; del Super[k][b]; del Super[k][c, d]; del Text[k][a]")
    for refused in ["Super[k][:]", "Super[k]['']", "Super[k][a]['']", "Super", "Super[:]"]:
        shell.failure(f"del {refused}", 1)
    assert client.row("Super", "k") == {b"a": {b"z": b"3"}, b"e": {b"x": b"1"}}
    assert client.row("Text", "k") == {b"b": b"2"}
    shell.text("del Text[k]; del Super[k]")
    assert (client.row("Text", "k"), client.row("Super", "k")) == ({}, {})
    assert client.row("Text", "j") == {b"a": b"1"}


def test_a_wide_row_is_read_whole(shell, client):
    for width in [499, 500, 501, 1700]:
        store(client, "Longs", {"k": {long(n): b"v" for n in range(width)}})
        assert shell.names("get Longs[k]") == list(range(width))
        assert shell.text("get Longs[k]").count("└─") == 1
    for limit in [500, 501, 999, 1000]:
        expected = list(range(1600, 1600 - limit, -1))
        assert shell.names(f"get Longs[k][:1600] reversed limit {limit}") == expected
    assert shell.json("count Longs[k][100:]") == {"count": 1600}


def test_list_pages_past_deleted_rows(shell, client):
    rows = {f"k{n:03}": {long(c): b"" for c in range(70 if n == 300 else 2)} for n in range(350)}
    store(client, "Longs", rows)
    shell.text(";".join(f"del Longs[k{n:03}]" for n in range(5, 250)))
    live = [f"k{n:03}" for n in [*range(5), *range(250, 350)]]

    def listed(rest):
        found = shell.json(f"list Longs{rest}")["rows"]
        return [(row["key"], [column["name"] for column in row["columns"]]) for row in found]

    assert listed("") == [(key, list(range(len(rows[key])))) for key in live]
    assert listed(" limit 7 columns 1 reversed") == [(key, [1]) for key in live[:7]]
    assert listed("[k004:k251][0]") == [(key, [0]) for key in live[4:7]]
    assert listed("[:][2:] columns 60") == [("k300", list(range(2, 62)))]
    assert listed("[k100]") == []
    assert shell.text("count Longs; count Longs[k300:]; list Text") == "105\n50\n0 rows\n"


def test_keys_may_hold_any_byte(shell, client):
    keys = [f"a\0\1{n:03}" for n in range(150)]
    store(client, "Text", {key: {b"c": b"v"} for key in keys})
    found = [row["key"] for row in shell.json("list Text")["rows"]]
    assert found == [{"hex": key.encode().hex()} for key in keys]
    shell.text(r"set Text[a][c] = plain; set Text['a\x00'][c] = other; del Text[0x610001303030]")
    rows = [client.row("Text", key) for key in ["a", "a\0", keys[0]]]
    assert rows == [{b"c": b"plain"}, {b"c": b"other"}, {}]


def test_large_values(shell, client):
    value = "".join(f"{n:08}" for n in range(2_500_000))
    assert shell.run(script=f"set Text[k][c] = '{value}'".encode())[0] == 0
    assert client.row("Text", "k") == {b"c": value.encode()}
    assert shell.json("get Text[k]")["columns"][0]["value"] == value


def test_pages_shrink_to_the_servers_limit(new_server):
    server = new_server(shell_conf(MaxReplySizeInMB=1)).start()
    shell, client = Shell(server), server.connect()
    store(client, "Longs", {key: {long(n): b"v" * 200_000 for n in range(8)} for key in "abcdef"})
    assert shell.names("get Longs[a]") == list(range(8))
    assert [len(row["columns"]) for row in shell.json("list Longs")["rows"]] == [8] * 6

    client.put("Longs", "a", long(8), b"v" * 2_000_000)
    status, output, errors = shell.run("--json", "-e", "get Longs[a]")
    assert (status, "MaxReplySizeInMB" in errors) == (1, True)
    assert output.count("[") > output.count("]"), "a part must not pass for the whole"


def test_json_keeps_other_languages_readable(shell):
    shell.text("set Text[k][c] = 'é雪'")
    assert '"value":"é雪"' in shell.text("get Text[k] as utf8", "--json")


def test_stored_bytes_cannot_command_the_terminal(shell, client):
    names = ["\x1b]0;title\x07", "\x9b2J", "a\rb\x08\x1f\x7f", "\u202eright", "\0", "\U000e0001"]
    for name in names:
        client.put("Text", name, name.encode(), name.encode())
        client.put("Super", name, name.encode() + b"\x9b", b"\x9b", super_column=name.encode())
    statements = "list Text; list Text as utf8; list Super; list Super as ascii"
    printed = shell.text(statements) + shell.text(statements, "--json")
    printed += shell.failure(r"get Text['\x1b[2J']['\x1b[2J\u{9b}']", 3)
    printed += shell.failure("get '\x1b[2J'[k]", 1) + shell.failure("get \x1b[2J", 2)
    assert {c for c in printed if unicodedata.category(c) in ("Cc", "Cf")} == {"\n"}
    rows = shell.json("list Text as utf8")["rows"]
    assert [row["columns"][0]["value"] for row in rows] == sorted(names)


@pytest.mark.parametrize("api", ["classic", "19.x"])
def test_a_write_that_loses_to_a_future_timestamp_fails(server, api):
    shell, later = Shell(server, api=api), 2**62
    shell.text(f"""set Text[k][c] = theirs timestamp {later}; del Text[k][gone] timestamp {later}
        set Super[k][s][c] = theirs timestamp {later}""")
    for statement in (
        "set Text[k][c] = mine",
        "set Super[k] = {r: {a: 1}, s: {c: mine}}",
        "del Text[k][c]",
        "del Text[k]",
        "del Super[k][s]",
    ):
        assert f'no effect on column "c", whose timestamp {later}' in shell.failure(statement, 1)
    status, _, errors = shell.run("-e", "set Text[k] = {a: 1, gone: 2}")
    assert status == 0
    assert "warning: the row has only 1 of the statement's 2" in errors
    shell.text(f"set Text[k][b] = 1; del Text[k][a]; set Text[k][c] = mine timestamp {later + 1}")
    assert shell.values("get Text[k]") == {"b": "1", "c": "mine"}
