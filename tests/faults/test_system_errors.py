"""An error of the system, at any step of a command, is named as what it is, and never as damage."""

import errno
import itertools
import os
import re
import shutil
import subprocess

import pytest

from support import EFFORT, PATIENCE, v19
from support.command import run
from support.disk import Disk, fault
from support.process import FAULT
from support.server import PROGRAM, storage_conf

CALLS = {
    errno.EMFILE: ["open"],
    errno.EACCES: ["open", "rename", "remove"],
    errno.EIO: ["read", "write", "sync"],
    errno.ENOSPC: ["write", "sync"],
}
COMMANDS = {
    "check": ["check", "--thrift-port=0", "--thrift19-port=0", "--cql-port=0", "storage-conf.xml"],
    "dry-run": ["scrub", "--dry-run"],
    "scrub": ["scrub"],
    "compact": ["compact"],
    "snapshot": ["snapshot", "{}/new-copy"],
    "restore": ["restore", "{}/copy"],
}
ROW = {b"%03d" % number: bytes(100 if number % 50 else 5000) for number in range(100)}


@pytest.fixture
def disk(new_server):
    """Has a snapshot, and a store with tables, a blob file and an unreplayed log."""
    disk = Disk(new_server(storage_conf()))
    client = disk.server.start().connect19()
    for key in b"old", b"new":
        client.batch_mutate({key: {"Standard": [v19.write(*it) for it in ROW.items()]}}, v19.ONE)
        if key == b"old":
            run("snapshot", "--data-dir", disk.root, disk.root / "copy")
    disk.server.kill()
    (disk.root / "colonnade/admin-socket").unlink()
    return disk


def attempt(disk, name, environment):
    target = disk.root / "restored" if name == "restore" else disk.root
    command = [PROGRAM, *(it.format(disk.root) for it in COMMANDS[name]), "--data-dir", target]
    options = {"cwd": disk.server.folder, "env": environment, "timeout": PATIENCE}
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


@pytest.mark.parametrize("name", COMMANDS)
def test_calls_fail_in_turn(disk, rng, name):
    original = shutil.copytree(disk.root, disk.server.folder / "original")
    # RocksDB pauses for a second after a failed write, so those that write get fewer turns.
    stride = max((1200 if name in ("scrub", "compact") else 120) // EFFORT, 1)
    failures = 0
    for cause, calls in CALLS.items():
        for nth in itertools.count(rng.randint(1, min(stride, 20)), stride):
            shutil.rmtree(disk.root)
            shutil.copytree(original, disk.root)
            done = attempt(disk, name, disk.attach(fault(calls, nth, cause)))
            said = done.stdout + done.stderr
            assert not re.search("(?i)damage|corrupt", said)
            assert not FAULT.search(said)
            assert done.returncode in ((0, 1) if disk.struck() else (0,)), said
            if not disk.struck():
                break
            if done.returncode:
                failures += 1
                # RocksDB loses the cause when it only tests whether it can open a path.
                assert os.strerror(cause) in said or "could not open" in said
                assert not (disk.root / "new-copy/SHA256SUMS").exists()
                assert "rows checked: 2, columns: 200; nothing is wrong" in run(
                    "scrub", "--dry-run", "--data-dir", disk.root
                )
    assert failures
