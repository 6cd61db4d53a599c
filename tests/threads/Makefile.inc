# ../configure --enable-thread-sanitizer --without-jemalloc && make check-threads

if THREAD_SANITIZER
THREAD_ORDER = tests/threads/glib.c tests/threads/libc.c tests/threads/libraries.c \
	tests/threads/order.h tests/threads/rocksdb.c
colonnade_SOURCES += $(THREAD_ORDER)
tests_driver_live_SOURCES += $(THREAD_ORDER)
tests_store_store_SOURCES += $(THREAD_ORDER)
endif

THREAD_TESTS = tests/store/store tests/native/test_native_streams.py \
	tests/server/test_connections.py \
	tests/server/test_durability.py tests/server/test_editing.py tests/server/test_limits.py \
	tests/server/test_logins.py tests/server/test_monitoring.py tests/server/test_snapshots.py \
	tests/server/test_tls.py tests/server/test_v19_counters.py tests/server/test_v19_indexes.py \
	tests/server/test_v19_schema.py

# Copying, verifying, export and import.
THREAD_TESTS += tests/move/test_copy.py tests/move/test_export.py tests/move/test_live_target.py \
	tests/move/test_setbacks.py

# The driver and the cluster store, on the node that tests/cluster shares. That needs Java and Maven.
# The flags leave out the tests that start other nodes, and the long ones with a single client.
THREAD_CLUSTER_TESTS = tests/cluster/conftest.py tests/driver/retries tests/driver/routing
THREAD_CLUSTER_FLAGS = --deselect=tests/cluster/test_cluster_ \
	--deselect=tests/cluster/test_driver_guarded.py --deselect=tests/cluster/test_two_nodes.py \
	--deselect=tests/cluster/test_front.py::test_a_password_and_certificates \
	--deselect=tests/cluster/test_store_twins.py::test_scans_in_the_order_of_keys \
	--deselect=tests/cluster/test_store_twins.py::test_writes_and_reads

THREAD_BINARIES = tests/store/store tests/driver/live tests/driver/retries tests/driver/routing

# The cluster's tests come first, because they take longest.
check-threads:
	$(MAKE) $(AM_MAKEFLAGS) check TESTS='$(THREAD_CLUSTER_TESTS) $(THREAD_TESTS)' \
	    check_PROGRAMS='$(THREAD_BINARIES)' PY_LOG_FLAGS='$(THREAD_CLUSTER_FLAGS)'

# Compiles those files in a build without the sanitizer too, for the linters.
check-thread-order: tests/threads/glib.o tests/threads/libc.o tests/threads/libraries.o \
	tests/threads/rocksdb.o

.PHONY: check-threads check-thread-order
