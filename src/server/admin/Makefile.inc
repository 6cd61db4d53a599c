EXTRA_DIST += src/server/README.md src/server/admin/README.md

libcolonnade_a_SOURCES += \
	src/server/admin/control.c src/server/admin/control.h \
	src/server/admin/http.c src/server/admin/http.h \
	src/server/admin/metrics.c src/server/admin/metrics.h \
	src/server/admin/monitor.c src/server/admin/monitor.h \
	src/server/admin/page.c src/server/admin/page.h \
	src/server/admin/status-text.c src/server/admin/status-text.h \
	src/server/admin/status.c src/server/admin/status.h
