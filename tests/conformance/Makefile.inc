# Calls and answers recorded from Apache Cassandra.

PYTHON_TESTS += tests/conformance/test_recorded.py tests/conformance/test_wire.py
SLOW_TESTS += tests/conformance/test_recorded.py

EXTRA_DIST += tests/conformance/README.md tests/conformance/classic \
	tests/conformance/classic-collating tests/conformance/classic-ordered tests/conformance/v19 \
	tests/conformance/wire
