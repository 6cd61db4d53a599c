"""Runs each scenario in scenarios.py under Python 2.7, against a server of its own."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from support import BUILD, PATIENCE, SOURCE
from support.logins import SIMPLE, set_users
from support.server import storage_conf
from support.tls import Certificate

SCRIPT = Path(__file__).with_name("scenarios.py")
SCENARIOS = re.findall(r"^def scenario_(\w+)", SCRIPT.read_text(), re.MULTILINE)
SHIPPED = (SOURCE / "storage-conf.xml").read_text()


@pytest.fixture(scope="module")
def python2():
    if not shutil.which("micromamba") and not os.environ.get("CI"):
        pytest.skip("needs micromamba, to install Python 2.7")
    subprocess.run([SCRIPT.with_name("install"), BUILD / "pycassa"], check=True)
    return BUILD / "pycassa/env/bin/python"


def run(python2, server, *arguments):
    command = [python2, "-B", "-E", SCRIPT, f"127.0.0.1:{server.port19}", *arguments]
    subprocess.run(command, check=True, timeout=PATIENCE)


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_scenario(python2, new_server, scenario):
    run(python2, new_server(SHIPPED).start(), f"scenario_{scenario}")


@pytest.mark.parametrize("partitioner", ["Murmur3", "ByteOrdered", "OrderPreserving"])
def test_range_paging(python2, new_server, partitioner):
    server = new_server(f"<Storage><Partitioner>{partitioner}</Partitioner></Storage>").start()
    run(python2, server, "scenario_range_paging")


def test_schema_and_data_survive_a_kill(python2, new_server):
    server = new_server(SHIPPED).start()
    run(python2, server, "before_restart")
    server.kill()
    run(python2, server.start(), "after_restart")


def test_login_over_tls(python2, new_server, tmp_path):
    certificate = Certificate(tmp_path, "127.0.0.1", kind=["rsa:2048"])
    config = storage_conf(Authenticator=SIMPLE, TlsMinimumVersion="1.0", **certificate.settings())
    server = set_users(new_server(config), "app=secret", "App=app").start()
    run(python2, server, "scenario_range_paging", certificate.path)
