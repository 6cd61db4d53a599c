noinst_LIBRARIES += libbase.a
libbase_a_SOURCES = \
	src/base/buffer.c src/base/buffer.h \
	src/base/bytes.c src/base/bytes.h \
	src/base/error.c src/base/error.h \
	src/base/files.c src/base/files.h \
	src/base/notice.c src/base/notice.h \
	src/base/ordered.c src/base/ordered.h \
	src/base/packed.h \
	src/base/table.c src/base/table.h
