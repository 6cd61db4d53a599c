"""A real `colonnade serve`, on a free loopback port, with a folder of its own."""

import re
import signal
import subprocess

from support import BUILD, PATIENCE, cql, v19
from support.client import KEYSPACE, Client
from support.process import FAULT, Process

PROGRAM = BUILD / "colonnade"
LOOPS = 3

FAMILIES = {
    "Standard": 'CompareWith="BytesType"',
    "Longs": 'CompareWith="LongType"',
    "Super": 'ColumnType="Super" CompareWith="UTF8Type" CompareSubcolumnsWith="BytesType"',
}


def run(*arguments, wrapper=()):
    """Runs one of the program's commands to its end."""
    command = [*wrapper, PROGRAM, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, check=False)
    assert not FAULT.search(done.stderr), done.stderr
    return done


def storage_conf(families=FAMILIES, in_keyspace="", **settings):
    """Returns a file with one keyspace. `families` maps a name to its other attributes."""
    lines = [
        "<Storage>",
        *(f"<{name}>{value}</{name}>" for name, value in settings.items()),
        f'<Keyspaces><Keyspace Name="{KEYSPACE}">{in_keyspace}',
        *(f'<ColumnFamily Name="{name}" {rest}/>' for name, rest in families.items()),
        "</Keyspace></Keyspaces>",
        "</Storage>",
    ]
    return "\n".join(lines) + "\n"


class Server:
    """Outlives its process: it can be stopped, given another file, and started on the same data."""

    def __init__(self, folder, config):
        self.folder = folder
        self.config_path = folder / "storage-conf.xml"
        self.data_dir = folder / "data"
        self.process = None
        self.port = None
        self.port19 = None
        self.cql_port = None
        self.clients = []
        self.configure(config)

    def configure(self, config):
        """Writes the file. It gets several loops on any machine, unless it has EventLoops."""
        if "<EventLoops" not in config:
            config = config.replace("</Storage>", f"<EventLoops>{LOOPS}</EventLoops></Storage>")
        self.config_path.write_text(config)

    def launch(self, *flags, port=0, port19=0, cql_port=0, wrapper=(), **popen_options):
        """Starts the process and does not wait. `wrapper` is a command that executes the rest."""
        if self.process:
            self.process.close()
        command = [*wrapper, PROGRAM, "serve", "--config", self.config_path]
        command += ["--data-dir", self.data_dir] if self.data_dir else []
        command += ["--thrift-port", str(port), "--thrift19-port", str(port19)]
        command += ["--cql-port", str(cql_port), *flags]
        self.process = Process(command, self.folder / "server.log", **popen_options)

    def start(self, *flags, **options):
        self.launch(*flags, **options)
        return self.wait_until_ready()

    def wait_until_ready(self):
        self.process.wait_for(r"\bready\b")
        ports = dict(
            re.findall(r"(\S+)(?: Thrift API)? on \S+:(\d+)", "\n".join(self.process.log()))
        )
        self.port, self.port19, self.cql_port = (
            int(ports.get(api, 0)) or None for api in ("classic", "19.x", "CQL")
        )
        return self

    def refusal(self, *flags, **options):
        """Starts a server that must refuse to run, and returns the one line that says why."""
        self.launch(*flags, **options)
        line = self.process.wait_for(r"^colonnade: (?!warning:).*|\bready\b")[0]
        assert line != "ready", "the server started"
        self.process.expect_exit(1)
        assert [other for other in self.process.log() if "warning:" not in other] == [line]
        return line

    def check(self, *flags, port=0, wrapper=()):
        """Runs `colonnade check` with the file and the flags that launch() gives the server."""
        flags = [*(["--data-dir", self.data_dir] if self.data_dir else []), *flags]
        ports = ["--thrift-port", port, "--thrift19-port", 0, "--cql-port", 0]
        return run("check", *ports, *flags, self.config_path, wrapper=wrapper)

    def stop(self):
        self.process.stop()

    def kill(self):
        self.process.stop(signal.SIGKILL)

    def restart(self, config=None):
        self.stop()
        if config:
            self.configure(config)
        return self.start()

    def reload(self, config):
        """Sends SIGHUP with this file in place. Returns whether it was taken, and what was said."""
        self.configure(config)
        since = len(self.process.log())
        self.process.child.send_signal(signal.SIGHUP)
        verdict = self.process.wait_for(r"\b(not )?reloaded\b", since)[0]
        return verdict == "reloaded", "\n".join(self.process.log()[since:])

    def warnings(self):
        return "\n".join(line for line in self.process.log() if "warning:" in line)

    def connect(self, **options):
        """Returns a client of the classic API, which is closed when the test ends."""
        client = Client(self.port, **options)
        self.clients.append(client)
        return client

    def connect19(self, keyspace=KEYSPACE, framed=True, **options):
        """The same for the 19.x API, in `keyspace` unless that is None."""
        client = v19.Client(self.port19, framed, **options)
        self.clients.append(client)
        if keyspace:
            client.set_keyspace(keyspace)
        return client

    def connect_cql(self, keyspace=None, **options):
        """The same for CQL, through the Python driver."""
        client = cql.Client(self.cql_port, keyspace, **options)
        self.clients.append(client)
        return client

    def close(self):
        for client in self.clients:
            client.close()
        if self.process:
            self.process.close()
