"""Far more data than the process may hold."""

import resource
from collections import deque
from itertools import islice

import pytest
from classic.cassandra.ttypes import InvalidRequestException

from support.client import KEYSPACE, ONE, between, named, parent, write
from support.limits import MB, SANITIZED, cap, fill, memory
from support.server import storage_conf

pytestmark = pytest.mark.skipif(SANITIZED, reason="measures memory")


def test_rows_of_one_size_give_way_to_rows_of_another(new_server):
    """A few of each size stay in use, scattered over the memory that the next size needs."""
    setting = 256
    server = new_server(storage_conf(MemoryInMB=setting)).start()
    in_use = deque()
    for size in (1100, 2300, 1400, 2900):
        client = server.connect()
        keys = [f"{size}.{number}" for number in range(setting * MB // 2 // size)]
        for start in range(0, len(keys), 20):
            batch = keys[start : start + 20]
            rows = {key: {"Standard": [write(b"c", bytes(size))]} for key in batch}
            client.batch_mutate(KEYSPACE, rows, ONE)
        for start in range(0, len(keys), 20):
            batch = keys[start : start + 20]
            in_use.extend(batch[::10])
            in_use.rotate(10)
            asked = [*batch, *islice(in_use, 10)]
            found = client.multiget_slice(KEYSPACE, asked, parent("Standard"), named(b"c"), ONE)
            assert [len(found[key][0].column.value) for key in batch] == [size] * len(batch)
    assert memory(server, "VmHWM") < setting * MB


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


@pytest.mark.parametrize("family", ["Standard", "Super"])
def test_cap_below_the_limits(new_server, family):
    server = new_server(storage_conf(MemoryInMB=64)).start()
    fill(server.connect(), family, 250, size=16 * 1024)
    client = server.restart().connect()
    columns = parent(family, b"s" if family == "Super" else None)
    assert client.get_count(KEYSPACE, "huge", columns, ONE) == 250 * 64
    cap(server, resource.RLIMIT_DATA, memory(server, "VmData") + 150 * MB)
    with pytest.raises(InvalidRequestException, match="no memory"):
        client.row(family, "huge")
    assert len(client.get_slice(KEYSPACE, "huge", columns, between(count=100), ONE)) == 100
