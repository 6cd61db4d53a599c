"""The procedures of docs/operations.md for getting data back, run as they are printed."""

import re
import shlex
import shutil
import subprocess

import pytest

from support import PATIENCE, SOURCE, v19
from support.backup import catch_up, folder_of, text_of
from support.process import Process
from support.server import PROGRAM, storage_conf

PAGE = (SOURCE / "docs/operations.md").read_text()
COUNTS = 'ValueType="CounterColumnType"'


class Operator:
    """Has a server in the place of the systemd unit."""

    def __init__(self, server):
        self.server = server
        self.moment = catch_up(server)
        self.second_port = None

    def localize(self, line):
        server = self.server
        for printed, here in {
            "sudo ": "",
            "/var/lib/colonnade": server.data_dir,
            "/mnt/backup/colonnade": folder_of(server),
            "/etc/colonnade/storage-conf.xml": server.config_path,
            "/var/tmp/rescue": server.folder / "rescue",
            "2027-01-04T14:05:00Z": text_of(self.moment),
        }.items():
            line = line.replace(printed, str(here))
        ports = {"9161": server.port19, "19161": self.second_port or 0}
        line = re.sub(r"(?<=[ :])1?9161\b", lambda it: str(ports[it[0]]), line)
        return re.sub(r"(^|\| *)colonnade ", rf"\1{PROGRAM} ", line)

    def run(self, line):
        line = self.localize(line)
        if line.startswith("systemctl"):
            getattr(self.server, line.split()[1])()
        else:
            command = ["bash", "-o", "pipefail", "-c", line]
            subprocess.run(command, cwd=self.server.folder, check=True, timeout=PATIENCE)

    def follow(self, block):
        for line in block:
            self.run(line)

    def client(self):
        return self.server.connect19("Library")


def blocks(title):
    """Returns the commands of each block of code in a section."""
    section = re.search(rf"^### {title}\n(.*?)^##", PAGE, re.M | re.S)[1]
    found = re.findall(r"```sh\n(.*?)```", section, re.S)
    return [block.replace("\\\n", "").replace("|\n", "|").splitlines() for block in found]


@pytest.fixture
def operator(new_server):
    config = storage_conf({"Loans": "", "Visits": COUNTS}, BackupDirectory="backup")
    operator = Operator(new_server(config.replace(v19.KEYSPACE, "Library")).start())
    operator.client().put("Loans", b"ann", b"Emma", b"May")
    operator.client().bump("Visits", b"ann", b"all", 3)
    operator.moment = catch_up(operator.server)
    return operator


GOOD = {b"ann": {b"Emma": b"May"}}


def do_harm(operator):
    client = operator.client()
    client.remove(b"ann", v19.path("Loans"), 2, v19.ONE)
    client.put("Loans", b"bob", b"junk", b"junk")
    client.bump("Visits", b"ann", b"all", 100)
    catch_up(operator.server)


@pytest.mark.parametrize("is_written_since", [False, True])
def test_a_truncated_family(operator, is_written_since):
    undo, merge = blocks("A family was dropped or truncated")
    client = operator.client()
    client.truncate("Loans")
    since = {b"bob": {b"note": b'"Loans_undropped"'}} if is_written_since else {}
    for key, row in since.items():
        client.put("Loans", key, *next(iter(row.items())))
    operator.follow(undo)
    if is_written_since:
        operator.follow(merge)
    assert client.rows("Loans") == GOOD | since
    assert set(client.families("Library")) == {"Loans", "Visits"}


def test_a_bad_deploy(operator):
    do_harm(operator)
    operator.follow(*blocks("A bad deploy changed data at a known time"))
    assert operator.client().rows("Loans") == GOOD
    assert operator.client().row("Visits", b"ann") == {b"all": 3}
    catch_up(operator.server)


def test_one_family(operator):
    do_harm(operator)
    (restore, serve), copy = blocks("One family is needed from the backup")
    operator.run(restore)
    second = Process(shlex.split(operator.localize(serve)), operator.server.folder / "second.log")
    try:
        operator.second_port = second.wait_for(r"19\.x Thrift API on \S+:(\d+)")[1]
        operator.follow(copy)
    finally:
        second.close()
    assert operator.client().rows("Loans") == GOOD
    assert operator.client().row("Visits", b"ann") == {b"all": 103}


def test_a_lost_machine(operator):
    operator.server.kill()
    shutil.rmtree(operator.server.data_dir)
    operator.server.start().process.wait_for("the backup of other data")
    operator.follow(*blocks("The machine or its disk is lost"))
    assert operator.client().rows("Loans") == GOOD
    assert operator.client().row("Visits", b"ann") == {b"all": 3}
