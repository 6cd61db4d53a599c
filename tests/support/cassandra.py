"""Real Apache Cassandra nodes for a test, from examples/cluster."""

import contextlib
import sys
from dataclasses import dataclass

from cassandra.auth import PlainTextAuthProvider
from cassandra.cluster import EXEC_PROFILE_DEFAULT, Cluster, ExecutionProfile
from cassandra.policies import WhiteListRoundRobinPolicy

from support import PATIENCE, SOURCE

sys.path.append(str(SOURCE))

from examples.cluster.ring import SUPERUSER, Options, Ring

LOGIN = (SUPERUSER, SUPERUSER)

# By default a node gives up on a write after 2 s, which a cold JVM on a busy machine can exceed.
LONG_TIMEOUTS = dict.fromkeys(
    (
        "read_request_timeout",
        "range_request_timeout",
        "write_request_timeout",
        "counter_write_request_timeout",
        "request_timeout",
        "native_transport_timeout",
    ),
    f"{PATIENCE}s",
)


@dataclass(frozen=True)
class RunningNode:
    """A node that someone else has started."""

    contact_point: str

    @property
    def address(self):
        return self.contact_point.rpartition(":")[0]

    @property
    def port(self):
        return int(self.contact_point.rpartition(":")[2])


@contextlib.contextmanager
def running(count=1, *, timeouts=LONG_TIMEOUTS, settings=None, **options):
    """Yields a Ring whose `nodes` are up. For `options`, see Options in examples/cluster/ring.py.

    They are disposable unless it says otherwise, which it must for a node to be restarted.
    A test that kills one node of several passes `timeouts={}`, so that the others do not wait long.
    """
    options = {"disposable": True, "settings": timeouts | (settings or {})} | options
    with Ring(Options(**options)) as ring:
        try:
            ring.start(count)
            yield ring
        finally:
            for node in ring.running():
                print(f"--- Cassandra on {node.contact_point}", node.daemon.log(), sep="\n")


def cluster_flags(*nodes):
    """For Server.start()."""
    return "--cluster", ",".join(node.contact_point for node in nodes)


def serving_tls(certificate, client_authority=None):
    """Options for running(), from Certificates of support.tls."""
    return {
        "tls_certificate": certificate.path,
        "tls_key": certificate.key,
        "tls_client_authority": client_authority and client_authority.path,
    }


@contextlib.contextmanager
def session(node, login=None, tls=None):
    """Yields a session of the Python driver, straight to this node and no other."""
    profile = ExecutionProfile(WhiteListRoundRobinPolicy([node.address]), request_timeout=PATIENCE)
    with Cluster(
        [node.address],
        node.port,
        protocol_version=4,
        execution_profiles={EXEC_PROFILE_DEFAULT: profile},
        auth_provider=login and PlainTextAuthProvider(*login),
        ssl_context=tls,
        connect_timeout=PATIENCE,
        control_connection_timeout=PATIENCE,
        schema_metadata_enabled=False,
        token_metadata_enabled=False,
    ) as cluster:
        yield cluster.connect()
