# Servers on a ring of several Cassandra nodes, which are killed and added under load. It takes
# minutes and 5 GB of memory, and so runs only on request. It prints what it has measured.

EXTRA_DIST += tests/store/ring/test_ring.py tests/support/load.py
EXTRA_DIST += tests/store/ring/test_ring_routes.py

check-ring:
	$(MAKE) $(AM_MAKEFLAGS) check TESTS='tests/store/ring/test_ring.py tests/store/ring/test_ring_routes.py' \
	    PY_LOG_DRIVER_FLAGS=--comments TEST_SUITE_LOG=ring-suite.log
CLEANFILES += ring-suite.log

.PHONY: check-ring
