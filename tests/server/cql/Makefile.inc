# The native protocol, in frames that no driver has made.

PYTHON_TESTS += \
	tests/server/cql/test_cql_limits.py \
	tests/server/cql/test_cql_rights.py \
	tests/server/cql/test_frames.py \
	tests/server/cql/test_requests.py \
	tests/server/cql/test_streams.py
EXTRA_DIST += tests/server/cql/conftest.py tests/support/native.py
