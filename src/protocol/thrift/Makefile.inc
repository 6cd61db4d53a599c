libcolonnade_a_SOURCES += \
	src/protocol/thrift/columns.c src/protocol/thrift/columns.h \
	src/protocol/thrift/message.c src/protocol/thrift/message.h \
	src/protocol/thrift/wire.c src/protocol/thrift/wire.h
