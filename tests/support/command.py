"""Runs one of the program's commands to its end."""

import subprocess

from support import PATIENCE
from support.process import FAULT
from support.server import PROGRAM


def run(*arguments, status=0, **options):
    """Returns all that it printed."""
    done = subprocess.run(
        [PROGRAM, *arguments], capture_output=True, text=True, timeout=PATIENCE, **options
    )
    assert not FAULT.search(done.stderr)
    assert done.returncode == status, done.stderr
    return done.stdout + done.stderr
