"""What a running server takes of the machine, and what it may take."""

import re
import resource
from pathlib import Path

from support.client import KEYSPACE, ONE, write
from support.server import PROGRAM

MB = 1 << 20

# A sanitizer keeps freed memory and maps terabytes, so memory says nothing about the server then.
SANITIZED = re.search(rb"__[at]san_init", PROGRAM.read_bytes())


def memory(server, figure):
    status = Path(f"/proc/{server.process.child.pid}/status").read_text()
    return int(re.search(rf"{figure}:\s*(\d+) kB", status)[1]) * 1024


def cap(server, what, most):
    """Lowers a limit of the running server, and returns what it was."""
    before, hard = resource.prlimit(server.process.child.pid, what)
    resource.prlimit(server.process.child.pid, what, (most, hard))
    return before


def fill(client, family, megabytes, size=MB):
    """Makes the row "huge". In a super family, all of it is one super column."""
    for part in range(megabytes):
        columns = {b"%d.%d" % (part, n): bytes(size) for n in range(MB // size)}
        entries = {b"s": columns} if family == "Super" else columns
        changes = [write(*entry) for entry in entries.items()]
        client.batch_mutate(KEYSPACE, {"huge": {family: changes}}, ONE)
