import pytest

from support.move import EVERY_KIND
from support.server import storage_conf


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """A copy keeps its state in the working directory."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def source(new_server):
    return new_server(storage_conf(EVERY_KIND)).start()


@pytest.fixture
def target(new_server):
    """Lacks most of the families."""
    return new_server(storage_conf({"Standard": ""})).start()
