"""A backup that any release has written restores. make_backup.py says what the samples hold."""

import json
import tarfile
from pathlib import Path

import pytest

from support.backup import restore
from support.client import KEYSPACE
from support.command import run


@pytest.mark.parametrize(
    "sample", sorted(Path(__file__).parent.glob("backup-*.tar.xz")), ids=lambda path: path.name
)
def test_each_moment_and_a_kept_drop(new_server, tmp_path, sample):
    with tarfile.open(sample) as archive:
        archive.extractall(tmp_path)
    moments = json.loads((tmp_path / "backup/MOMENTS").read_text())
    for value, moment in [*moments.items(), ("last", None)]:
        server = new_server()
        restore(tmp_path / "backup", server, moment)
        run("undrop", "--data-dir", server.data_dir, f"{KEYSPACE}.Dropped")
        client = server.start().connect19()
        assert client.row("Standard", b"k") == {b"c": value.encode()}
        assert client.row("Dropped", b"k") == {b"c": bytes(10_000)}
