EXTRA_DIST += src/config/README.md

libcolonnade_a_SOURCES += \
	src/config/cluster.c src/config/cluster.h \
	src/config/config.c src/config/config.h \
	src/config/file.c src/config/file.h \
	src/config/java-properties.c src/config/java-properties.h \
	src/config/keyspaces.c src/config/keyspaces.h \
	src/config/report.c src/config/report.h \
	src/config/safeguards.c src/config/safeguards.h \
	src/config/secret.c src/config/secret.h \
	src/config/server.c src/config/server.h \
	src/config/setting.c src/config/setting.h \
	src/config/setting-types.c src/config/setting-types.h \
	src/config/typos.c src/config/typos.h \
	src/config/unclaimed.c src/config/unclaimed.h \
	src/config/users.c src/config/users.h \
	src/config/xml.c src/config/xml.h
