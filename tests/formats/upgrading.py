"""A server on a sample of format 1 that the release wrote, and on a disk that can fail."""

import signal
from pathlib import Path

from support.command import run
from support.disk import Disk
from support.dump import dump, unpack


class Upgrade:
    def __init__(self, server, sample="killed"):
        self.server, self.disk = server, Disk(server)
        self.sample = Path(__file__).with_name(f"1-large-{sample}.tar.xz")
        self.store = self.disk.root / "colonnade"
        self.copy = self.store / "upgrade"
        self.reset()

    def reset(self):
        self.served = unpack(self.sample, self.server)
        self.original = self.old_files()

    def all_files(self):
        return {path: path.read_bytes() for path in self.disk.files()}

    def old_files(self):
        return {it: data for it, data in self.all_files().items() if self.copy not in it.parents}

    def table_of(self, space):
        """The largest of the old data files that has this CF."""
        tables = [it for it in self.store.glob("*.sst") if b"name" + space in it.read_bytes()]
        return max(tables, key=lambda it: it.stat().st_size)

    def format(self):
        return int((self.store / "FORMAT").read_text())

    def is_done(self):
        return self.format() == 2 and not list(self.store.glob("upgrade*"))

    def die_at(self, step):
        self.server.launch(env=self.disk.attach(step))
        self.server.process.expect_exit(-signal.SIGKILL)

    def refusal(self, **options):
        self.server.launch(**options)
        line = self.server.process.wait_for(r"^colonnade: .*|\bready\b")[0]
        assert line != "ready", "the server started"
        self.server.process.expect_exit(1)
        return line

    def finish(self):
        """Starts the server, which has to end up with all the data. Returns its log."""
        assert dump(self.server.start()) == self.served
        assert self.is_done()
        assert not self.server.warnings()
        for client in self.server.clients:
            client.close()
        self.server.kill()
        return "\n".join(self.server.process.log())

    def run(self, command, *arguments, **options):
        return run(command, "--data-dir", self.disk.root, *arguments, **options)
