"""What every program in examples/clients must do, and how to run one."""

import os
import subprocess

from support import BUILD, PATIENCE, SOURCE

EXAMPLES = SOURCE / "examples" / "clients"
SHIPPED = (SOURCE / "storage-conf.xml").read_text()

OUTPUT = """\
From B to E:
  Brontë
    street: Church Street
    town: Haworth
  Dickens
    street: 48 Doughty Street
    town: London
Everyone, after deleting Dickens:
  Austen
    street: Winchester Road
    town: Chawton
  Brontë
    street: Church Street
    town: Haworth
  Hugo
    street: 6 place des Vosges
    town: Paris
"""


def run(language, port):
    """Returns the exit status, standard output and standard error."""
    done = subprocess.run(
        [EXAMPLES / "run", language, str(port)],
        env={**os.environ, "BUILD": BUILD},
        capture_output=True,
        encoding="utf-8",
        timeout=PATIENCE,
    )
    return done.returncode, done.stdout, done.stderr
