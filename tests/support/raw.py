"""Thrift's binary protocol by hand, for messages that no generated client would send."""

import struct

from thrift.Thrift import TMessageType, TType


def i32(number):
    return struct.pack(">i", number)


def string(data):
    return i32(len(data)) + data


def field(kind, number, payload):
    return struct.pack(">bh", kind, number) + payload


def string_field(number, data):
    return field(TType.STRING, number, string(data))


def record(*fields):
    return b"".join(fields) + bytes([TType.STOP])


def frame(body, framed):
    return string(body) if framed else body


def message(method, body, framed=False, versioned=True, kind=TMessageType.CALL, seqid=0):
    name = string(method.encode())
    header = struct.pack(">HH", 0x8001, kind) + name if versioned else name + bytes([kind])
    return frame(header + i32(seqid) + body, framed)
