# pycassa, unchanged, against a real server. The test installs it in pycassa/ of the build.

SLOW_TESTS += tests/compatibility/pycassa/test_pycassa.py
EXTRA_DIST += tests/compatibility/pycassa/install tests/compatibility/pycassa/scenarios.py tests/compatibility/pycassa/test_pycassa.py
CLEAN_DIRS += pycassa
