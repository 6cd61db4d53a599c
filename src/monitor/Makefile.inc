noinst_LIBRARIES += libmonitor.a
libmonitor_a_SOURCES = \
	src/monitor/http.c src/monitor/http.h \
	src/monitor/metrics.c src/monitor/metrics.h
