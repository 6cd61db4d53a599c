EXTRA_DIST += src/server/README.md src/server/admin/README.md

libcolonnade_a_SOURCES += \
	src/server/admin/control.c src/server/admin/control.h \
	src/server/admin/http.c src/server/admin/http.h \
	src/server/admin/metrics.c src/server/admin/metrics.h
