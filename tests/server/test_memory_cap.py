"""Reads of far more than the process may allocate."""

import resource

import pytest
from classic.cassandra.ttypes import InvalidRequestException

from support.client import KEYSPACE, ONE, between, parent
from support.limits import MB, SANITIZED, cap, fill, memory
from support.server import storage_conf

pytestmark = pytest.mark.skipif(SANITIZED, reason="measures memory")


@pytest.mark.parametrize("family", ["Standard", "Super"])
def test_whole_huge_row_under_a_memory_cap(new_server, family):
    server = new_server(storage_conf(MemoryInMB=64, MaxBufferedInMB=32)).start()
    fill(server.connect(), family, 400)
    server.restart()
    crowd = [server.connect() for _ in range(24)]
    crowd[0].get_key_range(KEYSPACE, "Longs", "", "", 1, ONE)  # starts the workers
    cap(server, resource.RLIMIT_DATA, memory(server, "VmData") + 300 * MB)
    for client in crowd:
        client.send_get_slice(KEYSPACE, "huge", parent(family), between(count=2**31 - 1), ONE)
    for client in crowd:
        with pytest.raises(InvalidRequestException, match="MaxBufferedInMB"):
            client.recv_get_slice()
    assert crowd[0].get_count(KEYSPACE, "huge", parent(family), ONE) in (1, 400)


def test_cap_below_the_limits(new_server):
    server = new_server(storage_conf(MemoryInMB=64)).start()
    fill(server.connect(), "Standard", 250, size=16 * 1024)
    client = server.restart().connect()
    assert client.get_count(KEYSPACE, "huge", parent("Standard"), ONE) == 250 * 64
    cap(server, resource.RLIMIT_DATA, memory(server, "VmData") + 150 * MB)
    with pytest.raises(InvalidRequestException, match="no memory"):
        client.row("Standard", "huge")
    assert len(client.row("Standard", "huge", count=100)) == 100
