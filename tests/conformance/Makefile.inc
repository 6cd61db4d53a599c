# Calls and answers recorded from Apache Cassandra.

PYTHON_TESTS += tests/conformance/test_recorded.py tests/conformance/test_recorded_cql.py \
	tests/conformance/test_wire.py
# As slow tests, they use every framing and protocol version.
SLOW_TESTS += tests/conformance/test_recorded.py tests/conformance/test_recorded_cql.py

EXTRA_DIST += tests/conformance/README.md tests/conformance/classic \
	tests/conformance/classic-collating tests/conformance/classic-ordered tests/conformance/cql \
	tests/conformance/v19 tests/conformance/wire tests/support/recorded_cql.py \
	tests/support/recorded_values.py
