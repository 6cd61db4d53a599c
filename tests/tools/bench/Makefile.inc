# colonnade bench, on tiny data. Nothing here asserts a speed.

C_TESTS += tests/tools/bench/histogram tests/tools/bench/process tests/tools/bench/warm-up

PYTHON_TESTS += tests/tools/bench/test_comparison.py tests/tools/bench/test_cql.py \
	tests/tools/bench/test_faults.py tests/tools/bench/test_runs.py
SLOW_TESTS += tests/tools/bench/test_disk.py tests/tools/bench/test_valkey.py
EXTRA_DIST += tests/tools/bench/test_disk.py tests/tools/bench/test_valkey.py \
	tests/tools/bench/conftest.py tests/support/bench.py
CLEAN_DIRS += valkey
