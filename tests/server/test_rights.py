"""Every method of both APIs, against every kind of user."""

import pytest
from classic.cassandra import Cassandra as Classic
from classic.cassandra import ttypes as classic
from thrift.Thrift import TApplicationException
from v19.cassandra import Cassandra as Modern
from v19.cassandra import ttypes as modern

from support import client as old
from support import v19 as new
from support.client import KEYSPACE, ONE
from support.logins import SIMPLE, log_in, set_users
from support.server import storage_conf

CONFIG = storage_conf(
    {"F": "", "G": "", "Counts": 'ValueType="CounterColumnType"'},
    Authenticator=SIMPLE,
    Partitioner="OrderPreservingPartitioner",
)
GRANTS = f"""
{KEYSPACE}=owner
Made=owner
Other=outsider
{KEYSPACE}.F.<ro>=reader
{KEYSPACE}.F.<rw>=writer
{KEYSPACE}.Counts.<rw>=writer
{KEYSPACE}.<rw>=designer
<modify-keyspaces>=admin
"""
USERS = ["owner", "outsider", "reader", "writer", "designer", "admin"]

# Who may make each kind of call. None has not logged in.
ANYBODY = {None, *USERS}
LOGGED_IN = set(USERS)
SEE = LOGGED_IN - {"outsider"}
READ = {"owner", "reader", "writer"}
WRITE = {"owner", "writer"}
ALTER_FAMILIES = {"owner", "designer", "admin"}
ALTER_KEYSPACE = {"owner", "admin"}

K, PATH, PARENT, ALL = KEYSPACE, old.path("F", b"c"), old.parent("F"), old.between()
CLASSIC = {
    "insert": (WRITE, K, "k", PATH, b"v", 1, ONE),
    "batch_insert": (WRITE, K, "k", {"F": [old.entry(b"c", b"v")]}, ONE),
    "batch_mutate": (WRITE, K, {"k": {"F": [old.write(b"c", b"v")]}}, ONE),
    "remove": (WRITE, K, "k", PATH, 0, ONE),
    "get": (READ, K, "k", PATH, ONE),
    "get_slice": (READ, K, "k", PARENT, ALL, ONE),
    "get_count": (READ, K, "k", PARENT, ONE),
    "multiget": (READ, K, ["k"], PATH, ONE),
    "multiget_slice": (READ, K, ["k"], PARENT, ALL, ONE),
    "get_key_range": (READ, K, "F", "", "", 1, ONE),
    "get_range_slice": (READ, K, PARENT, ALL, "", "", 1, ONE),
    "get_range_slices": (READ, K, PARENT, ALL, classic.KeyRange("", ""), ONE),
    "describe_keyspace": (SEE, K),
    "describe_ring": (SEE, K),
    "describe_splits": (LOGGED_IN, "", "", 1),
    "get_string_property": (SEE, "config file"),
    "get_string_list_property": (ANYBODY, "keyspaces"),
    "describe_keyspaces": (ANYBODY,),
    "describe_cluster_name": (ANYBODY,),
    "describe_partitioner": (ANYBODY,),
    "describe_version": (ANYBODY,),
}

PATH, PARENT, ALL = new.path("F", b"c"), new.parent("F"), new.between()
COLUMN, KEYS = modern.Column(b"c", b"v", 1), modern.KeyRange(b"", b"")
BATCH, CLAUSE = {b"k": {"F": [new.write(b"c", b"v")]}}, modern.IndexClause([], b"", 1)
SERIAL, NONE = modern.ConsistencyLevel.SERIAL, modern.Compression.NONE
MODERN = {
    "insert": (WRITE, b"k", PARENT, COLUMN, ONE),
    "add": (WRITE, b"k", new.parent("Counts"), modern.CounterColumn(b"c", 1), ONE),
    "cas": (WRITE, b"k", "F", [], [COLUMN], SERIAL, ONE),
    "batch_mutate": (WRITE, BATCH, ONE),
    "atomic_batch_mutate": (WRITE, BATCH, ONE),
    "remove": (WRITE, b"k", PATH, 0, ONE),
    "remove_counter": (WRITE, b"k", new.path("Counts"), ONE),
    "get": (READ, b"k", PATH, ONE),
    "get_slice": (READ, b"k", PARENT, ALL, ONE),
    "get_multi_slice": (READ, modern.MultiSliceRequest(b"k", PARENT, [])),
    "get_count": (READ, b"k", PARENT, ALL, ONE),
    "multiget_slice": (READ, [b"k"], PARENT, ALL, ONE),
    "multiget_count": (READ, [b"k"], PARENT, ALL, ONE),
    "get_range_slices": (READ, PARENT, ALL, KEYS, ONE),
    "get_paged_slice": (READ, "F", KEYS, b"", ONE),
    "get_indexed_slices": (READ, PARENT, CLAUSE, ALL, ONE),
    "describe_splits": (READ, "F", "", "", 1),
    "describe_splits_ex": (READ, "F", "", "", 1),
    "truncate": (WRITE, "F"),
    "set_keyspace": (SEE | {None}, K),
    "describe_keyspace": (SEE, K),
    "describe_ring": (SEE, K),
    "describe_local_ring": (SEE, K),
    "system_add_column_family": (ALTER_FAMILIES, new.family_def("New")),
    "system_update_column_family": (ALTER_FAMILIES, new.family_def("New", comment="changed")),
    "system_drop_column_family": (ALTER_FAMILIES, "New"),
    "system_add_keyspace": (ALTER_KEYSPACE, new.keyspace_def("Made", new.family_def("F", "Made"))),
    "system_update_keyspace": (ALTER_KEYSPACE, new.keyspace_def("Made")),
    "system_drop_keyspace": (ALTER_KEYSPACE, "Made"),
    "describe_keyspaces": (LOGGED_IN,),
    "describe_schema_versions": (LOGGED_IN,),
    "trace_next_query": (LOGGED_IN,),
    "set_cql_version": (LOGGED_IN, "3.0.0"),
    "execute_cql_query": (LOGGED_IN, b"", NONE),
    "execute_cql3_query": (READ, b'SELECT * FROM "F"', NONE, ONE),
    "prepare_cql_query": (LOGGED_IN, b"", NONE),
    "prepare_cql3_query": (SEE, b'SELECT * FROM "F"', NONE),
    "execute_prepared_cql_query": (LOGGED_IN, 1, []),
    "execute_prepared_cql3_query": (LOGGED_IN, 1, [], ONE),
    "describe_cluster_name": (ANYBODY,),
    "describe_partitioner": (ANYBODY,),
    "describe_snitch": (ANYBODY,),
    "describe_token_map": (ANYBODY,),
    "describe_version": (ANYBODY,),
}

REFUSALS = (classic.InvalidRequestException, modern.InvalidRequestException, TApplicationException)


@pytest.fixture
def server(new_server):
    return set_users(new_server(CONFIG), "".join(f"{user}=pw\n" for user in USERS), GRANTS).start()


def connect(server, user):
    return log_in(server.connect(), user, "pw", "Other" if user == "outsider" else KEYSPACE)


def connect19(server, user):
    return log_in(server.connect19(), user, "pw")


def is_allowed(client, method, args):
    try:
        getattr(client, method)(*args)
    except (classic.NotFoundException, modern.NotFoundException):
        pass
    except REFUSALS as refusal:
        reason = getattr(refusal, "why", None) or refusal.message
        if "may not" in reason or "not logged in" in reason:
            return False
        if "CQL2" not in reason and method not in (
            "get_indexed_slices",
            "execute_prepared_cql3_query",
        ):
            raise
    return True


@pytest.mark.parametrize(("service", "calls"), [(Classic, CLASSIC), (Modern, MODERN)])
def test_the_tables_name_every_method(service, calls):
    assert {name for name in vars(service.Iface) if name[0] != "_"} == {"login", *calls}


@pytest.mark.parametrize("user", [None, *USERS])
def test_every_call_is_checked(server, user):
    clients = server.connect(), server.connect19()
    if user:
        clients = connect(server, user), connect19(server, user)
    for client, calls in zip(clients, (CLASSIC, MODERN), strict=True):
        allowed = {name for name, (_, *args) in calls.items() if is_allowed(client, name, args)}
        assert allowed == {name for name, (users, *_) in calls.items() if user in users}

    if user not in WRITE:
        owner = connect19(server, "owner")
        assert owner.rows("F") == owner.rows("Counts") == {}
        assert owner.families().keys() == {"F", "G", "Counts"}


def test_one_forbidden_family_refuses_the_whole_batch(server):
    writer = connect19(server, "writer")
    with pytest.raises(new.Invalid, match='column family "G"'):
        writer.batch_mutate({b"k": {name: [new.write(b"c", b"v")] for name in "FG"}}, ONE)
    assert writer.row("F", b"k") == {}


def test_family_is_checked_in_the_keyspace_that_it_names(server):
    connect19(server, "admin").system_add_keyspace(new.keyspace_def("Other"))
    outsider = connect19(server, "outsider")
    outsider.set_keyspace("Other")
    for call in outsider.system_add_column_family, outsider.system_update_column_family:
        with pytest.raises(new.Invalid, match="may not"):
            call(new.family_def("F", KEYSPACE))


def test_rights_follow_the_latest_login(server):
    client = connect19(server, "owner")
    client.put("F", b"k", b"c", b"v")
    with pytest.raises(new.Invalid, match="may not"):
        log_in(client, "outsider", "pw").row("F", b"k")


def test_descriptions_leave_out_what_is_forbidden(server):
    for key in "abcdef":
        connect(server, "owner").put("G", key, b"c", b"v")
    assert len(connect(server, "owner").describe_splits("", "", 1)) > 2
    assert connect(server, "reader").describe_splits("", "", 1) == ["", ""]

    outsider = connect19(server, "outsider")
    assert [keyspace.name for keyspace in outsider.describe_keyspaces()] == ["system"]
    outsider.set_keyspace("system")
    with pytest.raises(new.Invalid, match="may not"):
        outsider.set_keyspace("Nonesuch")
    with pytest.raises(modern.NotFoundException):
        outsider.describe_keyspace("Other")
