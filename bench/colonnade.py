"""Runs a Colonnade that has no keyspaces, with the 19.x API on a free loopback port."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path

import memory
import process

CONFIG = (
    "<Storage><Partitioner>Murmur3Partitioner</Partitioner><Keyspaces/>"
    "<ThriftPort>off</ThriftPort>{}</Storage>"
)


@contextlib.contextmanager
def running(
    program: Path, *flags: str, limit: memory.Limit | None = None
) -> Iterator[process.Server]:
    with process.temporary_folder() as folder, memory.confined(limit) as prefix:
        config = folder / "storage-conf.xml"
        setting = f"<MemoryInMB>{limit.own_megabytes}</MemoryInMB>" if limit else ""
        config.write_text(CONFIG.format(setting))
        command = [*prefix, str(program.absolute()), "serve", "--config", str(config)]
        command += ["--thrift19-port", "0", *flags]
        with process.started("Colonnade", command, folder, " is ready") as (pid, log):
            (port,) = re.findall(r"19\.x Thrift API on \S+:(\d+)", log)
            yield process.Server(int(port), pid, folder)
