libcolonnade_a_SOURCES += \
	src/protocol/thrift/api.c src/protocol/thrift/api.h \
	src/protocol/thrift/message.c src/protocol/thrift/message.h \
	src/protocol/thrift/structs.c src/protocol/thrift/structs.h \
	src/protocol/thrift/wire.c src/protocol/thrift/wire.h

EXTRA_DIST += src/protocol/README.md src/protocol/thrift/README.md
