"""Clients that do all kinds of writes at once, and then say whether a server has what it should.

Each batch of a writer also stores its own number, so the data says how far that writer's history
has survived, and the rest must be exactly what those batches made.
"""

import concurrent.futures
import contextlib
import itertools
import random
import threading
import time

from thrift.Thrift import TApplicationException
from thrift.transport.TTransport import TTransportException

from support import PATIENCE, v19
from support.server import FAMILIES, storage_conf

COLORS = [b"red", b"green", b"blue"]


def config(**settings):
    """The least memory makes for frequent flushes and compactions."""
    families = FAMILIES | {"Counters": 'ValueType="CounterColumnType"'}
    return storage_conf(families, MemoryInMB=64, **settings)


def apply(cells, changes):
    """A cell is (family, key, super column or None, name).

    A change is (cell, bytes) for a write, (cell, number) for an add, or (the start of a cell, None)
    for a delete of all that start so.
    """
    for place, value in changes:
        if isinstance(value, int):
            cells[place] = cells.get(place, 0) + value
        elif value is not None:
            cells[place] = value
        else:
            for cell in [cell for cell in cells if cell[: len(place)] == place]:
                del cells[cell]


class Batch:
    def __init__(self, changes):
        self.changes = changes
        self.sent = time.monotonic()
        self.acknowledged = None
        self.settled = None  # a time by which it was committed, once it is known that it was


class Writer:
    def __init__(self, number, seed):
        self.rng = random.Random(seed)
        self.name = b"writer%d" % number
        self.keys = [b"%s-%d" % (self.name, row) for row in range(4)]
        self.clock = itertools.count(1)
        self.verified = 0  # batches, which made these:
        self.cells = {}
        self.batches = []  # since then
        self.past = []  # the verified ones

    def random_changes(self):
        rng = self.rng
        key, name = rng.choice(self.keys), b"c%d" % rng.randrange(20)
        family, group = rng.choice([("Standard", None), ("Super", b"s%d" % rng.randrange(4))])
        cell = family, key, group, name
        kind = rng.choices(["put", "add", "color", "delete", "wide"], [50, 15, 15, 20, 1])[0]
        if kind == "put":
            return [(cell, rng.randbytes(rng.choice([1, 20, 2000, 30_000])))]
        if kind == "add":
            return [(("Counters", key, None, name), rng.randint(-9, 99))]
        if kind == "color":
            return [(("Standard", key, None, b"color"), rng.choice([*COLORS, None]))]
        if kind == "delete":
            return [(cell[: rng.choices([4, 3, 2], [10, 1, 1])[0]], None)]
        # So many pages that deleting them is left to the background.
        return [((*cell[:3], b"w%d" % number), rng.randbytes(1000)) for number in range(150)]

    def mutations(self, changes):
        rows = {}
        for place, value in changes:
            family, key, group, name = (*place, None, None)[:4]
            now = next(self.clock)
            if value is None:
                mutation = v19.delete(now, name and v19.named(name), group)
            else:
                mutation = v19.write(*((group, {name: value}) if group else (name, value)), now)
            rows.setdefault(key, {}).setdefault(family, []).append(mutation)
        return rows

    def step(self, client):
        number = self.verified + len(self.batches) + 1
        changes = [(("Standard", self.name, None, b"batches"), b"%d" % number)]
        for _ in range(self.rng.choice([1, 1, 8])):
            changes += self.random_changes()
        self.batches.append(Batch(changes))
        client.batch_mutate(self.mutations(changes), v19.ONE)
        self.batches[-1].acknowledged = time.monotonic()

    def read(self, client):
        found = {}
        for family, key in itertools.product(
            ["Standard", "Super", "Counters"], [self.name, *self.keys]
        ):
            for name, value in client.row(family, key).items():
                if family == "Super":
                    found |= {(family, key, name, inner): it for inner, it in value.items()}
                else:
                    found[family, key, None, name] = value
        return found

    def verify(self, client):
        """Goes on from what the server has. Returns the batches that it has, and those it lacks."""
        found = self.read(client)
        count = int(found.get(("Standard", self.name, None, b"batches"), 0)) - self.verified
        assert 0 <= count <= len(self.batches)
        kept, lost = self.batches[:count], self.batches[count:]
        for batch in kept:
            apply(self.cells, batch.changes)
            batch.settled = batch.acknowledged or time.monotonic()
        self.past += kept
        differing = [it for it in found | self.cells if found.get(it) != self.cells.get(it)]
        assert not differing
        self.verified, self.batches = self.verified + count, []
        return kept, lost

    def verify_as_of(self, client, moment):
        """Checks a copy that should have exactly the batches that were committed by `moment`."""
        found = self.read(client)
        count = int(found.get(("Standard", self.name, None, b"batches"), 0))
        assert sum(it.settled <= moment for it in self.past) <= count
        assert count <= sum(it.sent <= moment for it in self.past)
        cells = {}
        for batch in self.past[:count]:
            apply(cells, batch.changes)
        assert not [it for it in found | cells if found.get(it) != cells.get(it)]


class Architect:
    """Adds and drops an index on the writers' family, and makes, fills and empties another."""

    STATES = ("absent", {}, {b"k": {b"c": b"v"}}, {})

    def __init__(self):
        self.acknowledged = self.begun = 0
        self.sent, self.settled = {}, {}  # when, by the number of the step

    def state(self, steps):
        return steps % 10 >= 5, self.STATES[(steps - steps // 5) % 4]

    def step(self, client):
        self.begun += 1
        self.sent[self.begun] = time.monotonic()
        (was_indexed, _), (is_indexed, _) = self.state(self.begun - 1), self.state(self.begun)
        if is_indexed != was_indexed:
            family = client.families()["Standard"]
            family.column_metadata = [v19.indexed(b"color")] if is_indexed else []
            client.system_update_column_family(family)
        else:
            [
                lambda: client.system_drop_column_family("Scratch"),
                lambda: client.system_add_column_family(v19.family_def("Scratch")),
                lambda: client.put("Scratch", b"k", b"c", b"v"),
                lambda: client.truncate("Scratch"),
            ][(self.begun - self.begun // 5) % 4]()
        self.acknowledged = self.begun
        self.settled[self.begun] = time.monotonic()

    def read(self, client):
        families = client.families()
        scratch = client.rows("Scratch") if "Scratch" in families else "absent"
        return bool(families["Standard"].column_metadata), scratch

    def verify_as_of(self, client, moment):
        least, most = (
            sum(at <= moment for at in times.values()) for times in (self.settled, self.sent)
        )
        assert self.read(client) in map(self.state, range(least, most + 1))

    def verify(self, client):
        """Returns whether there is an index."""
        found = self.read(client)
        if found == self.state(self.begun):
            self.acknowledged = self.begun
            if self.begun:
                self.settled.setdefault(self.begun, time.monotonic())
        assert found == self.state(self.acknowledged)
        self.begun = self.acknowledged
        return found[0]


class History:
    def __init__(self, rng, changes_schema=False):
        self.writers = [Writer(number, rng.random()) for number in range(4)]
        self.architect = Architect() if changes_schema else None
        self.answers = threading.Semaphore(0)
        self.failures = []

    def work(self, actor, client, stopping):
        try:
            while not stopping.is_set():
                actor.step(client)
                self.answers.release()
        except TTransportException:
            pass
        except TApplicationException as failure:
            self.failures.append(failure.message)
        finally:
            client.close()

    @contextlib.contextmanager
    def running(self, server):
        """Each client stops at its first failure, or at the end of the block."""
        actors = [*self.writers, *filter(None, [self.architect])]
        self.answers, self.failures = threading.Semaphore(0), []
        stopping = threading.Event()
        with concurrent.futures.ThreadPoolExecutor(len(actors)) as pool:
            jobs = [pool.submit(self.work, it, server.connect19(), stopping) for it in actors]
            try:
                yield
            finally:
                stopping.set()
        for job in jobs:
            job.result()

    def wait_for(self, answers):
        for _ in range(answers):
            assert self.answers.acquire(timeout=PATIENCE), self.failures

    def verify(self, server):
        """Checks that the data is as of one moment. Returns the acknowledged batches it lacks."""
        client = server.connect19()
        kept, lost = [], []
        for writer in self.writers:
            has, lacks = writer.verify(client)
            kept += has
            lost += [batch for batch in lacks if batch.acknowledged]
        if kept and lost:
            assert max(it.sent for it in kept) < min(it.acknowledged for it in lost), "a hole"
        if self.architect and self.architect.verify(client):
            cells = [each for writer in self.writers for each in writer.cells.items()]
            for color in COLORS:
                keys = [cell[1] for cell, value in cells if (cell[3], value) == (b"color", color)]
                assert sorted(client.find("Standard", b"color", color)) == sorted(keys)
        client.close()
        return lost

    def verify_as_of(self, server, moment):
        """Checks a restored server. `moment` is monotonic, and verify() has been called since."""
        client = server.connect19()
        for actor in [*self.writers, *filter(None, [self.architect])]:
            actor.verify_as_of(client, moment)
        client.close()
