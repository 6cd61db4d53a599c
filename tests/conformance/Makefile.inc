# Calls and answers recorded from Apache Cassandra.

EXTRA_DIST += tests/conformance/README.md tests/conformance/classic \
	tests/conformance/classic-collating tests/conformance/classic-ordered
