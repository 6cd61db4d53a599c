# The cluster store, on a real Apache Cassandra node. All test_*.py here run as one test, which
# conftest.py stands for, so that they share the node.

SLOW_TESTS += tests/cluster/conftest.py
EXTRA_DIST += tests/support/cassandra.py tests/cluster/conftest.py
EXTRA_DIST += tests/cluster/test_driver_calls.py tests/cluster/test_driver_faults.py \
	tests/cluster/test_driver_guarded.py tests/support/relay.py
EXTRA_DIST += tests/cluster/test_store.py tests/cluster/test_store_twins.py
EXTRA_DIST += tests/cluster/test_move.py
EXTRA_DIST += tests/cluster/test_cluster_blog.py tests/cluster/test_cluster_recorded.py \
	tests/cluster/test_cluster_script.py
EXTRA_DIST += tests/cluster/test_front.py tests/cluster/test_relay.py
EXTRA_DIST += tests/cluster/test_two_nodes.py

# This one needs no node.
check_PROGRAMS += tests/cluster/replication
TESTS += tests/cluster/replication
tests_cluster_replication_LDADD = $(MODEL_LIBS)
