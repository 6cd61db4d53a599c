"""The socket on which systemd hears from a server."""

import contextlib
import os
import socket

from support import PATIENCE


@contextlib.contextmanager
def busy_systemd():
    """Yields a server's environment, and a function that returns the server's first message.

    The socket's queue is full, so the server waits at that message until the function is called.
    """
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind("")
        systemd.settimeout(PATIENCE)
        address = systemd.getsockname()

        def receive():
            while not (message := systemd.recv(100)):
                pass
            return message

        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as filler:
            with contextlib.suppress(BlockingIOError):
                while True:
                    filler.sendto(b"", socket.MSG_DONTWAIT, address)
            yield os.environ | {"NOTIFY_SOCKET": "@" + address[1:].decode()}, receive
