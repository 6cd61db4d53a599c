"""A store with many more data files than a process may open."""

import re
import resource

from support import v19
from support.command import run
from support.server import storage_conf

LIMIT = 128


def limit_files():
    resource.setrlimit(resource.RLIMIT_NOFILE, (LIMIT, LIMIT))


def test_server_and_commands(new_server, rng, tmp_path):
    server = new_server(storage_conf(MemoryInMB=64, Partitioner="OrderPreserving"))
    client = server.start(preexec_fn=limit_files).connect19()
    most = int(re.search(r"at most (\d+) connections", "".join(server.process.log()))[1])
    crowd = [server.connect19() for _ in range(most - 1)]

    # Each batch fills two memtables. The server would merge blob files that are much smaller.
    row = {b"%03d" % number: bytes(4000) for number in range(300)}
    row[b"large"] = rng.randbytes(250_000) + bytes(1_000_000)
    keys, mutations = [], [v19.write(*column) for column in row.items()]
    while min(len(list(server.data_dir.rglob(it))) for it in ("*.sst", "*.blob")) < LIMIT * 1.1:
        assert len(keys) < 10 * LIMIT
        keys.append(b"%04d" % len(keys))
        client.batch_mutate({keys[-1]: {"Standard": mutations}}, v19.ONE)

    def read_all(clients):
        for key in rng.sample(keys, LIMIT):
            found = rng.choice(clients).row("Standard", key, start=b"299")
            assert found == {name: row[name] for name in (b"299", b"large")}

    def command(*arguments, data=server.data_dir):
        return run(*arguments, "--data-dir", data, preexec_fn=limit_files)

    read_all(crowd)
    assert "nothing is wrong" in command("scrub")
    command("check", "--thrift-port=0", "--thrift19-port=0", "--cql-port=0", server.config_path)
    command("snapshot", tmp_path / "copy")
    command("compact")
    read_all(crowd)
    assert not server.warnings()

    other = new_server(server.config_path.read_text())
    command("restore", tmp_path / "copy", data=other.data_dir)
    assert "nothing is wrong" in command("scrub", data=other.data_dir)
    command("compact", data=other.data_dir)
    read_all([other.start(preexec_fn=limit_files).connect19()])
