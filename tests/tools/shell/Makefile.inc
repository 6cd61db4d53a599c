# The shell: its language alone, in C, and then the program against a running server.

C_TESTS += tests/tools/shell/language tests/tools/shell/literals

PYTHON_TESTS += tests/tools/shell/test_data.py tests/tools/shell/test_scripts.py tests/tools/shell/test_terminal.py \
	tests/tools/shell/test_v19_data.py tests/tools/shell/test_v19_schema.py
EXTRA_DIST += tests/tools/shell/conftest.py tests/support/shell.py
