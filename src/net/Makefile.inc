libcolonnade_a_SOURCES += \
	src/net/address.c src/net/address.h \
	src/net/async-request.c \
	src/net/connection.c src/net/connection.h \
	src/net/connection-private.h \
	src/net/limits.c src/net/limits.h \
	src/net/loop.c src/net/loop.h \
	src/net/patience.c \
	src/net/server.c src/net/server.h \
	src/net/stream.c \
	src/net/tls.c src/net/tls.h \
	src/net/tracked-buffer.c src/net/tracked-buffer.h
