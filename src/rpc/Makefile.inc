noinst_LIBRARIES += librpc.a
librpc_a_SOURCES = \
	src/rpc/call.c src/rpc/call.h \
	src/rpc/classic.c \
	src/rpc/columns.c src/rpc/columns.h \
	src/rpc/cql.c \
	src/rpc/cql-values.c src/rpc/cql-values.h \
	src/rpc/generated.c src/rpc/generated.h \
	src/rpc/handlers.h \
	src/rpc/login.c \
	src/rpc/message.c src/rpc/message.h \
	src/rpc/reads.c \
	src/rpc/relay.c src/rpc/relay.h \
	src/rpc/relay-probe.c src/rpc/relay-probe.h \
	src/rpc/relay-timestamps.c src/rpc/relay-timestamps.h \
	src/rpc/result.c src/rpc/result.h \
	src/rpc/scans.c \
	src/rpc/session.c src/rpc/session.h \
	src/rpc/structs.c src/rpc/structs.h \
	src/rpc/v19.c src/rpc/v19.h \
	src/rpc/v19-defs.c src/rpc/v19-defs.h \
	src/rpc/v19-describe.c \
	src/rpc/v19-schema.c \
	src/rpc/wire.c src/rpc/wire.h \
	src/rpc/writes.c
librpc_a_CPPFLAGS = $(AM_CPPFLAGS) $(GENERATED_CPPFLAGS) $(JSON_CFLAGS) $(UUID_CFLAGS) \
	$(ZLIB_CFLAGS)

# The server, from its protocols down to its store. Goes before $(MODEL_LIBS).
RPC_LIBS = librpc.a libcql.a libservice.a libnet.a $(UV_LIBS) $(SSL_LIBS) $(CRYPT_LIBS) \
	$(UUID_LIBS) $(ZLIB_LIBS) $(STORE_LIBS) $(NATIVE_LIBS) thrift/libclassic.la thrift/libv19.la
