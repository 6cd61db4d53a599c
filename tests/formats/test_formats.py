"""Data that any release has stored opens whole. make.py says what the samples hold."""

import json
from pathlib import Path

import pytest

from support import v19
from support.command import run
from support.dump import dump, server_on_each

SAMPLES = sorted(
    path
    for path in Path(__file__).parent.glob("[0-9]*.tar.xz")
    if path.name.split("-")[1] not in ("cql", "large")
)
old = server_on_each(SAMPLES)


def test_all_is_there(old):
    served = json.loads((old.folder / "served.json").read_text())
    assert dump(old) == served
    assert dump(old.restart()) == served


def test_each_name_is_found_by_its_sort_key(old):
    client = old.connect19()
    for family in client.families():
        for key, columns in client.rows(family).items():
            assert client.row(family, key) == columns
            for name, value in columns.items():
                assert client.row(family, key, start=name, finish=name) == {name: value}


@pytest.mark.parametrize("row", [b"old", b"new"])
def test_deletes_and_expired_columns_still_suppress_older_writes(old, row):
    client = old.connect19()
    for name in b"a", b"c", b"cc", b"expired", b"z", b"between":
        client.put("Standard", row, name, b"late", 15)
    client.put("Standard", row + b"-deleted", b"a", b"late", 15)
    client.put("Super", row, b"a", b"late", 15, b"\x08")
    assert client.row("Standard", row) == {b"b": b"", b"between": b"late", b"e": b""}
    assert client.row("Standard", row + b"-deleted") == {}
    assert list(client.row("Super", row)) == [b"\0\x07"]


def test_stored_timestamps_still_win(old):
    client = old.connect19()
    before = client.row("Standard", b"wide")
    for name in before:
        client.put("Standard", b"wide", name, b"late", 5)
    assert client.row("Standard", b"wide") == before


def test_counters_count_on(old):
    client = old.connect19()
    for name in b"views", b"deleted":
        client.bump("Hits", b"old", name)
    assert client.row("Hits", b"old") == {b"deleted": 1, b"views": 42}


def test_indexes_find(old):
    client = old.connect19()
    assert client.find("People", b"town", b"London") == [b"old"]
    assert client.find("People", b"town", b"London" * 20) == [b"new"]
    if len(client.families()["People"].column_metadata) > 1:
        assert sorted(client.find("People", b"born", b"1797")) == [b"new", b"old"]


def test_retired_family_comes_back_and_dropped_one_does_not(old):
    text = old.config_path.read_text()
    assert old.reload(text.replace("</Keyspace>", '<ColumnFamily Name="Retired"/></Keyspace>'))[0]
    assert old.connect19().rows("Retired") == {b"k": {b"c": b"value"}}
    client = old.connect19("Other")
    client.system_add_column_family(v19.family_def("Dropped", "Other"))
    assert client.rows("Dropped") == {}


def test_this_format_has_a_sample(server):
    version = (server.data_dir / "colonnade/FORMAT").read_text().strip()
    assert any(path.name.startswith(f"{version}-") for path in SAMPLES)


def test_newer_format_is_refused_untouched(server):
    server.stop()
    (server.data_dir / "colonnade/FORMAT").write_text("999\n")
    before = {path: path.stat().st_mtime_ns for path in server.data_dir.rglob("*")}
    assert "is in format 999, and this version reads up to format" in server.refusal()
    assert {path: path.stat().st_mtime_ns for path in server.data_dir.rglob("*")} == before


def test_scrub_finds_nothing(old):
    assert "nothing is wrong" in run("scrub", "--data-dir", old.data_dir)
