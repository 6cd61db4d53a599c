"""The address book in each language, with a client generated there and then."""

import socket
import time

import pytest
from address_book import OUTPUT, SHIPPED, run

from support.client import ONE, between, parent

pytestmark = pytest.mark.parametrize("language", ["c", "java", "perl", "php", "python", "ruby"])


def test_address_book(new_server, language):
    server = new_server(SHIPPED).start()
    # Over what another language has written and deleted.
    assert run("c", server.port)[0] == 0
    before = time.time_ns() // 1000
    assert run(language, server.port) == (0, OUTPUT, "")

    row = server.connect().get_slice("Examples", "writers", parent("AddressBook"), between(), ONE)
    people = [entry.super_column for entry in row]
    assert [person.name.decode() for person in people] == ["Austen", "Brontë", "Hugo"]
    for column in (column for person in people for column in person.columns):
        assert before < column.timestamp < time.time_ns() // 1000


def test_server_without_the_keyspace(server, language):
    status, output, errors = run(language, server.port)
    assert (status, output) == (1, "")
    assert errors.startswith("refused: ")
    assert "Examples" in errors


def test_no_server(language):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        port = unused.getsockname()[1]
        status, output, errors = run(language, port)
    assert (status, output) == (1, "")
    assert errors.splitlines()[-1].startswith(f"no answer on port {port}: ")
