# The generated clients: the C library by itself, and examples/clients against a real server.

C_TESTS += tests/compatibility/generated/client \
	tests/compatibility/generated/fixes
PYTHON_TESTS += tests/compatibility/generated/test_c.py tests/compatibility/generated/test_credentials.py
SLOW_TESTS += tests/compatibility/generated/test_languages.py
EXTRA_DIST += tests/compatibility/generated/address_book.py tests/compatibility/generated/test_languages.py
