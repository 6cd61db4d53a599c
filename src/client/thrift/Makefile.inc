libcolonnade_a_SOURCES += \
	src/client/thrift/client.c src/client/thrift/client.h \
	src/client/thrift/definitions.c src/client/thrift/definitions.h \
	src/client/thrift/reply.c src/client/thrift/reply.h \
	src/client/thrift/request.c src/client/thrift/request.h

EXTRA_DIST += src/client/thrift/README.md
