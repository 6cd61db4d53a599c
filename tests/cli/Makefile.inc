PYTHON_TESTS += \
	tests/cli/test_check.py \
	tests/cli/test_startup.py
