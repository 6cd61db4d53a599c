"""The driver's own interface, through tests/client/cql/live.c."""

import subprocess

from support import BUILD


def test_the_driver_against_a_node(node, cql, keyspace):
    name = keyspace.lower()
    cql.execute(
        f"CREATE KEYSPACE {name} "
        "WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}"
    )
    try:
        program = [BUILD / "tests/client/cql/live", node.contact_point, name]
        subprocess.run(program, check=True, timeout=300)
    finally:
        cql.execute(f"DROP KEYSPACE {name}")
