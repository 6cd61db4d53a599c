"""Runs copy, verify, export and import, and fills and reads servers without them."""

import contextlib
import subprocess
import time

from support import PATIENCE, v19
from support.client import KEYSPACE
from support.server import FAMILIES, PROGRAM
from support.v19 import COUNTER, ONE, between, parent, ttypes, write

EVERY_KIND = FAMILIES | {
    "Counts": f'ValueType="{COUNTER}"',
    "Totals": f'ColumnType="Super" ValueType="{COUNTER}"',
}


def side(name, server):
    return [f"--{name}", f"127.0.0.1:{server.port19}"]


def between_servers(source, target):
    return [*side("from", source), *side("to", target)]


def run(*arguments, status=0, **options):
    done = subprocess.run(
        [PROGRAM, *arguments], capture_output=True, encoding="utf-8", timeout=PATIENCE, **options
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done


@contextlib.contextmanager
def under_way(arguments, path):
    """Yields a command that has made the file at `path`, and kills it afterwards."""
    with subprocess.Popen([PROGRAM, *arguments]) as command:
        try:
            deadline = time.monotonic() + PATIENCE
            while not path.exists():
                assert command.poll() is None
                assert time.monotonic() < deadline
                time.sleep(0.01)
            yield command
        finally:
            command.kill()


def put_rows(db, family, rows, timestamp=1):
    mutations = {
        key: {family: [write(*column, timestamp) for column in row.items()]}
        for key, row in rows.items()
    }
    db.batch_mutate(mutations, ONE)


def numbered(count, value=b"v"):
    return {b"%05d" % number: value for number in range(count)}


def fill(db, counters=True):
    """Writes rows of each kind, with more deleted ones among them than a first page holds."""
    put_rows(db, "Standard", numbered(300, {b"a": b"1", b"\0\xff": b""}), 2**62 + 1)
    put_rows(db, "Standard", {b"wide": numbered(700), b"\xff\0": {b"\xc3\xa9": b'"\\\n'}})
    for key in list(numbered(300))[10:]:
        db.remove(key, v19.path("Standard"), 2**62 + 2, ONE)
    put_rows(db, "Longs", {b"k": {bytes(8): b"\x80"}}, -5)
    put_rows(db, "Super", {b"many": numbered(70, numbered(2)), b"big": {b"s": numbered(200)}})
    if counters:
        put_rows(db, "Counts", {b"k": {b"up": 7, b"down": -(2**63), b"none": 0}, b"l": {b"n": 1}})
        put_rows(db, "Totals", {b"k": {b"s": {b"n": 3}, b"t": {b"n": 4}}})


def contents(server, keyspace=KEYSPACE):
    """Returns every live column with its timestamp, by family and key."""
    db = server.connect19(keyspace)
    keys = ttypes.KeyRange(b"", b"", count=v19.ALL)
    return {
        (family, row.key): row.columns
        for family in db.families(keyspace)
        for row in db.get_range_slices(parent(family), between(), keys, ONE)
        if row.columns
    }
