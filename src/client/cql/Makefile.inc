libcolonnade_a_SOURCES += \
	src/client/cql/backoff.h \
	src/client/cql/census.c src/client/cql/census.h \
	src/client/cql/clock.c src/client/cql/clock.h \
	src/client/cql/contact.c src/client/cql/contact.h \
	src/client/cql/control.c src/client/cql/control.h \
	src/client/cql/driver.c src/client/cql/driver.h \
	src/client/cql/driver-private.h \
	src/client/cql/event.c src/client/cql/event.h \
	src/client/cql/exchange.c src/client/cql/exchange.h \
	src/client/cql/flight.c src/client/cql/flight.h \
	src/client/cql/greeting.c \
	src/client/cql/link.c src/client/cql/link.h \
	src/client/cql/peer.c src/client/cql/peer.h \
	src/client/cql/pool.c \
	src/client/cql/pulse.c \
	src/client/cql/refusal.c src/client/cql/refusal.h \
	src/client/cql/ring.c src/client/cql/ring.h \
	src/client/cql/route.c \
	src/client/cql/socket.c \
	src/client/cql/statement.c src/client/cql/statement.h \
	src/client/cql/streams.c \
	src/client/cql/worker.c src/client/cql/worker.h
EXTRA_DIST += src/client/cql/README.md
