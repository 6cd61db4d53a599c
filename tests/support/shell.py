"""`colonnade shell`, as a script runs it and as a person at a terminal does."""

import fcntl
import json
import os
import re
import select
import struct
import subprocess
import termios
import time

from support import PATIENCE
from support.client import KEYSPACE
from support.process import FAULT
from support.server import FAMILIES, PROGRAM, storage_conf

SHELL_FAMILIES = FAMILIES | {
    "Text": 'CompareWith="UTF8Type"',
    "Times": 'CompareWith="TimeUUIDType"',
    "Comments": 'ColumnType="Super" CompareWith="TimeUUIDType"',
    "Two words": "",
}


def shell_conf(**settings):
    return storage_conf(SHELL_FAMILIES, Partitioner="OrderPreservingPartitioner", **settings)


class Shell:
    def __init__(self, server, keyspace=KEYSPACE, api="classic"):
        port = server.port if api == "classic" else server.port19
        self.command = [PROGRAM, "shell", "--api", api, "--port", str(port)]
        self.command += ["--keyspace", keyspace] if keyspace else []

    def run(self, *flags, script=b"", **options):
        """Returns the status, the output and the errors."""
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        done = subprocess.run([*self.command, *flags], input=script, timeout=PATIENCE, **options)
        assert not FAULT.search(done.stderr.decode())
        return done.returncode, (done.stdout or b"").decode(), done.stderr.decode()

    def text(self, statements, *flags):
        status, output, errors = self.run(*flags, "-e", statements)
        assert (status, errors) == (0, "")
        return output

    def json(self, statements):
        """Returns the last statement's result."""
        return json.loads(self.text(statements, "--json").split("\n")[-2])

    def names(self, statement):
        return [column["name"] for column in self.json(statement)["columns"]]

    def values(self, statement):
        return {column["name"]: column["value"] for column in self.json(statement)["columns"]}

    def keys(self, statement):
        return [row["key"] for row in self.json(statement)["rows"]]

    def failure(self, statement, status):
        actual, output, errors = self.run("-e", statement)
        assert (actual, output) == (status, "")
        assert re.fullmatch(r"colonnade: .*\n", errors)
        return errors


class Terminal:
    """A shell on a pseudo-terminal of its own, which keeps its history under `home`."""

    def __init__(self, shell, home):
        self.fd, theirs = os.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 200, 0, 0))
        settings = {"HOME": str(home), "XDG_STATE_HOME": "", "TERM": "xterm", "LC_ALL": "C"}
        self.child = subprocess.Popen(
            ["setsid", "--ctty", *shell.command],
            stdin=theirs,
            stdout=theirs,
            stderr=theirs,
            env=os.environ | settings,
        )
        os.close(theirs)
        self.unread = b""

    def expect(self, text):
        """Returns what is printed up to and including `text`."""
        while text.encode() not in self.unread:
            assert select.select([self.fd], [], [], PATIENCE)[0], f"no {text!r} in {self.unread}"
            self.unread += os.read(self.fd, 4096)
        before, _, self.unread = self.unread.partition(text.encode())
        return before.decode() + text

    def prompt(self, name=KEYSPACE):
        """Waits for a prompt on a new line, and for the editor to take over the terminal."""
        printed = self.expect(f"\n{name}> ")
        self.wait_for_editor()
        return printed

    def wait_for_editor(self):
        while termios.tcgetattr(self.fd)[3] & termios.ICANON:
            assert self.child.poll() is None
            time.sleep(0.005)

    def type(self, keys):
        os.write(self.fd, keys.encode())

    def enter(self, keys, then=KEYSPACE):
        self.type(keys + "\r")
        return self.prompt(then)

    def leave(self, keys="exit\r"):
        self.type(keys)
        assert self.child.wait(PATIENCE) == 0

    def close(self):
        self.child.kill()
        self.child.wait()
        os.close(self.fd)
