"""A server's continuous backup, which is in the folder "backup" beside its file."""

import re
import time
from datetime import datetime, timezone

from support.command import run
from support.disk import eventually
from support.server import run as attempt


def folder_of(server):
    return server.folder / "backup"


def text_of(moment):
    """Moments are in Unix seconds."""
    return datetime.fromtimestamp(moment, timezone.utc).isoformat()


def moment_of(text):
    return datetime.fromisoformat(text.replace("Z", "+00:00")).timestamp()


def spans(folder):
    """Returns the first and the last moment of each timeline."""
    found = re.findall(r"from (\S+) to (\S+)", attempt("restore", "--list", folder).stdout)
    return [tuple(map(moment_of, span)) for span in found]


def catch_up(server):
    """Returns the present moment, once the backup can restore it."""
    now = time.time()
    eventually(lambda: any(end > now for _, end in spans(folder_of(server))))
    return now


def mark(server):
    """The same for a moment that is surely not before the newest base."""
    catch_up(server)
    return catch_up(server)


def restore(folder, target, until=None, status=0):
    """Restores into the data directory of the server `target`, and returns all that was said."""
    flags = ["--until", text_of(until)] if until else []
    return run("restore", "--data-dir", target.data_dir, folder, *flags, status=status)


def segments(folder):
    return sorted(folder.glob("timeline-*/segment-*"))


def bases(folder):
    return sorted(folder.glob("timeline-*/base-*"), key=lambda path: int(path.name.split("-")[2]))
