"""Large values that any release has stored open whole. make_large.py says what the samples hold."""

import json
from pathlib import Path

from make_large import AGES, LATE, LONG, large

from support import v19
from support.command import run
from support.dump import dump, server_on_each

old = server_on_each(sorted(Path(__file__).parent.glob("*-large-*.tar.xz")))


def test_all_is_there_and_writes_go_on_from_it(old):
    served = json.loads((old.folder / "served.json").read_text())
    data = "--data-dir", old.folder / "data"
    assert dump(old) == served
    run("compact", *data)
    assert dump(old) == served

    client = old.connect19()
    for age in AGES:
        assert client.find("People", b"photo", large(age)) == [age]
        client.put("People", age, b"photo", b"small", 11)
        assert client.find("People", b"photo", large(age)) == []
        for name in b"a", b"b", b"cc", b"z":
            client.put("Standard", LONG + age, name, b"late", 15)
        assert client.row("Standard", LONG + age) == {b"b": b"late", b"kept": b"value"}
        client.put("Standard", age + b"-trimmed", b"025", b"late", 199)
        assert client.row("Standard", age + b"-trimmed") == {b"039": b"value"}
        client.remove(age + b"-wide", v19.path("Standard"), 11, v19.ONE)
        client.put("Standard", age, b"added", large(b"added"), 11)
        assert client.row("Standard", age)[b"chunked"] == large(age, 270_000)
    client.put("Standard", b"series", b"300", b"again", 31)
    assert client.row("Standard", b"series") == {b"300": b"again", b"+live": b"value"}

    # Each of these has to delete the large value that an unmerged cell overrides.
    client.put("Overridden", b"0", b"010", large(b"again"), 2 * LATE)
    client.put("Overridden", b"1", b"other", large(b"other"), 2 * LATE)
    client.remove(b"2", v19.path("Overridden"), 2 * LATE, v19.ONE)
    found = [client.row("Overridden", key).get(b"010") for key in (b"0", b"1", b"2")]
    assert found == [large(b"again"), b"unmerged", None]
    assert "nothing is wrong" in run("scrub", *data)
