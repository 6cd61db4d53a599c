"""A program under test, running in the background with its output in a log file."""

import re
import signal
import subprocess
import time
from pathlib import Path

from support import PATIENCE

# What a sanitizer or GLib prints about a fault that the program may well survive.
FAULT = re.compile(r"Sanitizer|runtime error:|CRITICAL|GLib\S*-WARNING|assertion .* failed")


class Process:
    def __init__(self, command, log_path, **popen_options):
        self.log_path = log_path
        self.judged = False
        with log_path.open("wb") as log:
            self.child = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, **popen_options
            )

    def log(self):
        """Returns the whole lines printed so far."""
        return self.log_path.read_text(errors="replace").split("\n")[:-1]

    def wait_for(self, pattern, since=0):
        """Returns the match in the first line that has one, from line number `since` on."""
        deadline = time.monotonic() + PATIENCE
        while True:
            gone = self.child.poll() is not None
            for line in self.log()[since:]:
                if match := re.search(pattern, line):
                    return match
            assert not gone, f"exit status {self.child.returncode} before /{pattern}/"
            assert time.monotonic() < deadline, f"/{pattern}/ never came"
            time.sleep(0.005)

    def cpu_ticks(self):
        """How much work the process has done, whatever else the machine is doing."""
        fields = Path(f"/proc/{self.child.pid}/stat").read_text().rpartition(")")[2].split()
        return int(fields[11]) + int(fields[12])

    def expect_exit(self, status):
        """Waits for the end, which must come with this status and no report of a fault."""
        self.judged = True
        try:
            self.child.wait(PATIENCE)
        finally:
            self.child.kill()
        assert not any(FAULT.search(line) for line in self.log()), "the log reports a fault"
        assert self.child.returncode == status

    def stop(self, how=signal.SIGTERM):
        assert self.child.poll() is None, f"ended by itself, with status {self.child.returncode}"
        self.child.send_signal(how)
        self.expect_exit(-how if how == signal.SIGKILL else 0)

    def close(self):
        """For teardown. Stops cleanly, so that leaks are found, and leaves the log to pytest."""
        try:
            if not self.judged:
                self.stop()
        finally:
            self.judged = True
            print(f"--- {self.log_path}", *self.log(), sep="\n")
