"""The C client against the real server. client.c has the ways a server can fail it."""

import pytest
from address_book import OUTPUT, SHIPPED, run

from support import SOURCE
from support.client import ONE, write


def test_address_book(new_server):
    assert run("c", new_server(SHIPPED).start().port) == (0, OUTPUT, "")


def test_large_reply(new_server):
    """More fields, and more bytes, than c_glib's own framed transport can take."""
    server = new_server(SHIPPED).start()
    columns = {f"{number:06}": f"value {number}" for number in range(50_000)}
    columns["works"] = "0123456789" * 2_000_000
    person = write(b"Zola", {name.encode(): value.encode() for name, value in columns.items()})
    server.connect().batch_mutate("Examples", {"writers": {"AddressBook": [person]}}, ONE)

    status, output, errors = run("c", server.port)
    assert (status, errors) == (0, "")
    lines = [*OUTPUT.splitlines(), "  Zola", *(f"    {k}: {v}" for k, v in columns.items())]
    whole = output.splitlines() == lines  # apart, or pytest would compute the difference
    assert whole


def test_manual_shows_the_output():
    assert OUTPUT in (SOURCE / "docs" / "clients.md").read_text()


@pytest.mark.parametrize(("language", "port"), [("cobol", 1), ("c", "many"), ("c", 70000)])
def test_bad_arguments(language, port):
    status, _, errors = run(language, port)
    assert status == 2
    assert errors.startswith("Usage:")
