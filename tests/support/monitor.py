"""What a monitor sees of a server that was started with a --metrics-port."""

import http.client
import json

from prometheus_client.parser import text_string_to_metric_families

from support import PATIENCE
from support.server import run


def port_of(server):
    return int(server.process.wait_for(r"metrics on \S+:(\d+)")[1])


def get(server, path, method="GET", tls=None):
    """Returns the status and the body."""
    kind = http.client.HTTPSConnection if tls else http.client.HTTPConnection
    options = {"context": tls} if tls else {}
    connection = kind("127.0.0.1", port_of(server), timeout=PATIENCE, **options)
    try:
        connection.request(method, path)
        response = connection.getresponse()
        return response.status, response.read().decode()
    finally:
        connection.close()


def samples(server):
    code, text = get(server, "/metrics")
    assert code == 200
    return [each for family in text_string_to_metric_families(text) for each in family.samples]


def metric(server, name, **labels):
    """Returns the sum of the samples that have these labels, of which there must be some."""
    found = [
        each.value
        for each in samples(server)
        if each.name == f"colonnade_{name}" and labels.items() <= each.labels.items()
    ]
    assert found, f"there is no {name} with {labels}"
    return sum(found)


def status(server):
    """What `colonnade status --json` says, whether or not the server is healthy."""
    return json.loads(run("status", "--json", "--data-dir", server.data_dir).stdout)
