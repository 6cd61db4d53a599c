"""What the tests of a running server share. Importing it makes the generated clients importable."""

import os
import sys
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("G_TEST_BUILDDIR", SOURCE / "build"))

# Randomized tests multiply their rounds by this. `make check-slow` raises it.
EFFORT = int(os.environ.get("TEST_EFFORT", "1"))

# Seconds before a wait counts as a hang. Generous, because no test measures speed.
PATIENCE = 60

sys.path.append(str(BUILD / "thrift" / "gen-py"))
