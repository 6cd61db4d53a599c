# The shell: its language alone, in C, and then the program against a running server.

check_PROGRAMS += tests/shell/language tests/shell/notation
TESTS += tests/shell/language tests/shell/notation
tests_shell_language_LDADD = $(SHELL_LIBS) $(MODEL_LIBS)
tests_shell_notation_LDADD = $(SHELL_LIBS) $(MODEL_LIBS)

PYTHON_TESTS += tests/shell/test_data.py tests/shell/test_scripts.py tests/shell/test_terminal.py \
	tests/shell/test_v19_data.py tests/shell/test_v19_schema.py
EXTRA_DIST += tests/shell/conftest.py tests/support/shell.py
