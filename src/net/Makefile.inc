libcolonnade_a_SOURCES += \
	src/net/address.c src/net/address.h \
	src/net/connection-private.h \
	src/net/connection.c src/net/connection.h \
	src/net/hosts.c src/net/hosts.h \
	src/net/input.c \
	src/net/limits.c src/net/limits.h \
	src/net/loop.c src/net/loop.h \
	src/net/output.c \
	src/net/server.c src/net/server.h \
	src/net/tls.c src/net/tls.h
EXTRA_DIST += src/net/README.md
