EXTRA_DIST += src/service/README.md

libcolonnade_a_SOURCES += \
	src/service/call-metrics.c src/service/call-metrics.h \
	src/service/commit.c src/service/commit.h \
	src/service/login.c src/service/login.h \
	src/service/service.c src/service/service.h \
	src/service/splits.c src/service/splits.h \
	src/service/topology.c src/service/topology.h
