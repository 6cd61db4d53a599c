C_TESTS += tests/query/mutations tests/query/prepared
PYTHON_TESTS += \
	tests/query/test_collections.py \
	tests/query/test_families.py \
	tests/query/test_queries.py \
	tests/query/test_refusals.py \
	tests/query/test_schema.py \
	tests/query/test_skipping.py \
	tests/query/test_thrift.py \
	tests/query/test_timestamps.py \
	tests/query/test_writes.py
SLOW_TESTS += tests/query/test_growth.py tests/query/test_large.py
LONGER_TESTS += tests/query/test_queries.py
EXTRA_DIST += tests/query/test_growth.py tests/query/test_large.py
