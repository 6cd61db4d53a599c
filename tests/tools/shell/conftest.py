import pytest

from support.shell import Shell, shell_conf


@pytest.fixture
def server(new_server):
    return new_server(shell_conf()).start()


@pytest.fixture
def shell(server):
    return Shell(server)


@pytest.fixture
def shell19(server):
    return Shell(server, api="19.x")
