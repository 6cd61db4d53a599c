"""The tests in this folder run in one process, and share one Cassandra node.

To save its start, leave examples/cluster/cassandra.py running and say where. Only the test of DROP
COMPACT STORAGE needs a setting that such a node lacks.

TEST_CASSANDRA=127.0.0.1:9042 /usr/bin/python3 -m pytest tests/store/cluster/test_cluster_blog.py
"""

import os
import uuid

import pytest

from support import cassandra

# Only a build with ThreadSanitizer reads this; see tests/threads/glib.c.
os.environ["TEST_MANY_CORES"] = "1"


@pytest.fixture(scope="session")
def node():
    """Has `contact_point`, `address` and `port`, and Murmur3Partitioner. No test may stop it."""
    if contact_point := os.environ.get("TEST_CASSANDRA"):
        yield cassandra.RunningNode(contact_point)
    else:
        with cassandra.running(settings={"drop_compact_storage_enabled": True}) as ring:
            yield ring.nodes[0]


@pytest.fixture(scope="session")
def cql(node):
    """A session of the Python driver, straight to the node."""
    with cassandra.session(node) as session:
        yield session


@pytest.fixture
def keyspace(cql):
    """A name that no keyspace on the node has. If the test creates it, it is dropped."""
    name = f"Test{uuid.uuid4().hex[:12]}"
    yield name
    cql.execute(f'DROP KEYSPACE IF EXISTS "{name}"')
