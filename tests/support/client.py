"""The client generated from thrift/classic.thrift, and short ways to build its arguments."""

import socket

from classic.cassandra import Cassandra, ttypes
from thrift.protocol.TBinaryProtocol import TBinaryProtocol
from thrift.transport.TSocket import TSocket
from thrift.transport.TTransport import (
    TBufferedTransport,
    TFramedTransport,
    TMemoryBuffer,
    TTransportException,
)

from support import PATIENCE

KEYSPACE = "Library"
ONE = ttypes.ConsistencyLevel.ONE

DIALECTS = {
    "unframed": {"framed": False, "versioned": True},
    "unframed-unversioned": {"framed": False, "versioned": False},
    "framed": {"framed": True, "versioned": True},
    "framed-unversioned": {"framed": True, "versioned": False},
}


def as_string(raw):
    """Returns the str that a client sends as these bytes, be they UTF-8 or not."""
    return raw.decode(errors="surrogateescape")


def as_bytes(string):
    return string.encode(errors="surrogateescape")


class Protocol(TBinaryProtocol):
    """Lets a string hold any bytes, as a row key may, and keeps the last header that it read."""

    def __init__(self, transport, versioned=True):
        super().__init__(transport, strictRead=True, strictWrite=versioned)
        self.header = None

    def writeString(self, string):
        self.writeBinary(as_bytes(string))

    def readString(self):
        return as_string(self.readBinary())

    def readMessageBegin(self):
        self.header = super().readMessageBegin()
        return self.header


def encode(method, *args, framed=False, versioned=True, seqid=0, service=Cassandra):
    """Returns the bytes that the generated client sends for this call."""
    buffer = TMemoryBuffer()
    client = service.Client(Protocol(TFramedTransport(buffer) if framed else buffer, versioned))
    client._seqid = seqid
    getattr(client, f"send_{method}")(*args)
    return buffer.getvalue()


class Connection:
    """Comes before a generated client among a class's bases.

    A test may also write to `socket` itself, and then read the reply with recv_METHOD().
    """

    def __init__(self, port, framed=False, versioned=True, host="127.0.0.1", tls=None):
        self.socket = socket.create_connection((host, port), timeout=PATIENCE)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_hostname=host)
        stream = TSocket(host, port)
        stream.setHandle(self.socket)
        self.transport = TFramedTransport(stream) if framed else TBufferedTransport(stream)
        self.protocol = Protocol(self.transport, versioned)
        super().__init__(self.protocol)

    def close(self):
        self.socket.close()

    def at_end(self):
        """Waits for the server's next move. True if that is to close the connection."""
        try:
            self.transport.readAll(1)
        except TTransportException as error:
            return error.type != TTransportException.TIMED_OUT
        return False


class Client(Connection, Cassandra.Client):
    def put(self, family, key, name, value, timestamp=1, super_column=None):
        self.insert(KEYSPACE, key, path(family, name, super_column), value, timestamp, ONE)

    def row(self, family, key, **bounds):
        """Returns a slice as a dict, in the server's order. A super column is a dict inside it."""
        return as_dict(self.get_slice(KEYSPACE, key, parent(family), between(**bounds), ONE))


def path(family, name=None, super_column=None):
    return ttypes.ColumnPath(family, super_column, name)


def parent(family, super_column=None):
    return ttypes.ColumnParent(family, super_column)


def between(start=b"", finish=b"", reverse=False, count=2**31 - 1):
    return ttypes.SlicePredicate(slice_range=ttypes.SliceRange(start, finish, reverse, count))


def named(*names):
    return ttypes.SlicePredicate(column_names=list(names))


def entry(name, value, timestamp=1):
    """Returns a column or, where `value` is a dict, a super column."""
    if isinstance(value, dict):
        columns = [ttypes.Column(*column, timestamp) for column in value.items()]
        return ttypes.ColumnOrSuperColumn(super_column=ttypes.SuperColumn(name, columns))
    return ttypes.ColumnOrSuperColumn(column=ttypes.Column(name, value, timestamp))


def write(name, value, timestamp=1):
    return ttypes.Mutation(column_or_supercolumn=entry(name, value, timestamp))


def delete(timestamp, predicate=None, super_column=None):
    return ttypes.Mutation(deletion=ttypes.Deletion(timestamp, super_column, predicate))


def as_dict(entries):
    result = {}
    for item in entries:
        if item.column:
            result[item.column.name] = item.column.value
        else:
            result[item.super_column.name] = {c.name: c.value for c in item.super_column.columns}
    assert len(result) == len(entries), "a name came twice"
    return result
