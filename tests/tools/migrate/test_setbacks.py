"""A copy that is killed, that loses its target, or that meets the servers' limits."""

import contextlib
import json
import os
import re
import socket
import socketserver
import struct
import subprocess
import time

import pytest

from support import PATIENCE, v19
from support.client import KEYSPACE
from support.move import (
    EVERY_KIND,
    between_servers,
    contents,
    numbered,
    put_rows,
    run,
    side,
    under_way,
)
from support.server import PROGRAM, storage_conf
from support.stand_in import Cassandra06, Cassandra11, Relay, listening


def slow_copy(flags, folder, rate):
    """Yields a copy that has written something."""
    return under_way(["copy", *flags, "--rate", str(rate)], folder / "colonnade-copy.state")


@contextlib.contextmanager
def meddler(port, method, kind, body, times=1):
    """Yields flags for a target that is `port`, but for its first replies to `method`."""
    header = struct.pack(">HHi", 0x8001, kind, len(method)) + method + bytes(4)
    replies = [header + body] * times

    def read_frame(stream):
        size = stream.read(4)
        return size + stream.read(int.from_bytes(size, "big"))

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", port)) as far, far.makefile("rb") as stream:
                while call := read_frame(self.rfile):
                    far.sendall(call)
                    reply = read_frame(stream)
                    if replies and call[12:].startswith(method):
                        reply = struct.pack(">i", len(replies[0])) + replies.pop()
                    self.wfile.write(reply)

    with listening(Handler) as address:
        yield ["--to", address, "--to-framing", "framed"]
    assert not replies


class OldCassandra(Cassandra06):
    """Counts the super columns whose names end in "-", and omits them, as if they were emptied."""

    @staticmethod
    def live(entries):
        return [e for e in entries if e.column or not e.super_column.name.endswith(b"-")]

    def get_slice(self, *arguments):
        return self.live(self.db.get_slice(*arguments))

    def multiget_slice(self, *arguments):
        return {key: self.live(row) for key, row in self.db.multiget_slice(*arguments).items()}

    def get_range_slices(self, *arguments):
        rows = self.db.get_range_slices(*arguments)
        for row in rows:
            row.columns = self.live(row.columns)
        return rows


def test_emptied_super_columns_do_not_end_a_row(new_server, target):
    source, inner = new_server().start(), {b"c": b"v"}
    emptied = {name + b"-": inner for name in numbered(150)}
    live = {
        b"one": numbered(40, inner),
        b"first": {b"z": inner},
        b"run": {b"0": inner, b"z": inner},
    }
    put_rows(source.connect19(), "Super", live)
    put_rows(
        source.connect19(), "Super", {b"one": {b"0-": inner}, b"first": emptied, b"run": emptied}
    )
    with OldCassandra(source.connect()).serving() as address:
        flags = ["--from", address, *side("to", target)]
        assert "Copied 43 columns" in run("copy", *flags).stderr
        run("verify", *flags)
    assert target.connect19().rows("Super") == live


def test_no_column_of_an_old_cassandra_expires(new_server):
    source, target = new_server().start(), new_server().start()
    source.connect19().put("Standard", b"k", b"c", b"v")
    target.connect19().put("Standard", b"k", b"c", b"v", ttl=1000)
    with OldCassandra(source.connect()).serving() as address:
        flags = ["--from", address, *side("to", target)]
        assert "expires only on the target" in run("verify", *flags, status=1).stdout


def test_a_column_that_goes_before_its_age_is_asked_stays_gone(source, target):
    class Late(Relay):
        def get_range_slices(self, *arguments):
            rows = self.db.get_range_slices(*arguments)
            if any(row.key == b"gone" for row in rows):
                self.db.remove(b"gone", v19.path("Standard"), 2, v19.ONE)
                self.db.put("Standard", b"renewed", b"c", b"new", timestamp=2, ttl=1000)
            return rows

    db = source.connect19()
    for key in b"gone", b"renewed", b"stays":
        db.put("Standard", key, b"c", b"v", ttl=1000)
    with Late(db).serving() as address:
        run("copy", "--from", address, "--from-api", "19.x", *side("to", target), "--jobs", "1")
    assert set(target.connect19().rows("Standard")) == {b"renewed", b"stays"}


def test_a_plain_column_among_counters_is_not_taken_for_one(source, target):
    class Mixed(Relay):
        def get_range_slices(self, *arguments):
            rows = self.db.get_range_slices(*arguments)
            for row in rows:
                row.columns = [v19.ttypes.ColumnOrSuperColumn(v19.ttypes.Column(b"n", b"abc", 1))]
            return rows

    put_rows(source.connect19(), "Counts", {b"k": {b"n": 1}})
    with Mixed(source.connect19()).serving() as address:
        for command in ["export"], ["copy", *side("to", target)]:
            done = run(*command, "--from", address, "--from-api", "19.x", status=1)
            assert 'Counts["k"]["n"] is in a family of counters, but is not one' in done.stderr
    assert not target.connect19().rows("Counts")


def test_an_old_timestamp_does_not_shorten_a_ttl(source, target):
    written = int(time.time())
    for key, unit in (b"micro", 10**6), (b"milli", 10**3):
        source.connect19().put("Standard", key, b"c", b"v", (written - 900) * unit, ttl=1000)
    with Cassandra11(source.connect19()).serving() as address:
        done = run("export", "--from", address, "--from-api", "19.x")
        run("copy", "--from", address, "--from-api", "19.x", *side("to", target))
    expiries = [json.loads(line)["columns"][0][3] for line in done.stdout.splitlines()[2:4]]
    assert min(expiries) >= written + 1000
    assert "For 2 columns with a TTL, the source tells no age" in done.stderr
    ttls = [entry.column.ttl for (entry,) in contents(target).values()]
    assert min(ttls) >= written + 1000 - int(time.time())


def test_verify_sees_an_early_expiry_on_a_target_without_cql(source, target):
    source.connect19().put("Standard", b"k", b"c", b"v", ttl=1000)
    target.connect19().put("Standard", b"k", b"c", b"v", ttl=500)
    with Cassandra11(target.connect19()).serving() as address:
        flags = [*side("from", source), "--to", address, "--to-api", "19.x"]
        assert "seconds sooner on the target" in run("verify", *flags, status=1).stdout


def test_an_add_that_timed_out_but_was_applied_is_not_repeated(source, target):
    put_rows(source.connect19(), "Counts", numbered(5, numbered(5, 7)))
    timed_out = b"\x0c\0\3\0\0"
    with meddler(target.port19, b"batch_mutate", 2, timed_out) as to:
        assert "trying again" in run("copy", *side("from", source), *to, "--to-api", "19").stderr
    assert contents(target) == contents(source)


def test_an_add_that_is_applied_after_its_repeat_is_taken_back(source, target):
    class Late(Relay):
        held, calls = None, 0

        def batch_mutate(self, *arguments):
            self.calls += 1
            if self.calls == 1:
                self.held = arguments
                raise v19.ttypes.TimedOutException()
            self.db.batch_mutate(*arguments)
            if self.calls == 2:
                self.db.batch_mutate(*self.held)

    source.connect19().bump("Counts", b"k", b"n", 7)
    late = Late(target.connect19())
    with late.serving() as address:
        run("copy", *side("from", source), "--to", address)
    assert late.calls == 3
    assert contents(target) == contents(source)


def test_a_terminal_shows_an_estimate(source):
    put_rows(source.connect19(), "Standard", numbered(400, numbered(1)))
    ours, theirs = os.openpty()
    command = [PROGRAM, "export", *side("from", source), "--rate", "400", "all.jsonl"]
    subprocess.run(
        command, stderr=theirs, env=os.environ | {"TERM": "xterm"}, check=True, timeout=PATIENCE
    )
    shown = os.read(ours, 65536).decode()
    os.close(ours)
    os.close(theirs)
    assert re.search(r"Standard \(\d of 5\) \[#* *\] +\d+% \d+ columns.* left", shown)


def test_a_killed_copy_resumes_inside_a_row(source, target, folder):
    put_rows(source.connect19(), "Counts", numbered(3, numbered(2000, 5)))
    put_rows(source.connect19(), "Standard", numbered(50, numbered(2)))
    flags = between_servers(source, target)
    with slow_copy(flags, folder, 500):
        pass
    assert contents(target) != contents(source)
    other = run("copy", *flags, "--exclude", f"{KEYSPACE}.Longs", status=1)
    assert "is not the state of" in other.stderr
    source.connect19().bump("Counts", next(iter(target.connect19().rows("Counts"))), b"01999")
    said = run("copy", *flags).stderr
    assert f"Resuming at {KEYSPACE}.Counts[" in said
    assert "Copied 6100 " not in said
    assert contents(target) == contents(source)


@pytest.mark.parametrize("family", ["Counts", "Standard"])
def test_a_copy_does_not_resume_onto_an_emptied_family(source, target, folder, family):
    """The first is done when the copy is killed, and the second is under way."""
    put_rows(source.connect19(), "Counts", {b"k": {b"n": 5}})
    put_rows(source.connect19(), "Standard", numbered(100, numbered(10)))
    flags, state = between_servers(source, target), folder / "colonnade-copy.state"
    with slow_copy(flags, folder, 100) as copy:
        while json.loads(state.read_text())["family"] != "Standard":
            assert copy.poll() is None
            time.sleep(0.01)
    target.connect19().truncate(family)
    said = run("copy", *flags).stderr
    assert contents(target) == contents(source)
    assert f"the target no longer has {KEYSPACE}.{family}[" in said


def test_a_resume_takes_in_a_family_that_was_left_out(source, target, folder):
    ours, theirs = source.connect19(), target.connect19()
    ours.put("Longs", b"k", bytes(8), b"v")
    put_rows(ours, "Standard", numbered(100, numbered(10)))
    theirs.system_add_column_family(v19.family_def("Longs", column_type="Super"))
    flags = between_servers(source, target)
    with slow_copy(flags, folder, 10):
        pass
    theirs.system_drop_column_family("Longs")
    theirs.system_add_column_family(ours.families()["Longs"])
    run("copy", *flags)
    assert contents(target) == contents(source)


def test_the_state_replaces_only_a_file(source, target, folder):
    os.mkfifo("pipe")
    flags = [*between_servers(source, target), "--state", "pipe", "--restart"]
    assert "not a regular file" in run("copy", *flags, status=1).stderr
    assert (folder / "pipe").is_fifo()


def test_a_copy_outlasts_a_crash_of_its_target(source, target, folder):
    put_rows(source.connect19(), "Counts", numbered(100, numbered(10, 5)))
    with slow_copy(between_servers(source, target), folder, 500) as copy:
        target.kill()
        target.start(port19=target.port19)
        assert copy.wait(PATIENCE) == 0
    assert contents(target) == contents(source)


def test_pages_fit_the_limits(new_server):
    config = storage_conf(EVERY_KIND, MaxReplySizeInMB=1, MaxMessageSizeInMB=1)
    source, target = new_server(config).start(), new_server(config).start()
    db, large = source.connect19(), b"x" * 200_000
    for name in numbered(8):
        db.put("Standard", b"wide", name, large)
        db.put("Standard", name, b"c", large)
        db.put("Super", b"k", name, large, super_column=b"huge")
    put_rows(
        db, "Super", {b"k": {b"a": {b"c": b"v"}, b"z": {b"c": b"v"}}, b"l": {b"a": {b"c": b""}}}
    )
    flags = between_servers(source, target)
    assert "Copied 27 columns of 11 rows" in run("copy", *flags).stderr
    run("verify", *flags)
    assert target.connect19().row("Super", b"k", start=b"z") == {b"z": {b"c": b"v"}}
