"""Installs the clients in the build directory, and makes servers for them."""

from pathlib import Path

import pytest

from support import SOURCE
from support.drivers import install
from support.logins import SIMPLE, set_users
from support.server import storage_conf
from support.tls import Certificate

HERE = Path(__file__).parent


@pytest.fixture(scope="session")
def venv():
    return install("python")


@pytest.fixture(scope="session")
def node_folder():
    return install("node")


@pytest.fixture
def shop(new_server):
    """A server with the Thrift families of the shipped file, and with all of schema.cql."""
    server = new_server((SOURCE / "storage-conf.xml").read_text()).start()
    db = server.connect_cql()
    for statement in (HERE / "schema.cql").read_text().split(";\n")[:-1]:
        db(statement)
    db.close()
    return server


@pytest.fixture
def certificate(tmp_path):
    return Certificate(tmp_path, "server")


@pytest.fixture
def guarded(new_server, certificate):
    """A server that wants TLS and a login. Of its two users, only "app" may use its keyspace."""
    server = new_server(storage_conf(Authenticator=SIMPLE, **certificate.settings()))
    return set_users(server, "app=secret\nguest=welcome", "Library=app").start()
