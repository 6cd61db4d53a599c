"""/metrics, /healthz, the slow-call log, and what systemd is told."""

import os
import re
import socket

import pytest

from support import PATIENCE, SOURCE, v19
from support.client import KEYSPACE, ONE, path, write
from support.logins import SIMPLE, log_in, set_users
from support.monitor import get, metric, port_of, samples
from support.server import FAMILIES, storage_conf
from support.tls import Certificate, trusting

ODD = 'a "quoted" \\ name'


@pytest.fixture
def server(new_server):
    odd = f"<ColumnFamily Name='{ODD}'/>"
    return new_server(storage_conf(FAMILIES, odd, MetricsPort=0)).start()


def test_calls_by_api_method_and_family(server):
    for number in range(5):  # on several connections, so on several loops
        server.connect().put("Standard", "k", b"c", b"v", number)
    client = server.connect19()
    client.row(ODD, b"k")
    client.rows("Super")
    server.connect().batch_mutate(
        KEYSPACE, {"k": {"Standard": [write(b"c", b"")], ODD: [write(b"c", b"")]}}, ONE
    )
    standard = {"api": "classic", "method": "insert", "keyspace": KEYSPACE, "family": "Standard"}
    assert metric(server, "calls_total", **standard) == 5
    assert metric(server, "calls_total", api="19.x", method="get_slice", family=ODD) == 1
    assert metric(server, "calls_total", method="get_range_slices", family="Super") == 1
    assert metric(server, "calls_total", method="batch_mutate", family="") == 1
    assert metric(server, "call_errors_total") == 0

    buckets = [
        each.value
        for each in samples(server)
        if each.name.endswith("_bucket") and standard.items() <= each.labels.items()
    ]
    assert buckets == sorted(buckets)
    assert buckets[-1] == metric(server, "call_seconds_count", **standard) == 5
    assert metric(server, "call_seconds_sum", **standard) > 0


def test_errors(server, client19):
    for call in (
        lambda: client19.put("Longs", b"k", b"short", b"v"),
        lambda: client19.put("Nowhere", b"k", b"c", b"v"),
        lambda: client19.system_drop_column_family("Standard"),
    ):
        with pytest.raises(v19.Invalid):
            call()
    with pytest.raises(v19.ttypes.NotFoundException):
        client19.get(b"k", v19.path("Standard", b"c"), v19.ONE)
    client19.put("Standard", b"k", b"c", b"v")
    assert metric(server, "call_errors_total", fault="client", family="Longs") == 1
    assert metric(server, "call_errors_total", fault="client", method="insert", family="") == 1
    assert metric(server, "call_errors_total", method="system_drop_column_family") == 1
    assert metric(server, "call_errors_total") == 3
    assert "Nowhere" not in get(server, "/metrics")[1]


def test_mixed_timestamp_units_show(server, client):
    client.put("Standard", "k", b"c", b"microseconds", 1_700_000_000_000_000)
    for late in range(3):
        client.put("Standard", "k", b"c", b"milliseconds", 1_700_000_001_000 + late)
    assert metric(server, "ignored_writes_total", family="Standard") == 3
    client.remove(KEYSPACE, "k", path("Standard"), 1_700_000_002_000, ONE)
    assert metric(server, "ignored_writes_total") == 4


def test_connections_disk_and_cache(server):
    clients = [server.connect() for _ in range(3)]
    for client in clients:
        client.put("Standard", "k", b"c", b"v")
        client.row("Standard", "k")
    assert metric(server, "connections") == 3
    assert metric(server, "cache_hits_total") >= 3
    assert 0 < metric(server, "cache_bytes") < metric(server, "cache_capacity_bytes")
    assert metric(server, "disk_free_bytes") > 0
    assert metric(server, "writable") == 1
    assert metric(server, "disk_bytes") == 0
    assert metric(server.restart(), "disk_bytes") > 0


def test_dropped_family_is_forgotten(server, client19):
    client19.system_add_column_family(v19.family_def("Brief"))
    client19.put("Brief", b"k", b"c", b"v")
    client19.truncate("Brief")
    assert metric(server, "calls_total", family="Brief") == 2
    client19.system_drop_column_family("Brief")
    assert "Brief" not in get(server, "/metrics")[1]


def test_every_metric_is_documented(server):
    manual = (SOURCE / "docs/monitoring.md").read_text()
    names = re.findall(r"^# TYPE (?:colonnade_)?(\w+)", get(server, "/metrics")[1], re.MULTILINE)
    assert [name for name in names if f"`{name}`" not in manual] == []


def test_http(server):
    assert get(server, "/healthz?probe=1") == (200, "ok\n")
    assert get(server, "/healthz", "HEAD") == (200, "")
    assert get(server, "/nothing")[0] == 404
    assert get(server, "/metrics", "POST")[0] == 405


@pytest.mark.parametrize(
    ("request_", "status"),
    [
        (b"GET /healthz HTTP/1.0\n\n", b"200"),
        (b"\x80\x01\0\1", b"400"),
        (b"GET /" + b"x" * 100_000, b"400"),
        (b"GET  /healthz HTTP/1.1\r\n\r\n", b"400"),
    ],
    ids=["bare", "thrift", "endless", "spaced"],
)
def test_odd_requests(server, request_, status):
    with socket.create_connection(("127.0.0.1", port_of(server)), PATIENCE) as connection:
        connection.sendall(request_)
        assert connection.makefile("rb").read().split()[1] == status


def test_port_stays_open_when_the_others_are_full(new_server):
    server = new_server(storage_conf(MetricsPort=0, MaxConnections=1)).start()
    server.connect().describe_version()
    with pytest.raises(Exception, match="MaxConnections"):
        server.connect().describe_version()
    assert metric(server, "limit_refusals_total", setting="MaxConnections") == 1


def test_tls(new_server, tmp_path):
    certificate = Certificate(tmp_path, "server")
    server = new_server(storage_conf(MetricsPort=0, **certificate.settings())).start()
    assert get(server, "/healthz", tls=trusting(certificate)) == (200, "ok\n")
    status, text = get(server, "/metrics")
    assert (status, "needs TLS" in text) == (503, True)


def test_slow_calls_are_logged_without_their_data(new_server):
    server = new_server(storage_conf(SlowCallInMS=1, Authenticator=SIMPLE))
    set_users(server, "ann=secret", f"{KEYSPACE}=ann").start()
    client = server.connect()
    with pytest.raises(Exception, match="credentials"):
        log_in(client, "ann", "wrong")  # which is answered late on purpose
    columns = [write(b"private%d" % number, b"private") for number in range(50_000)]
    log_in(client, "ann", "secret").batch_mutate(KEYSPACE, {"private": {"Standard": columns}}, ONE)
    server.process.wait_for(
        r'slow call: classic batch_mutate on "Library"."Standard" from 127.0.0.1 took \d+ ms'
    )
    assert not re.search("private|slow call: classic login", server.warnings())


def test_systemd_is_told_when_it_is_ready_and_stopping(new_server):
    server = new_server()
    path = os.fspath(server.folder / "notify")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(path)
        manager.settimeout(PATIENCE)
        server.launch(env=os.environ | {"NOTIFY_SOCKET": path})
        assert manager.recv(100).splitlines() == [b"READY=1", b"STATUS=Serving"]
        assert any("ready" in line for line in server.process.log())
        server.stop()
        assert manager.recv(100) == b"STOPPING=1"
