libcolonnade_a_SOURCES += \
	src/client/cql/backoff.h \
	src/client/cql/clock.c src/client/cql/clock.h \
	src/client/cql/connection.c src/client/cql/connection.h \
	src/client/cql/contact.c src/client/cql/contact.h \
	src/client/cql/control.c src/client/cql/control.h \
	src/client/cql/dispatcher.c src/client/cql/dispatcher.h \
	src/client/cql/driver.c src/client/cql/driver.h \
	src/client/cql/driver-private.h \
	src/client/cql/in-flight.h \
	src/client/cql/io-thread.c src/client/cql/io-thread.h \
	src/client/cql/node.c src/client/cql/node.h \
	src/client/cql/request-group.c src/client/cql/request-group.h \
	src/client/cql/retry-policy.c src/client/cql/retry-policy.h \
	src/client/cql/ring.c src/client/cql/ring.h \
	src/client/cql/topology.c src/client/cql/topology.h \
	src/client/cql/wakeup.c src/client/cql/wakeup.h
EXTRA_DIST += src/client/README.md src/client/cql/README.md src/client/cql/retries.md
