"""Installs CQL clients in the build directory, and runs cqlsh."""

import os
import re
import subprocess

import pytest

from support import BUILD, PATIENCE, SOURCE

INSTALL = SOURCE / "tests/compatibility/cql/install"
CANNOT_INSTALL = 77


def install(what):
    folder = BUILD / "drivers" / what
    done = subprocess.run([INSTALL, what, folder], stderr=subprocess.PIPE, text=True)
    if done.returncode == CANNOT_INSTALL and not os.environ.get("CI"):
        pytest.skip(done.stderr.strip())
    assert done.returncode == 0, done.stderr
    return folder


# It says this to every server of another release than its own.
OTHER_RELEASE = re.compile(r"WARNING: cqlsh was built against .*\n")


class Cqlsh:
    def __init__(self, venv, home):
        self.program, self.home = venv / "bin/cqlsh", home

    def run(self, server, script, *flags, **settings):
        """Returns the status, the output and the errors."""
        done = subprocess.run(
            [self.program, "127.0.0.1", str(server.cql_port), *flags],
            input=f"{script}\n",
            env=os.environ | {"HOME": str(self.home), "TZ": "UTC", "LC_ALL": "C.UTF-8"} | settings,
            cwd=self.home,
            capture_output=True,
            encoding="utf-8",
            timeout=PATIENCE,
        )
        return done.returncode, *(OTHER_RELEASE.sub("", it) for it in (done.stdout, done.stderr))

    def __call__(self, server, script, *flags, **settings):
        status, output, errors = self.run(server, script, *flags, **settings)
        assert (status, errors) == (0, "")
        return output

    def each(self, server, commands, *flags):
        """Returns the output of each command, from one run."""
        output = self(server, "".join(f"{command}; SHOW HOST;\n" for command in commands), *flags)
        return dict(zip(commands, re.split(r"Connected to .*\n", output)[:-1], strict=True))
