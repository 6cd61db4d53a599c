# cqlsh and the Python, Node.js, Go and Java drivers, unchanged, against a real server. The tests
# install them in drivers/ of the build.

DRIVER_TESTS = tests/drivers/test_cqlsh.py tests/drivers/test_docs.py \
	tests/drivers/test_drivers.py tests/drivers/test_prepared.py
SLOW_TESTS += $(DRIVER_TESTS)
EXTRA_DIST += $(DRIVER_TESTS) tests/drivers/conftest.py tests/drivers/install \
	tests/drivers/prepared/Client3.java tests/drivers/prepared/Client4.java \
	tests/drivers/prepared/client.go tests/drivers/prepared/client.js \
	tests/drivers/prepared/client.py \
	tests/drivers/rows.cql tests/drivers/scenarios.js tests/drivers/scenarios.py \
	tests/drivers/schema.cql tests/support/drivers.py
CLEAN_DIRS += drivers
