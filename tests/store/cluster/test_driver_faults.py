"""Connections to a node that are cut or fall silent, by way of a relay on loopback."""

import contextlib
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from v19.cassandra import ttypes

from support import PATIENCE
from support.client import KEYSPACE
from support.disk import eventually
from support.relay import Relay
from support.server import storage_conf
from support.v19 import COUNTER, ONE, as_dict, between, parent, write

FAMILIES = {"Standard": "", "Counts": f'ValueType="{COUNTER}"'}
KEY = b"the watched row"


@pytest.fixture
def relay(node):
    with Relay(node, watched=KEY) as relay:
        yield relay


@pytest.fixture
def start(keyspace, relay, new_server):
    def make(settings=""):
        cluster = f"<ContactPoint>{relay.contact_point}</ContactPoint>{settings}"
        server = new_server(storage_conf(FAMILIES, Cluster=cluster).replace(KEYSPACE, keyspace))
        return server, server.start().connect19(keyspace)

    return make


def test_only_what_is_idempotent_is_sent_again(start, relay):
    _, db = start()

    @contextlib.contextmanager
    def cut(sightings):
        relay.sightings, relay.cuts_next = 0, True
        yield
        assert (relay.sightings, relay.cuts_next) == (sightings, False)

    with cut(sightings=1), pytest.raises(ttypes.TimedOutException):
        db.bump("Counts", KEY, b"c", 5)
    # The answer that was cut may be a heartbeat's, with a slow node still at work on the write.
    eventually(lambda: db.row("Counts", KEY))
    with cut(sightings=2):
        assert db.row("Counts", KEY) == {b"c": 5}
    with cut(sightings=2):
        db.put("Standard", KEY, b"c", b"v")
    # A cas reads first, and only its write has the new value.
    relay.watched = b"the new value"
    old, new = (ttypes.Column(b"c", value, 1) for value in (b"v", relay.watched))
    with cut(sightings=1), pytest.raises(ttypes.TimedOutException):
        db.cas(KEY, "Standard", [old], [new], ttypes.ConsistencyLevel.SERIAL, ONE)
    eventually(lambda: db.row("Standard", KEY) == {b"c": new.value})


def test_a_late_answer_goes_to_no_other_request(start, relay):
    server, db = start("<TimeoutInMS>3000</TimeoutInMS>")
    db.put("Standard", KEY, b"c", b"1")
    db.put("Standard", b"next", b"c", b"2")
    relay.holds_next = True
    with pytest.raises(ttypes.TimedOutException):
        db.row("Standard", KEY)
    threading.Timer(0.3, relay.answers_pass.set).start()
    assert db.row("Standard", b"next") == {b"c": b"2"}
    assert " is down" not in server.warnings()


def test_heartbeats_find_a_silent_node(start, relay):
    server, db = start(f"<TimeoutInMS>{PATIENCE * 1000}</TimeoutInMS>")
    db.bump("Counts", KEY, b"c")
    relay.holds_next = True
    with pytest.raises(ttypes.TimedOutException):
        db.bump("Counts", KEY, b"c")
    server.process.wait_for("is down: it has not answered")
    with pytest.raises(ttypes.UnavailableException):
        db.bump("Counts", KEY, b"c")
    relay.answers_pass.set()
    server.process.wait_for(r"node \S+ is up")
    assert db.row("Counts", KEY) == {b"c": 2}


def test_schema_changes_are_heard_on_a_new_connection(start, relay, cql, keyspace):
    _, db = start()
    relay.cuts_next = True
    assert db.row("Standard", KEY) == {}
    cql.execute(
        f'CREATE TABLE "{keyspace}"."Later" '
        "(key blob, column1 blob, value blob, PRIMARY KEY (key, column1))"
    )
    eventually(lambda: "Later" in db.families(keyspace))


def test_many_clients_share_the_streams(start, keyspace):
    server, db = start()
    keys = [b"%d" % number for number in range(500)]
    db.batch_mutate({key: {"Standard": [write(b"c", key)]} for key in keys}, ONE)

    def read_all(client):
        found = client.multiget_slice(keys, parent("Standard"), between(), ONE)
        return {key: as_dict(columns) for key, columns in found.items()}

    with ThreadPoolExecutor(12) as pool:
        for rows in pool.map(read_all, [server.connect19(keyspace) for _ in range(12)]):
            assert rows == {key: {b"c": key} for key in keys}
