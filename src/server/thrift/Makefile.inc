libcolonnade_a_SOURCES += \
	src/server/thrift/args.c src/server/thrift/args.h \
	src/server/thrift/bindings.h \
	src/server/thrift/call.c src/server/thrift/call.h \
	src/server/thrift/classic.c \
	src/server/thrift/connection.c \
	src/server/thrift/cql.c \
	src/server/thrift/generated.c src/server/thrift/generated.h \
	src/server/thrift/reads.c \
	src/server/thrift/relay.c src/server/thrift/relay.h \
	src/server/thrift/relay-probe.c src/server/thrift/relay-probe.h \
	src/server/thrift/relay-timestamps.c src/server/thrift/relay-timestamps.h \
	src/server/thrift/result.c src/server/thrift/result.h \
	src/server/thrift/scans.c \
	src/server/thrift/session.c src/server/thrift/session.h \
	src/server/thrift/v19.c \
	src/server/thrift/v19-defs.c src/server/thrift/v19-defs.h \
	src/server/thrift/writes.c

EXTRA_DIST += src/server/thrift/README.md
