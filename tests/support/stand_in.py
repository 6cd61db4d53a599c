"""A server that passes calls on to a real one, with the quirks of a release of Cassandra.

It has only the methods of the IDL, so in front of a 19.x port it is Colonnade's first release.
"""

import contextlib
import socketserver
import struct
import threading

from thrift.Thrift import TApplicationException
from thrift.transport.TTransport import TFileObjectTransport, TMemoryBuffer

from support import client, v19
from support.client import Protocol


def unknown_method(*_arguments):
    raise TApplicationException(TApplicationException.UNKNOWN_METHOD, "no such method")


@contextlib.contextmanager
def listening(handler):
    """Yields the address."""
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        try:
            yield f"127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()


def stand_in(service, handler, framed=True):
    """Listens as a server of `service`, whose methods are those of `handler`.

    Like Cassandra it has one framing, and hangs up on a frame of negative size.
    """

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            while self.rfile.peek(1):
                call, reply = TFileObjectTransport(self.rfile), TMemoryBuffer()
                if framed and int.from_bytes(self.rfile.read(4), "big", signed=True) < 0:
                    return
                with lock:
                    service.Processor(handler).process(Protocol(call), Protocol(reply))
                frame = struct.pack(">i", len(reply.getvalue())) if framed else b""
                self.wfile.write(frame + reply.getvalue())

    lock = threading.Lock()
    return listening(Handler)


class Relay:
    """A handler that passes each call on to `db`."""

    def __init__(self, db):
        self.db = db

    def __getattr__(self, method):
        return getattr(self.db, method)

    def serving(self, framed=True):
        """Listens with the API of `db`."""
        api = v19 if isinstance(self.db, v19.Client) else client
        return stand_in(api.Cassandra, self, framed)


class Cassandra06(Relay):
    """An early release of 0.6, in front of a classic port, on a ring of `copies` nodes."""

    def __init__(self, db, copies=1, token="0"):
        super().__init__(db)
        self.copies, self.token = copies, token

    get_key_range = describe_partitioner = unknown_method

    def get_string_property(self, name):
        if name != "config file":
            return self.db.get_string_property(name)
        return (
            "<!-- <Partitioner>Other</Partitioner> -->\n<Storage><ClusterName/>\n"
            f"<Partitioner>\n  {self.db.describe_partitioner()}\n</Partitioner></Storage>"
        )

    def describe_ring(self, keyspace):
        nodes = [f"127.0.0.{number + 1}" for number in range(self.copies)]
        return [client.ttypes.TokenRange(self.token, self.token, nodes)]


class Cassandra11(Relay):
    """Has the 19.x API without CQL3, and so cannot tell how much of a TTL is left."""

    def describe_keyspaces(self):
        return [keyspace for keyspace in self.db.describe_keyspaces() if keyspace.name != "system"]

    prepare_cql3_query = execute_cql3_query = unknown_method
