"""export and import."""

import gzip
import json
import time
from xml.etree import ElementTree

from support import v19
from support.client import KEYSPACE
from support.move import contents, fill, numbered, put_rows, run, side, under_way
from support.stand_in import Cassandra06

START = '{"format":"colonnade-export","version":1}'
END = '{"end":true}'
FAMILIES = [
    {"keyspace": KEYSPACE, "name": "Standard"},
    {"keyspace": KEYSPACE, "name": "Counts", "default_validation_class": "CounterColumnType"},
]
SCHEMA = json.dumps({"schema": {"name": KEYSPACE, "cf_defs": FAMILIES}})


def row(key, *columns, family="Standard"):
    return json.dumps({"keyspace": KEYSPACE, "family": family, "key": key, "columns": columns})


def test_a_round_trip_loses_nothing_and_can_be_repeated(source, target, folder):
    fill(source.connect19())
    run("export", *side("from", source), "all.jsonl")
    lines = (folder / "all.jsonl").read_text().splitlines(keepends=True)
    assert [json.loads(line) for line in lines][-1] == {"end": True, "columns": 1068, "left_out": 0}
    assert (
        "cut short" in run("import", *side("to", target), input="".join(lines[:6]), status=1).stderr
    )
    run("import", *side("to", target), "all.jsonl")
    assert contents(target) == contents(source)
    assert target.connect19().families()["Super"] == source.connect19().families()["Super"]
    thinned = "".join(lines[:2] + lines[3:])
    assert "had 1068 columns" in run("import", *side("to", target), input=thinned, status=1).stderr


def test_a_schema_s_control_characters_are_escaped(source, target):
    comment = '\x1b\x1f\x7f\x9b\u202e<"&'
    source.connect19().system_add_column_family(v19.family_def("Odd", comment=comment))
    with Cassandra06(target.connect()).serving() as old:
        xml = run("copy", *side("from", source), "--to", old, status=1).stdout
    assert ElementTree.fromstring(xml).find("*[@Name='Odd']").get("Comment").endswith('<"&')
    text = run("export", *side("from", source)).stdout
    assert (xml + text).replace("\n", "").isprintable()
    run("import", *side("to", target), input=text)
    assert target.connect19().families()["Odd"].comment == comment


def test_a_file_from_an_editor(target):
    now = int(time.time())
    lines = [START, "", SCHEMA, row("k", ["a", "1", 1]), row("l", ["gone", "", 1, now - 1]), " "]
    lines += [row("m", ["brief", "", 1, now + 1000]), row("k", ["b", "2", 1])]
    lines += [row("k", ["n", 5], ["n", 6], family="Counts"), END]
    said = run("import", *side("to", target), "-", input="\ufeff" + "\r\n".join(lines)).stderr
    assert "Columns that had expired, and were not written: 1." in said
    db = target.connect19()
    assert db.rows("Standard") == {b"k": {b"a": b"1", b"b": b"2"}, b"m": {b"brief": b""}}
    assert db.row("Counts", b"k") == {b"n": 6}


def test_an_expiry_that_no_ttl_reaches_is_not_brought_forward(target):
    far = int(time.time()) + 21 * 365 * 86400
    text = "\n".join([START, SCHEMA, row("k", ["a", "1", 1, far]), END])
    assert "in over 20 years" in run("import", *side("to", target), input=text, status=1).stderr
    assert target.connect19().rows("Standard") == {}


def test_a_bad_line_is_reported_by_number(target):
    causes = {
        "{": "stops before",
        '{"a" 1}': "not JSON",
        row("k", ["a", "b"]): "column 1: a column must be",
        row("k", ["a", "b", 2**63]): "not an integer of 64 bits",
        row("k", ["a\0b", "b", 1]): "\\u0000",
        row({"hex": "abc"}): "two digits",
        row("k", family="Other"): 'no line defines the family "Other"',
        '{"end":true,"columns":9.0}': '"columns" must be a count',
        '{"schema":{"name":"K","cf_defs":[]},"partitioner":1}': '"partitioner" must be',
        '{"schema":{"name":"K","cf_defs":[]},"embedded":{}}': '"embedded" must be',
        '{"a":' + "[" * 100_000: "nests",
        '{"schema":{"name":"K","cf_defs":[{"keyspace":"K","name":1}]}}': '"name" has the wrong',
    }
    for line, cause in causes.items():
        text = "\n".join([START, SCHEMA, "", line, END])
        said = run("import", *side("to", target), input=text, status=1).stderr
        assert "line 4: " in said
        assert cause in said


def test_json_that_cannot_be_read_exactly_is_refused(target, folder):
    def column(text):
        return row("k", "?").encode().replace(b'"?"', text)

    causes = {
        column(b'["a","b",9223372036854775808]'): "not an integer of 64 bits",
        column(b'["a","b",-9223372036854775809]'): "not an integer of 64 bits",
        column(b'["a","b",1.0]'): "with integers for the times",
        column(b'["a","b",1,2e9]'): "with integers for the times",
        row("k", ["n", 1.0], family="Counts").encode(): "a counter must be",
        column(rb'["a","\u0000",1]'): "a string has \\u0000",
        column(rb'["a",{"hex\u0000x":"00"},1]'): "a string has \\u0000",
        column(b'["a","b",1\0]'): "not UTF-8",
        column(b'["a","\xff",1]'): "not UTF-8",
        column(b'["a","\xc0\x80",1]'): "not UTF-8",
        column(b'["a","\xed\xa0\x80",1]'): "not UTF-8",
        column(rb'["a","\ud800",1]'): "invalid Unicode",
        column(rb'["a","\udc00",1]'): "invalid Unicode",
        column(rb'["a","\ud800\u0041",1]'): "invalid Unicode",
        column(b'["a",{"hex":"00","hex":"01"},1]'): "the same member twice",
        column(b"[" * 3000 + b"]" * 3000): "nests",
        column(b"[" * 100 + b"]" * 100): "a column must be",
        column(b"{}," * 2**19 + b"{}"): "over 1048576 values",
        b"\xef\xbb\xbf" + END.encode(): "not JSON",
        END.encode() * 2: "not JSON",
        b"[]": "not one JSON object",
        b'{"a":\x1b[2J}': "not JSON",
    }
    for line, cause in causes.items():
        (folder / "bad").write_bytes(b"\n".join([START.encode(), SCHEMA.encode(), line]))
        said = run("import", *side("to", target), "bad", status=1).stderr
        assert "line 3: " in said
        assert cause in said
        assert said.replace("\n", "").isprintable()
    assert target.connect19().rows("Standard") == {}


def test_extreme_values_survive_import_and_export(target):
    text = "é語😀\t\u202e\u2028\U000e0001"
    long = ',[{"\\' * 2**19  # none of which counts as a value, inside a string
    rows = [
        row("limits", ["high", "", 2**63 - 1], ["low", "", -(2**63) + 1]),
        row("text", ["a", text, 1], ["b", {"hex": "610062"}, 1], ["c", {"hex": "eda080"}, 1]),
        row("long", ["a", long, 1]),
        row("k", ["high", 2**63 - 1], ["low", -(2**63)], family="Counts"),
    ]
    run("import", *side("to", target), input="\r\n".join([START, SCHEMA, *rows, END]))
    exported = run("export", *side("from", target)).stdout
    records = [json.loads(line) for line in exported.splitlines()]
    assert {json.dumps(record) for record in records if "key" in record} == set(rows)
    assert r'"é語😀\t\u202e\u2028\udb40\udc01"' in exported


def test_a_wide_row_takes_several_lines(source):
    put_rows(source.connect19(), "Standard", {b"wide": numbered(10_000)})
    records = map(json.loads, run("export", *side("from", source)).stdout.splitlines())
    assert [len(record["columns"]) for record in records if "key" in record] == [4096, 4096, 1808]


def test_what_an_export_left_out_fails_its_import(target):
    text = "\n".join([START, SCHEMA, row("k", ["a", "1", 1]), '{"end":true,"left_out":3}'])
    assert "left out: 3." in run("import", *side("to", target), input=text, status=1).stderr
    assert target.connect19().rows("Standard") == {b"k": {b"a": b"1"}}


def test_a_packed_file_is_named(target, folder):
    text = f"{START}\n{END}\n"
    for tool, packed in ("zcat", gzip.compress(text.encode())), ("iconv", text.encode("utf-16")):
        (folder / "packed").write_bytes(packed)
        assert f"through {tool}" in run("import", *side("to", target), "packed", status=1).stderr


def test_sstable2json_is_sent_to_copy(target):
    standard = '{\n  "k": [["61", "62", 1, false]]\n}\n'
    supers = '{\n  "k": {"73": {"deletedAt": -1, "subColumns": [["61", "62", 1, false]]}}\n}\n'
    for text in standard, supers:
        assert "colonnade copy" in run("import", *side("to", target), input=text, status=1).stderr


def test_a_line_without_an_end_is_refused(target):
    said = run("import", *side("to", target), "/dev/zero", status=1).stderr
    assert "line 1: it is longer than 256 MB" in said


def test_an_earlier_export_outlasts_a_killed_one(source, folder):
    fill(source.connect19())
    earlier, link = folder / "monday.jsonl", folder / "latest"
    earlier.write_text("earlier")
    link.symlink_to(earlier.name)
    command = ["export", *side("from", source), link]
    with under_way([*command, "--rate", "1"], folder / "monday.jsonl.partial"):
        pass
    assert earlier.read_text() == "earlier"
    run(*command)
    assert link.is_symlink()
    assert earlier.read_text().startswith(START)
    assert sorted(folder.iterdir()) == [link, earlier]
    assert run("export", *side("from", source), "/dev/stdout").stdout == earlier.read_text()


def test_two_exports_do_not_share_a_file(source, folder):
    fill(source.connect19())
    command = ["export", *side("from", source), "all.jsonl"]
    with under_way([*command, "--rate", "1"], folder / "all.jsonl.partial"):
        assert "another export is writing" in run(*command, status=1).stderr


def test_a_full_disk_fails_an_export(source):
    assert "No space" in run("export", *side("from", source), "/dev/full", status=1).stderr
