"""Runs each scenario of the Python and the Node.js driver against a server of its own."""

import os
import re
import subprocess
import threading
from pathlib import Path

import pytest

from support import PATIENCE
from support.server import storage_conf

SCRIPTS = {
    "python": Path(__file__).with_name("scenarios.py"),
    "node": Path(__file__).with_name("scenarios.js"),
}
SCENARIOS = [
    (driver, name)
    for driver, script in SCRIPTS.items()
    for name in re.findall(r"^(?:def|async function) scenario_(\w+)", script.read_text(), re.M)
]


@pytest.fixture
def run(request, driver):
    """Calls a function of the driver's script, which may print "restart" and wait for a line."""
    if driver == "python":
        program, settings = [request.getfixturevalue("venv") / "bin/python", "-B", "-E"], {}
    else:
        folder = request.getfixturevalue("node_folder")
        program, settings = [folder / "node"], {"NODE_PATH": str(folder / "node_modules")}

    def call(server, *arguments):
        command = [*program, SCRIPTS[driver], str(server.cql_port), *arguments]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(command, env=os.environ | settings, text=True, **pipes) as child:
            watchdog = threading.Timer(2 * PATIENCE, child.kill)
            watchdog.start()
            try:
                while (line := child.stdout.readline()) == "restart\n":
                    server.stop()
                    server.start(cql_port=server.cql_port)
                    print(file=child.stdin, flush=True)
                assert (line, child.wait()) == ("done\n", 0)
            finally:
                watchdog.cancel()
                child.kill()

    return call


@pytest.mark.parametrize(("driver", "name"), SCENARIOS)
def test_scenario(run, shop, name):
    run(shop, f"scenario_{name}")


@pytest.mark.parametrize("partitioner", ["Murmur3", "Random", "ByteOrdered"])
@pytest.mark.parametrize("driver", SCRIPTS)
def test_tokens(run, new_server, partitioner):
    run(new_server(storage_conf(Partitioner=f"{partitioner}Partitioner")).start(), "tokens")


@pytest.mark.parametrize("driver", SCRIPTS)
def test_login_over_tls(run, guarded, certificate):
    run(guarded, "login", certificate.path)
