"""Starts a server's process, waits until it is ready, and ends it."""

import contextlib
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Server:
    port: int
    pid: int
    folder: Path

    def flags(self) -> list[str]:
        """Those that point `colonnade bench` at it."""
        return ["--port", str(self.port), "--pid", str(self.pid), "--data-dir", str(self.folder)]


@contextlib.contextmanager
def temporary_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="colonnade-bench-") as folder:
        yield Path(folder)


@contextlib.contextmanager
def started(name: str, command: list[str], folder: Path, ready: str) -> Iterator[tuple[int, str]]:
    """Yields its process ID and its log, once that has the words `ready`."""
    log = folder / "log"
    with log.open("wb") as out:
        # In a session of its own, Ctrl-C leaves it up for the benchmark to drop its keyspace.
        server = subprocess.Popen(command, stdout=out, stderr=out, start_new_session=True)
    try:
        while server.poll() is None and ready not in log.read_text():
            time.sleep(0.05)
        if server.poll() is not None:
            sys.exit(f"{name} did not start:\n{log.read_text()}")
        yield server.pid, log.read_text()
    finally:
        server.terminate()
        server.wait()
