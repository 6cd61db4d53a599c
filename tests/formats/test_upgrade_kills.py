"""A kill, and a loss of power, at the steps of the upgrade. TEST_EFFORT=80 tries every step."""

import itertools
import shutil
import signal

import pytest
from upgrading import Upgrade

from support import EFFORT
from support.disk import eventually, fault


@pytest.mark.parametrize("sample", ["killed", "log-apart"])
def test_kill_and_power_loss_leave_the_data_whole(new_server, rng, sample):
    upgrade = Upgrade(new_server(), sample)
    stride = max(80 // EFFORT, 1)
    first = 1 + (rng.randrange(stride) + stride // 2 * (sample == "killed")) % stride
    formats, verified = set(), []
    for nth in itertools.count(first, stride):
        upgrade.reset()
        step = fault(["write", "sync", "rename", "remove"], nth)
        upgrade.server.launch(env=upgrade.disk.attach(step))
        # The last step that is tried may come after the end of the upgrade, or never.
        eventually(lambda: upgrade.disk.struck() or upgrade.is_done())
        upgrade.server.process.child.kill()
        upgrade.server.process.expect_exit(-signal.SIGKILL)
        (upgrade.store / "admin-socket").unlink(missing_ok=True)
        is_last = upgrade.is_done()
        formats.add(upgrade.format())
        shutil.copytree(upgrade.disk.root, upgrade.server.folder / "killed")
        for loses_power in True, False:
            if loses_power:
                upgrade.disk.cut_power(rng.choice([rng, None]))
            else:
                shutil.rmtree(upgrade.disk.root)
                (upgrade.server.folder / "killed").rename(upgrade.disk.root)
            assert upgrade.format() == 2 or upgrade.old_files() == upgrade.original
            state = {path: path.stat().st_size for path in upgrade.disk.files()}
            if state not in verified:
                verified.append(state)
                upgrade.finish()
        if is_last:
            break
    assert formats == {1, 2}
