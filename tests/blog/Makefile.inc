# Tests of examples/blog, over HTTP and in a browser.

PYTHON_TESTS += \
	tests/blog/test_guards.py \
	tests/blog/test_reading.py \
	tests/blog/test_running.py \
	tests/blog/test_writing.py

SLOW_TESTS += tests/blog/test_browser.py tests/blog/test_memory.py tests/blog/test_writing.py
EXTRA_DIST += tests/blog/test_browser.py tests/blog/test_memory.py \
	tests/blog/conftest.py tests/support/blog.py
