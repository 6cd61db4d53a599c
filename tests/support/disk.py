"""A server's disk that can fill up, fail, and lose power. faults/disk.c is its other half."""

import contextlib
import os
import time
from pathlib import Path

from support import BUILD, PATIENCE


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def flip(path, at):
    data = bytearray(path.read_bytes())
    data[at] ^= 0x10
    path.write_bytes(data)


def fault(calls, nth=1, cause=0, pattern="*"):
    """The `nth` of these calls on a matching path fails with `cause`, or without one is fatal.

    The calls are "open", "read", "write", "sync", "rename" and "remove".
    """
    return {"DISK_FAULT": f"{','.join(calls)} {nth} {cause} {pattern}"}


class Disk:
    def __init__(self, server, root="data"):
        self.server = server
        self.root = server.folder / root
        self.control = server.folder / "disk"
        self.control.mkdir()
        self.at_start = {}

    def files(self):
        return sorted(path for path in self.root.rglob("*") if path.is_file())

    def attach(self, a_fault=None):
        """Returns the environment of a process on this disk. Its files count as durable."""
        (self.control / "journal").write_bytes(b"")
        self.at_start = {path: path.stat().st_size for path in self.files()}
        environment = {
            "LD_PRELOAD": str(BUILD / "tests/faults/.libs/disk.so"),
            "ASAN_OPTIONS": "verify_asan_link_order=0",
            "DISK_ROOT": str(self.root),
            "DISK_CONTROL": str(self.control),
        }
        return os.environ | environment | (a_fault or {})

    def start(self):
        return self.server.start("--metrics-port", "0", env=self.attach())

    def journal(self):
        lines = (self.control / "journal").read_text().split("\n")[:-1]
        return [line.split("\t") for line in lines]

    def struck(self):
        """Returns the call that the fault has hit and its path, or None."""
        return next(((call, path) for it, path, call in self.journal() if it == "struck"), None)

    def fill(self):
        (self.control / "full").touch()

    def nearly_fill(self):
        (self.control / "nearly-full").touch()

    def hang(self):
        (self.control / "hung").touch()

    def stall(self):
        (self.control / "stalled").touch()

    def fail_syncs(self, cause):
        (self.control / "next").write_text(str(cause))
        (self.control / "next").rename(self.control / "sync-fails")

    def mend(self):
        for name in "full", "nearly-full", "hung", "stalled", "sync-fails":
            (self.control / name).unlink(missing_ok=True)

    def durable(self):
        """Returns how much of each file is synced, and the files whose names are."""
        sizes, named = dict(self.at_start), set(self.at_start)
        for event, path, more in self.journal():
            if event == "named":
                named.add(Path(path))
            elif event == "synced":
                sizes[Path(path)] = max(int(more), sizes.get(Path(path), 0))
            elif event == "renamed" and not Path(path).exists():
                # A rename is atomic, so what had a durable name has the old one or the new one.
                sizes[Path(more)] = sizes.pop(Path(path), 0)
                for old in [it for it in named if it.is_relative_to(path)]:
                    new = more / old.relative_to(path)
                    named.remove(old)
                    named.add(new)
                    sizes[new] = sizes.pop(old, sizes.get(new, 0))
        return sizes, named

    def has_synced_the_log(self):
        sizes, _ = self.durable()
        logs = [path for path in self.files() if path.suffix == ".log"]
        return all(sizes.get(path, 0) == path.stat().st_size for path in logs)

    def forget_unsynced_log(self):
        """After a failed sync, the kernel may drop the pages that it could not write."""
        sizes, _ = self.durable()
        for path in self.root.rglob("commits-*.log"):
            with contextlib.suppress(FileNotFoundError), path.open("r+b") as file:
                synced = file.seek(sizes.get(path, 0))
                file.write(bytes(max(path.stat().st_size - synced, 0)))

    def cut_power(self, rng=None):
        """Drops what a killed server had not synced or, given `rng`, some of it."""
        sizes, named = self.durable()
        for path in self.files():
            synced, size = sizes.get(path, 0), path.stat().st_size
            is_lucky = rng and rng.random() < 0.5
            if path not in named and not is_lucky:
                path.unlink()
            elif synced < size:
                os.truncate(path, rng.randint(synced, size) if is_lucky else synced)
