noinst_LIBRARIES += libservice.a
libservice_a_SOURCES = \
	src/service/commit.c src/service/commit.h \
	src/service/service.c src/service/service.h \
	src/service/splits.c src/service/splits.h
