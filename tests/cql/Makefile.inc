PYTHON_TESTS += \
	tests/cql/test_collections.py \
	tests/cql/test_families.py \
	tests/cql/test_queries.py \
	tests/cql/test_refusals.py \
	tests/cql/test_schema.py \
	tests/cql/test_thrift.py \
	tests/cql/test_timestamps.py \
	tests/cql/test_writes.py
SLOW_TESTS += tests/cql/test_large.py tests/cql/test_queries.py
EXTRA_DIST += tests/cql/test_large.py
