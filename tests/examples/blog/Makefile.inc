# Tests of examples/blog, over HTTP and in a browser.

PYTHON_TESTS += \
	tests/examples/blog/test_guards.py \
	tests/examples/blog/test_reading.py \
	tests/examples/blog/test_running.py \
	tests/examples/blog/test_writing.py

SLOW_TESTS += tests/examples/blog/test_browser.py tests/examples/blog/test_memory.py
LONGER_TESTS += tests/examples/blog/test_writing.py
EXTRA_DIST += tests/examples/blog/test_browser.py tests/examples/blog/test_memory.py \
	tests/examples/blog/conftest.py tests/support/blog.py
