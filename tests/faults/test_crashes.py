"""Kills and losses of power, at random moments of a busy server."""

import pytest

from support import EFFORT
from support.command import run
from support.disk import Disk, eventually
from support.history import History, config

HOUR = 3_600_000


def run_and_kill(server, history, rng):
    with history.running(server):
        try:
            history.wait_for(rng.randint(1, 400))
        finally:
            server.kill()
    assert not history.failures


def assert_no_value_is_missing_or_left_over(server):
    """A history has large values, which are stored apart from their columns."""
    assert "nothing is wrong" in run("scrub", "--dry-run", "--data-dir", server.data_dir)


def test_sigkill_loses_nothing_acknowledged(new_server, rng):
    server = new_server(config()).start()
    history = History(rng, changes_schema=True)
    for _ in range(8 if EFFORT == 1 else max(200, 2 * EFFORT**2)):
        run_and_kill(server, history, rng)
        assert not history.verify(server.start())
    assert {".sst", ".blob"} <= {path.suffix for path in server.data_dir.rglob("*")}
    assert_no_value_is_missing_or_left_over(server)
    assert history.architect.acknowledged > 10


def test_sigkill_during_recovery(new_server, rng):
    server = new_server(config()).start()
    history = History(rng, changes_schema=True)
    for _ in range(2 * EFFORT):
        run_and_kill(server, history, rng)
        before = set(server.data_dir.rglob("*"))
        server.launch()
        while set(server.data_dir.rglob("*")) == before:
            assert server.process.child.poll() is None
        server.kill()
        assert not history.verify(server.start())


def test_power_loss_in_batch_mode_loses_nothing_acknowledged(new_server, rng):
    disk = Disk(new_server(config(CommitLogSync="batch")))
    history = History(rng, changes_schema=True)
    disk.start()
    for _ in range(5 * EFFORT):
        run_and_kill(disk.server, history, rng)
        disk.cut_power(rng)
        assert not history.verify(disk.start())
    assert_no_value_is_missing_or_left_over(disk.server)


@pytest.mark.parametrize("period", [20, HOUR])
def test_power_loss_in_periodic_mode_loses_only_the_last_writes(new_server, rng, period):
    disk = Disk(new_server(config(CommitLogSyncPeriodInMS=period)))
    history = History(rng)
    disk.start()
    lost = []
    for number in range(4 * EFFORT):
        run_and_kill(disk.server, history, rng)
        disk.cut_power(rng if number else None)
        lost += history.verify(disk.start())
    assert_no_value_is_missing_or_left_over(disk.server)
    assert lost or period != HOUR, "the simulation drops nothing"


def test_periodic_mode_syncs_unasked(new_server, rng):
    disk = Disk(new_server(config(CommitLogSyncPeriodInMS=50)))
    history = History(rng)
    with history.running(disk.start()):
        history.wait_for(20)
    eventually(disk.has_synced_the_log)
    disk.server.kill()
    disk.cut_power()
    assert not history.verify(disk.start())


def test_power_loss_after_a_stop_loses_nothing(new_server, rng):
    disk = Disk(new_server(config(CommitLogSyncPeriodInMS=HOUR)))
    history = History(rng, changes_schema=True)
    with history.running(disk.start()):
        history.wait_for(100)
    disk.server.stop()
    disk.cut_power()
    assert not history.verify(disk.start())
