"""copy and import onto a target that has changed on its own."""

import pytest

from support import v19
from support.client import KEYSPACE
from support.move import between_servers, contents, numbered, put_rows, run, side, under_way
from support.stand_in import Relay


@pytest.fixture(params=["copy", "import"])
def move(request, source, target):
    """Moves what the source has now, and returns what the command says."""

    def do(*flags, status=0):
        if request.param == "copy":
            return run("copy", *between_servers(source, target), *flags, status=status).stderr
        text = run("export", *side("from", source)).stdout
        return run("import", *side("to", target), *flags, input=text, status=status).stderr

    return do


def test_a_live_counter_is_rewound_only_when_asked(source, target, move):
    ours, theirs = source.connect19(), target.connect19()
    put_rows(ours, "Counts", {b"k": {b"n": 7}})
    put_rows(ours, "Totals", {b"k": {b"s": {b"n": 7}}})
    move()
    theirs.bump("Counts", b"k", b"n", 100)
    theirs.bump("Totals", b"k", b"n", -1, super_column=b"s")
    ours.bump("Counts", b"k", b"new", 3)
    for _ in range(2):
        said = move(status=1)
        assert f'left out {KEYSPACE}.Counts["k"]["n"]: the counter is 107 on the target' in said
        assert "--overwrite-counters sets it to 7" in said
        assert "left out: 2." in said
        assert theirs.row("Counts", b"k") == {b"n": 107, b"new": 3}
        assert theirs.row("Totals", b"k") == {b"s": {b"n": 6}}
    move("--overwrite-counters")
    assert contents(target) == contents(source)


def test_a_rerun_follows_the_source_where_only_that_has_moved(source, target):
    """There are more counters than the first two levels of the counter file hold."""
    ours, theirs, flags = source.connect19(), target.connect19(), between_servers(source, target)
    put_rows(ours, "Counts", numbered(12, numbered(1000, 7)))
    run("copy", *flags)
    put_rows(ours, "Counts", numbered(12, numbered(1000, 5)))
    theirs.bump("Counts", b"00003", b"00003", 1)
    theirs.remove_counter(b"00004", v19.path("Counts", b"00004"), v19.ONE)
    said = run("copy", *flags, "--restart", status=1).stderr
    assert '["00003"]["00003"]: the counter is 8 on the target, where a copy had left 7' in said
    assert '["00004"]["00004"]: the counter was removed on the target' in said
    expected = {key: numbered(1000, 12) for key in numbered(12)}
    expected[b"00003"][b"00003"] = 8
    del expected[b"00004"][b"00004"]
    assert theirs.rows("Counts") == expected
    theirs.truncate("Counts")
    run("copy", *flags)
    run("verify", *flags)


@pytest.mark.parametrize("is_applied", [False, True])
@pytest.mark.parametrize("was_there", [False, True])
def test_a_copy_that_is_killed_during_an_add_goes_on(source, target, folder, is_applied, was_there):
    class Stalling(Relay):
        stalls = False

        def batch_mutate(self, *arguments):
            if is_applied or not self.stalls:
                self.db.batch_mutate(*arguments)
            if self.stalls:
                (folder / "stalled").touch()
                raise v19.ttypes.TimedOutException()

    ours, stalling = source.connect19(), Stalling(target.connect19())
    ours.bump("Counts", b"k", b"n" if was_there else b"other", 7)
    with stalling.serving() as address:
        copy = ["copy", *side("from", source), "--to", address]
        run(*copy)
        ours.bump("Counts", b"k", b"n", 10)
        stalling.stalls = True
        with under_way(copy, folder / "stalled"):
            pass
        stalling.stalls = False
        ours.bump("Counts", b"k", b"n", 100)
        run(*copy)
    assert contents(target) == contents(source)


def test_only_a_copy_s_own_record_vouches_for_a_counter(source, target, new_server, folder):
    other = new_server(source.config_path.read_text()).start()
    source.connect19().bump("Counts", b"k", b"n", 107)
    other.connect19().bump("Counts", b"k", b"n", 7)
    run("copy", *between_servers(source, target))
    run("copy", *between_servers(other, target), status=1)
    assert target.connect19().row("Counts", b"k") == {b"n": 107}
    (folder / "notes.counters").write_text("mine")
    said = run("copy", *between_servers(source, target), "--state", "notes", status=1).stderr
    assert "is not a copy's record of counters" in said
    assert (folder / "notes.counters").read_text() == "mine"


def test_what_did_not_take_effect_is_named(source, target, move):
    ours, theirs = source.connect19(), target.connect19()
    move()
    names = [b"deleted", b"newer", b"tie", b"brief", b"older"]
    put_rows(ours, "Standard", {b"k": dict.fromkeys(names, b"a"), b"row": {b"c": b"a"}}, 5)
    put_rows(ours, "Super", {b"k": {b"gone": {b"c": b"a"}, b"stays": {b"c": b"a"}}}, 5)
    theirs.remove(b"k", v19.path("Standard", b"deleted"), 5, v19.ONE)
    theirs.remove(b"row", v19.path("Standard"), 6, v19.ONE)
    theirs.remove(b"k", v19.path("Super", None, b"gone"), 6, v19.ONE)
    theirs.put("Standard", b"k", b"newer", b"new", timestamp=6)
    theirs.put("Standard", b"k", b"tie", b"z", timestamp=5)
    theirs.put("Standard", b"k", b"brief", b"a", timestamp=5, ttl=1000)
    theirs.put("Standard", b"k", b"older", b"old", timestamp=4)
    said = move(status=1)
    prefix = f"colonnade: left out {KEYSPACE}."
    suppressed = "a delete or an expired column on the target suppresses it"
    assert sorted(line.removeprefix(prefix) for line in said.splitlines() if prefix in line) == [
        'Standard["k"]["brief"]: after the write, it expires only on the target',
        f'Standard["k"]["deleted"]: {suppressed}',
        'Standard["k"]["newer"]: the target has a newer column:'
        ' the value is "a" on the source and "new" on the target',
        'Standard["k"]["tie"]: after the write,'
        ' the value is "a" on the source and "z" on the target',
        f'Standard["row"]["c"]: {suppressed}',
        f'Super["k"]["gone"]["c"]: {suppressed}',
    ]
    assert "ed 2 columns of 2 rows" in said
    assert "left out: 6." in said
