# ../configure --enable-thread-sanitizer --without-jemalloc && make check-threads

if THREAD_SANITIZER
THREAD_ORDER = tests/threads/glib.c tests/threads/libc.c tests/threads/libraries.c \
	tests/threads/order.h tests/threads/rocksdb.c
colonnade_SOURCES += $(THREAD_ORDER)
tests_client_cql_live_SOURCES += $(THREAD_ORDER)
tests_store_embedded_store_SOURCES += $(THREAD_ORDER)
tests_store_embedded_schema_changes_SOURCES += $(THREAD_ORDER)
endif

EXTRA_DIST += tests/threads/store.sh
THREAD_TESTS = \
	tests/threads/store.sh tests/store/embedded/schema-changes tests/base/radix-tree \
	tests/server/test_connections.py tests/server/test_durability.py tests/server/test_editing.py \
	tests/server/test_limits.py tests/server/test_logins.py tests/server/test_tls.py \
	tests/server/admin/test_monitoring.py tests/server/admin/test_snapshots.py \
	tests/server/cql/test_streams.py \
	tests/server/thrift/test_v19_counters.py tests/server/thrift/test_v19_indexes.py \
	tests/server/thrift/test_v19_schema.py \
	tests/tools/migrate/test_copy.py tests/tools/migrate/test_export.py \
	tests/tools/migrate/test_live_target.py tests/tools/migrate/test_setbacks.py

# The CQL client and the cluster store, on one Cassandra node. That needs Java and Maven.
# The flags leave out the tests that start other nodes, and the long ones with a single client.
THREAD_CLUSTER_TESTS = tests/store/cluster/conftest.py tests/client/cql/retries \
	tests/client/cql/routing
THREAD_CLUSTER_FLAGS = $(addprefix --deselect=tests/store/cluster/, \
	test_cluster_ test_driver_guarded.py test_two_nodes.py \
	test_front.py::test_a_password_and_certificates \
	test_store_twins.py::test_scans_in_the_order_of_keys test_store_twins.py::test_writes_and_reads)

THREAD_BINARIES = tests/store/embedded/store tests/client/cql/live tests/client/cql/retries \
	tests/client/cql/routing tests/store/embedded/schema-changes tests/base/radix-tree

# The cluster's tests come first, because they take longest.
check-threads:
	$(MAKE) $(AM_MAKEFLAGS) check TESTS='$(THREAD_CLUSTER_TESTS) $(THREAD_TESTS)' \
	    check_PROGRAMS='$(THREAD_BINARIES)' PY_LOG_FLAGS='$(THREAD_CLUSTER_FLAGS)'
.PHONY: check-threads
