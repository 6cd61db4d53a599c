"""The systemd unit as it is installed, for tests that run its commands."""

import re
import shlex

from support import BUILD


def unit_settings():
    text = (BUILD / "packaging" / "colonnade.service").read_text()
    return dict(re.findall(r"^(\w+)=(.*)", text, re.M))


def unit_arguments(setting, pid=""):
    """Returns the arguments that one of the unit's Exec lines gives the program."""
    program, *arguments = shlex.split(unit_settings()[setting].replace("$MAINPID", str(pid)))
    assert program.endswith("/bin/colonnade")
    return arguments
