libcolonnade_a_SOURCES += \
	src/server/cql/events.c src/server/cql/events.h \
	src/server/cql/handshake.c src/server/cql/handshake.h \
	src/server/cql/prepared-ids.c src/server/cql/prepared-ids.h \
	src/server/cql/request.c src/server/cql/request.h \
	src/server/cql/response.c src/server/cql/response.h \
	src/server/cql/session.c src/server/cql/session.h

EXTRA_DIST += src/server/cql/README.md src/server/cql/prepared-ids.md
