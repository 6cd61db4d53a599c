"""Usage: make_backup.py FILE.tar.xz. Makes a sample of a continuous backup, with this build.

It has two timelines, a kept drop, and a last segment that a kill has left partial. MOMENTS in it
says what the column Standard[k][c] was at which time.
"""

import json
import shutil
import sys
import tarfile
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from support import v19
from support.backup import catch_up, folder_of, mark, restore
from support.server import Server, storage_conf


def write(server, value, moments):
    server.connect19().put("Standard", b"k", b"c", value.encode(), len(moments))
    moments[value] = mark(server)


def make(server):
    moments = {}
    catch_up(server.start())
    client = server.connect19()
    client.system_add_column_family(v19.family_def("Dropped"))
    client.put("Dropped", b"k", b"c", bytes(10_000))
    client.system_drop_column_family("Dropped")
    write(server, "first", moments)
    write(server, "undone", moments)
    server.stop()
    shutil.rmtree(server.data_dir)
    restore(folder_of(server), server, moments["first"])
    catch_up(server.start())
    write(server, "last", moments)
    server.kill()
    (folder_of(server) / "MOMENTS").write_text(json.dumps(moments))


with tempfile.TemporaryDirectory() as folder, tarfile.open(sys.argv[1], "w:xz") as archive:
    make(Server(Path(folder), storage_conf(BackupDirectory="backup")))
    archive.add(Path(folder) / "backup", "backup")
