# The programs in examples/clients, and the installed files, against a real server.

PYTHON_TESTS += tests/clients/test_c.py tests/clients/test_credentials.py
SLOW_TESTS += tests/clients/test_install.py tests/clients/test_languages.py
EXTRA_DIST += tests/clients/address_book.py tests/clients/test_install.py \
	tests/clients/test_languages.py
