libcolonnade_a_SOURCES += \
	src/server/cql/client.c src/server/cql/client.h \
	src/server/cql/events.c src/server/cql/events.h \
	src/server/cql/greeting.c src/server/cql/greeting.h \
	src/server/cql/request.c src/server/cql/request.h \
	src/server/cql/session.c src/server/cql/session.h
