# pycassa, unchanged, against a real server. The test installs it in pycassa/ of the build.

SLOW_TESTS += tests/pycassa/test_pycassa.py
EXTRA_DIST += tests/pycassa/install tests/pycassa/scenarios.py tests/pycassa/test_pycassa.py
CLEAN_DIRS += pycassa
