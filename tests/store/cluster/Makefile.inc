# The cluster store, on a real Apache Cassandra node. All test_*.py here run as one test, which
# conftest.py stands for, so that they share the node.

SLOW_TESTS += tests/store/cluster/conftest.py
EXTRA_DIST += tests/support/cassandra.py tests/store/cluster/conftest.py
EXTRA_DIST += tests/store/cluster/test_driver_calls.py tests/store/cluster/test_driver_faults.py \
	tests/store/cluster/test_driver_guarded.py tests/support/relay.py
EXTRA_DIST += tests/store/cluster/test_store.py tests/store/cluster/test_store_twins.py
EXTRA_DIST += tests/store/cluster/test_move.py
EXTRA_DIST += tests/store/cluster/test_cluster_blog.py tests/store/cluster/test_cluster_recorded.py \
	tests/store/cluster/test_cluster_script.py
EXTRA_DIST += tests/store/cluster/test_front.py tests/store/cluster/test_relay.py
EXTRA_DIST += tests/store/cluster/test_two_nodes.py
