"""Users for a server under test."""

from classic.cassandra import ttypes as classic
from v19.cassandra import ttypes as modern

from support import v19
from support.client import KEYSPACE

SIMPLE = "org.apache.cassandra.auth.SimpleAuthenticator"


def set_users(server, passwords, grants):
    """Writes the text of passwd.properties and of access.properties beside the server's file."""
    for name, text in ("passwd", passwords), ("access", grants):
        path = server.folder / f"{name}.properties"
        path.touch(0o600)
        path.write_bytes(text.encode())
    return server


def login_args(client, name, password, keyspace=KEYSPACE):
    credentials = {"username": name, "password": password}
    if isinstance(client, v19.Client):
        return (modern.AuthenticationRequest(credentials),)
    return keyspace, classic.AuthenticationRequest(credentials)


def log_in(client, *args):
    client.login(*login_args(client, *args))
    return client
