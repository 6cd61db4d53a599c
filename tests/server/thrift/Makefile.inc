# The two Thrift APIs, through generated clients.

PYTHON_TESTS += \
	tests/server/thrift/test_api.py \
	tests/server/thrift/test_describe.py \
	tests/server/thrift/test_fuzz.py \
	tests/server/thrift/test_protocol.py \
	tests/server/thrift/test_v19_counters.py \
	tests/server/thrift/test_v19_data.py \
	tests/server/thrift/test_v19_describe.py \
	tests/server/thrift/test_v19_indexes.py \
	tests/server/thrift/test_v19_schema.py

LONGER_TESTS += tests/server/thrift/test_fuzz.py tests/server/thrift/test_v19_counters.py \
	tests/server/thrift/test_v19_schema.py
