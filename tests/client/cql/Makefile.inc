# The client of a cluster.

MOCK_DRIVER = tests/client/cql/mock-driver.c tests/client/cql/mock-driver.h

C_TESTS += tests/client/cql/retries tests/client/cql/routing
tests_client_cql_retries_SOURCES = tests/client/cql/retries.c $(MOCK_DRIVER)
tests_client_cql_routing_SOURCES = tests/client/cql/routing.c $(MOCK_DRIVER)

# Tests in tests/store/cluster run these, and give them nodes.
check_PROGRAMS += tests/client/cql/live tests/client/cql/where
tests_client_cql_live_SOURCES = tests/client/cql/live.c
