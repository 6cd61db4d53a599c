noinst_LIBRARIES += libdriver.a
libdriver_a_SOURCES = \
	src/driver/backoff.h \
	src/driver/flight.c src/driver/flight.h \
	src/driver/census.c src/driver/census.h \
	src/driver/clock.c src/driver/clock.h \
	src/driver/contact.c src/driver/contact.h \
	src/driver/control.c src/driver/control.h \
	src/driver/driver.c src/driver/driver.h src/driver/driver-private.h \
	src/driver/event.c src/driver/event.h \
	src/driver/exchange.c src/driver/exchange.h \
	src/driver/greeting.c \
	src/driver/link.c src/driver/link.h \
	src/driver/peer.c src/driver/peer.h \
	src/driver/pool.c \
	src/driver/pulse.c \
	src/driver/refusal.c src/driver/refusal.h \
	src/driver/ring.c src/driver/ring.h \
	src/driver/route.c \
	src/driver/socket.c \
	src/driver/statement.c src/driver/statement.h \
	src/driver/streams.c \
	src/driver/worker.c src/driver/worker.h
libdriver_a_CPPFLAGS = $(AM_CPPFLAGS) $(UV_CFLAGS)
EXTRA_DIST += src/driver/README.md

# Goes before $(MODEL_LIBS).
DRIVER_LIBS = libdriver.a libnet.a $(UV_LIBS) $(SSL_LIBS) $(NATIVE_LIBS)
