PYTHON_TESTS += tests/move/test_copy.py tests/move/test_export.py \
	tests/move/test_live_target.py tests/move/test_preflight.py tests/move/test_setbacks.py
EXTRA_DIST += tests/move/conftest.py tests/support/move.py
