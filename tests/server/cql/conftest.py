"""Tests that leave the server as it was share one, since starting it is most of their time."""

import itertools
import tempfile
from pathlib import Path

import pytest

from support import native
from support.server import Server, storage_conf

NUMBERS = itertools.count()


@pytest.fixture(scope="module")
def shared():
    """Has the table app.t."""
    with tempfile.TemporaryDirectory(prefix="cln-") as folder:
        server = Server(Path(folder), storage_conf())
        try:
            wire = native.connect(server.start()).create_keyspace("app")
            wire("CREATE TABLE t (k int, c int, v text, PRIMARY KEY (k, c))")
            yield server
        finally:
            server.close()


@pytest.fixture(params=[3, 4], ids=["v3", "v4"])
def version(request):
    return request.param


@pytest.fixture
def wire(shared, version):
    return native.connect(shared, "app", version=version)


@pytest.fixture
def key():
    """A partition key that no other test has."""
    return next(NUMBERS)
