"""Limits a server's memory, with the kernel's page cache where a cgroup can be made for it."""

import contextlib
import re
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Limit:
    megabytes: int
    cgroup: Path | None  # in which each server gets a cgroup; without one, files stay in memory

    @property
    def own_megabytes(self) -> int:
        """The heap, or MemoryInMB. Cassandra needs about 270 MB more, and the page cache some."""
        return self.megabytes // 3


def own_cgroup() -> Path:
    """A cgroup that is made in this one stays under whatever limits the script itself has."""
    lines = Path("/proc/self/cgroup").read_text()
    if version_1 := re.search(r"^\d+:memory:/(.*)", lines, re.MULTILINE):
        return Path("/sys/fs/cgroup/memory", version_1[1])
    return Path("/sys/fs/cgroup", lines.partition("0::/")[2].strip())


@contextlib.contextmanager
def confined(limit: Limit | None) -> Iterator[list[str]]:
    """Yields the words to put before a command. Its process must have ended before this does."""
    if not limit or not limit.cgroup:
        yield []
        return
    if not (limit.cgroup / "cgroup.procs").exists():
        raise OSError(f"{limit.cgroup} is no cgroup")
    cgroup = Path(tempfile.mkdtemp(prefix="colonnade-bench-", dir=limit.cgroup))
    try:
        if (cgroup / "memory.limit_in_bytes").exists():
            size, swap = cgroup / "memory.limit_in_bytes", cgroup / "memory.swappiness"
        elif (cgroup / "memory.max").exists():
            size, swap = cgroup / "memory.max", cgroup / "memory.swap.max"
        else:
            raise OSError(f"{limit.cgroup} does not give its children the memory controller")
        size.write_text(str(limit.megabytes << 20))
        if swap.exists():
            swap.write_text("0")
        yield ["sh", "-c", 'echo $$ > "$0" && exec "$@"', str(cgroup / "cgroup.procs")]
    finally:
        cgroup.rmdir()


def find_limit(megabytes: int, cgroup: Path | None) -> Limit:
    """Does without a cgroup if none can be made, unless the user has named one."""
    limit = Limit(megabytes, cgroup or own_cgroup())
    try:
        with confined(limit):
            return limit
    except OSError as error:
        if cgroup:
            sys.exit(f"could not make a cgroup: {error}")
        print(f"The page cache is not limited, for lack of a cgroup: {error}", file=sys.stderr)
        return Limit(megabytes, None)


def describe(limit: Limit) -> str:
    own = f"Cassandra's heap and Colonnade's `MemoryInMB` are {limit.own_megabytes:,} MB"
    if limit.cgroup:
        return f"A cgroup holds each server to {limit.megabytes:,} MB, page cache included. {own}."
    return (
        f"**The page cache was not limited**, since no cgroup could be made. {own}, a third of"
        f" {limit.megabytes:,} MB, but their files can stay in the machine's memory. So these"
        " figures show the cost of missing a server's own cache, and not that of reading the disk."
    )
