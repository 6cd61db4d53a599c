"""On a cluster, the server answers as Apache Cassandra did, as far as CQL can tell."""

import contextlib

import pytest
from classic.cassandra import Cassandra

from support import SOURCE, cassandra, v19
from support.recorded import read_cases, wrong_steps
from support.server import Server, storage_conf

CONFORMANCE = SOURCE / "tests/conformance"

# The folder classic-collating is missing because Cassandra no longer has its partitioner.
PARTITIONERS = {"classic": "Random", "classic-ordered": "OrderPreserving", "v19": "Murmur3"}

CASES = {
    f"{folder}/{case['name']}": case
    for folder in PARTITIONERS
    for file in sorted((CONFORMANCE / folder).glob("*.jsonl"))
    for case in read_cases(file)
}

# For each case that cannot pass, the reasons, each with the steps that it breaks. Exactly those
# steps must fail.
CANNOT_PASS = {
    "v19/cql: a table is rows of composite columns": {
        "Cassandra no longer keeps a CQL row as columns with composite names, so a table that is"
        " not (key, column1[, column2], value) is refused": [12, 13, 14]
    },
    "v19/indexes 3": {
        "a column is written twice with one timestamp, and the cluster keeps the value that is"
        " greater as unsigned bytes, where 2.1 compared signed ones": [48, 51, 72]
    },
}


def names_in(folder):
    return [name for name in CASES if name.startswith(f"{folder}/")]


@pytest.fixture(scope="module")
def ordered_node():
    with cassandra.running(partitioner="OrderPreserving") as ring:
        yield ring.nodes[0]


@pytest.fixture(scope="module")
def front(request, tmp_path_factory):
    """A server with a folder's storage-conf.xml, on a node with that folder's partitioner."""
    folder, partitioner = request.param, PARTITIONERS[request.param]
    config = (CONFORMANCE / folder / "storage-conf.xml").read_text()
    with contextlib.ExitStack() as cleanup:
        if partitioner == "Murmur3":
            node = request.getfixturevalue("node")
        elif partitioner == "OrderPreserving":
            node = request.getfixturevalue("ordered_node")
        else:
            (node,) = cleanup.enter_context(cassandra.running(partitioner=partitioner)).nodes
        server = Server(tmp_path_factory.mktemp(folder), config)
        cleanup.callback(server.close)
        yield server.start(*cassandra.cluster_flags(node))


def drop_leftovers(client, case):
    """A node that outlives the tests may have the case's keyspace from a run that was cut short."""
    first = case["steps"][0]
    if first["call"] == "system_add_keyspace":
        with contextlib.suppress(v19.Invalid):
            client.system_drop_keyspace(first["args"]["ks_def"]["name"])


@pytest.mark.parametrize(
    ("front", "name"),
    [pytest.param(it, name, id=name) for it in PARTITIONERS for name in names_in(it)],
    indirect=["front"],
    scope="module",
)
def test_case(front, name):
    case = CASES[name]
    if case["api"] == "v19":
        service, client = v19.Cassandra, front.connect19(None)
        drop_leftovers(client, case)
    else:
        service, client = Cassandra, front.connect()
    wrong = dict(wrong_steps(service, client, case, on_cluster=True))
    spoiled = {number for steps in CANNOT_PASS.get(name, {}).values() for number in steps}
    surprises = [wrong[number] for number in wrong if number not in spoiled]
    assert not surprises, "\n".join([f"steps {list(wrong)} went wrong", *surprises[:3]])
    assert wrong.keys() == spoiled, "a step that is listed as one that cannot pass has passed"


def test_paging_finds_keys_that_the_cluster_orders_otherwise(new_server, ordered_node):
    """Its OrderPreservingPartitioner sorts text as UTF-16, and any other key as its hex."""
    server = new_server(storage_conf({"F": ""})).start(*cassandra.cluster_flags(ordered_node))
    db = server.connect19()
    keys = [b"0", b"\x01\xff", b"a", b"ff", b"\xff", "\U0001f600".encode(), "\uffee".encode()]
    db.batch_mutate({key: {"F": [v19.write(b"c", b"")]} for key in keys}, v19.ONE)
    assert list(db.rows("F")) == keys
    for place, key in enumerate(keys):
        assert list(db.rows("F", start_key=key, end_key=b"")) == keys[place:]
        assert list(db.rows("F", start_key=b"", end_key=key)) == keys[: place + 1]


def test_every_case_that_cannot_pass_exists():
    assert all(map(names_in, PARTITIONERS))
    assert CANNOT_PASS.keys() <= CASES.keys()
