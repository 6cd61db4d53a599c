"""Runs a Valkey with its log on, on a free loopback port and in a temporary folder."""

import contextlib
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator

import process
from examples.cluster import launcher

# The log makes snapshots needless. It is still rewritten as it grows, by a child process.
SETTINGS = {"bind": launcher.LOOPBACK, "appendonly": "yes", "appendfsync": "everysec", "save": ""}


def version(program: str) -> str:
    if not shutil.which(program):
        sys.exit(f"there is no program {program}; give a valkey-server with --valkey")
    said = subprocess.run([program, "--version"], capture_output=True, text=True).stdout
    found = re.match(r"Valkey server v=(\S+)", said)
    if not found:
        sys.exit(f"{program} is not Valkey; give a valkey-server with --valkey")
    return found[1]


@contextlib.contextmanager
def running(program: str) -> Iterator[process.Server]:
    port, _ = launcher.two_free_ports()
    with process.temporary_folder() as folder:
        command = [program]
        for name, value in (SETTINGS | {"port": str(port), "dir": str(folder)}).items():
            command += [f"--{name}", value]
        with process.started("Valkey", command, folder, "Ready to accept") as (pid, _log):
            yield process.Server(port, pid, folder)
