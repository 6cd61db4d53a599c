libcolonnade_a_SOURCES += \
	src/protocol/native/frame.c src/protocol/native/frame.h \
	src/protocol/native/request.c src/protocol/native/request.h \
	src/protocol/native/response.c src/protocol/native/response.h \
	src/protocol/native/rows.c src/protocol/native/rows.h \
	src/protocol/native/types.c src/protocol/native/types.h \
	src/protocol/native/wire.h

EXTRA_DIST += src/protocol/native/README.md
