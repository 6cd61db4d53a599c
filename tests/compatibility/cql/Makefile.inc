# cqlsh and the Python, Node.js, Go and Java drivers, unchanged, against a real server. The tests
# install them in drivers/ of the build.

DRIVER_TESTS = tests/compatibility/cql/test_cqlsh.py tests/compatibility/cql/test_docs.py \
	tests/compatibility/cql/test_drivers.py tests/compatibility/cql/test_prepared.py
SLOW_TESTS += $(DRIVER_TESTS)
EXTRA_DIST += $(DRIVER_TESTS) tests/compatibility/cql/conftest.py tests/compatibility/cql/install \
	tests/compatibility/cql/prepared/Client3.java tests/compatibility/cql/prepared/Client4.java \
	tests/compatibility/cql/prepared/client.go tests/compatibility/cql/prepared/client.js \
	tests/compatibility/cql/prepared/client.py \
	tests/compatibility/cql/rows.cql tests/compatibility/cql/scenarios.js tests/compatibility/cql/scenarios.py \
	tests/compatibility/cql/schema.cql tests/support/drivers.py
CLEAN_DIRS += drivers
