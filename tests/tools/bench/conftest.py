import pytest

from support.bench import SCHEMA, Bench


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)


@pytest.fixture
def ready_server(new_server):
    """A server that has the benchmark's keyspace in its file."""
    return new_server(SCHEMA).start()
