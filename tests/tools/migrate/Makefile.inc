PYTHON_TESTS += tests/tools/migrate/test_copy.py tests/tools/migrate/test_export.py \
	tests/tools/migrate/test_live_target.py tests/tools/migrate/test_preflight.py tests/tools/migrate/test_setbacks.py
EXTRA_DIST += tests/tools/migrate/conftest.py tests/support/move.py
