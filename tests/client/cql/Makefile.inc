# The client of a cluster.

DRY_DRIVER = tests/client/cql/dry.c tests/client/cql/dry.h

C_TESTS += tests/client/cql/retries tests/client/cql/routing
tests_client_cql_retries_SOURCES = tests/client/cql/retries.c $(DRY_DRIVER)
tests_client_cql_routing_SOURCES = tests/client/cql/routing.c $(DRY_DRIVER)

# Tests in tests/store/cluster run these, and give them nodes.
check_PROGRAMS += tests/client/cql/live tests/client/cql/where
tests_client_cql_live_SOURCES = tests/client/cql/live.c
