"""Counters are exact: under concurrent adds, and however the server ends."""

import collections
import concurrent.futures
import random
import threading

import pytest
from thrift.transport.TTransport import TTransportException

from support import EFFORT, PATIENCE
from support.server import storage_conf
from support.v19 import COUNTER, ONE, family_def, path, write

WRITERS = 6


@pytest.fixture(params=["periodic", "batch"])
def server(new_server, request):
    server = new_server(storage_conf(CommitLogSync=request.param)).start()
    client = server.connect19()
    for name, kind in ("Hits", "Standard"), ("Groups", "Super"):
        definition = family_def(name, column_type=kind, default_validation_class=COUNTER)
        client.system_add_column_family(definition)
    return server


def test_concurrent_adds(server, rng):
    def add_some(client, own_rng):
        sums = collections.Counter()
        for _ in range(150 * EFFORT):
            name, amount = b"c%d" % own_rng.randrange(3), own_rng.randint(-(10**12), 10**12)
            client.bump("Hits", b"k", name, amount)
            client.bump("Groups", b"k", name, amount, super_column=b"s")
            sums[name] += amount
        return sums

    clients = [server.connect19() for _ in range(WRITERS)]
    expected = collections.Counter()
    with concurrent.futures.ThreadPoolExecutor(WRITERS) as pool:
        for sums in pool.map(add_some, clients, [random.Random(rng.random()) for _ in clients]):
            expected.update(sums)
    assert clients[0].row("Hits", b"k") == dict(expected)
    assert clients[0].row("Groups", b"k") == {b"s": dict(expected)}


def add_until_gone(client, name, acknowledged):
    """Each batch counts one for its writer, in two families, and one in a shared total."""
    batch = {
        b"k": {"Hits": [write(name, 1), write(b"total", 1)]},
        b"other": {"Groups": [write(b"s", {name: 1})]},
    }
    count = 0
    while True:
        try:
            client.batch_mutate(batch, ONE)
        except TTransportException:
            return count
        count += 1
        acknowledged.release()


def test_sigkill_neither_loses_an_add_nor_repeats_one(server, rng):
    known = {b"writer%d" % number: 0 for number in range(WRITERS)}
    for _ in range(3 * EFFORT):
        acknowledged = threading.Semaphore(0)
        with concurrent.futures.ThreadPoolExecutor(WRITERS) as pool:
            jobs = {
                n: pool.submit(add_until_gone, server.connect19(), n, acknowledged) for n in known
            }
            try:
                for _ in range(rng.randint(100, 600)):
                    assert acknowledged.acquire(timeout=PATIENCE)
            finally:
                server.kill()
        client = server.start().connect19()
        found = client.row("Hits", b"k")
        assert found.pop(b"total") == sum(found.values())
        assert client.row("Groups", b"other") == {b"s": found}
        for name, job in jobs.items():
            unanswered = found.get(name, 0) - known[name] - job.result()
            assert unanswered in (0, 1)
            known[name] = found.get(name, 0)


def test_add_after_a_removal_starts_from_zero(server, client19):
    client19.bump("Hits", b"k", b"c", 40)
    client19.bump("Groups", b"k", b"c", 40, super_column=b"s")
    client19.remove_counter(b"k", path("Hits", b"c"), ONE)
    client19.remove_counter(b"k", path("Groups"), ONE)
    server.kill()
    client19 = server.start().connect19()
    assert client19.row("Hits", b"k") == client19.row("Groups", b"k") == {}
    client19.bump("Hits", b"k", b"c", 2)
    client19.bump("Groups", b"k", b"c", 2, super_column=b"s")
    assert client19.row("Hits", b"k") == {b"c": 2}
    assert client19.row("Groups", b"k") == {b"s": {b"c": 2}}
