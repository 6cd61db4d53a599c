"""`colonnade bench` on tiny data, and a relay that can spoil what a real server answers it."""

import contextlib
import json
import os
import socket
import socketserver
import subprocess
import threading

from thrift.Thrift import TMessageType
from thrift.transport.TTransport import TMemoryBuffer

from support import PATIENCE, raw
from support.client import Protocol
from support.process import FAULT
from support.server import PROGRAM

from classic.cassandra import Cassandra  # isort: skip (support puts it on the path)

TINY = ["--scale", "0.0002", "--seconds", "0.05", "--timeout", str(PATIENCE)]

SCHEMA = """<Keyspace Name="ColonnadeBench">
  <ColumnFamily Name="Rows"/>
  <ColumnFamily Name="Sensors" CompareWith="TimeUUIDType"/>
  <ColumnFamily Name="Timelines" CompareWith="TimeUUIDType"/>
  <ColumnFamily Name="Queue" CompareWith="LongType"/>
  <ColumnFamily Name="Comments" ColumnType="Super" CompareWith="TimeUUIDType"/>
  <ColumnFamily Name="Fat" ColumnType="Super" CompareWith="TimeUUIDType"
                CompareSubcolumnsWith="LongType"/>
</Keyspace>"""


class Bench:
    """Runs with a temporary folder of its own, in which each run must leave nothing."""

    def __init__(self, folder):
        self.folder = folder

    @contextlib.contextmanager
    def started(self, *flags, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        env = os.environ | {"TMPDIR": str(self.folder), "TERM": "xterm"}
        command = [PROGRAM, "bench", *TINY, *map(str, flags)]
        with subprocess.Popen(command, env=env, text=True, **options) as process:
            try:
                yield process
            finally:
                process.kill()

    def finish(self, process):
        """Returns the status, the output and the errors."""
        output, errors = process.communicate(timeout=2 * PATIENCE)
        assert not FAULT.search(errors or "")
        assert not self.folder.exists() or not list(self.folder.iterdir())
        return process.returncode, output, errors

    def run(self, *flags, **options):
        with self.started(*flags, **options) as process:
            return self.finish(process)

    def results(self, *flags):
        status, output, errors = self.run("--json", *flags)
        assert (status, errors) == (0, "")
        return json.loads(output)["results"]

    def failure(self, status, *flags):
        actual, _, errors = self.run(*flags)
        assert actual == status, errors
        return errors


def read_frame(stream):
    return stream.read(int.from_bytes(stream.read(4), "big"))


@contextlib.contextmanager
def relay(port, spoil, read=read_frame, wrap=raw.string):
    """Yields its port. `spoil(call, reply)` takes two messages and returns the bytes to send in
    place of the second: none to hang up, or None to pass it on. `read` takes a message from a
    stream, and `wrap` makes it fit to send again."""

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            with (
                contextlib.suppress(ConnectionError),
                socket.create_connection(("127.0.0.1", port)) as server,
                server.makefile("rb") as replies,
            ):
                while call := read(self.rfile):
                    server.sendall(wrap(call))
                    reply = read(replies)
                    spoiled = spoil(call, reply)
                    if spoiled == b"":
                        return
                    self.wfile.write(spoiled or wrap(reply))

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as listener:
        listener.socket.listen(128)
        threading.Thread(target=listener.serve_forever, args=[0.01]).start()
        try:
            yield listener.server_address[1]
        finally:
            listener.shutdown()


def in_slices(change, with_empty=False):
    """Applies `change` to the list of each slice that has found something, or of every one."""

    def spoil(call, reply):
        if b"get_slice" not in call:
            return None
        source, result, spoiled = (
            Protocol(TMemoryBuffer(reply)),
            Cassandra.get_slice_result(),
            TMemoryBuffer(),
        )
        source.readMessageBegin()
        result.read(source)
        if result.success or (with_empty and result.success == []):
            change(result.success)
        result.write(Protocol(spoiled))
        return raw.message("get_slice", spoiled.getvalue(), framed=True, kind=TMessageType.REPLY)

    return spoil
