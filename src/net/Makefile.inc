noinst_LIBRARIES += libnet.a
libnet_a_SOURCES = \
	src/net/address.c src/net/address.h \
	src/net/connection.c src/net/connection.h \
	src/net/loop.c src/net/loop.h \
	src/net/server.c src/net/server.h
libnet_a_CPPFLAGS = $(AM_CPPFLAGS) $(UV_CFLAGS)
