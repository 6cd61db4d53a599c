EXTRA_DIST += src/config/README.md

libcolonnade_a_SOURCES += \
	src/config/cgroup.c src/config/cgroup.h \
	src/config/cluster.c \
	src/config/config.c src/config/config.h \
	src/config/config-private.h \
	src/config/cores.c src/config/cores.h \
	src/config/file.c src/config/file.h \
	src/config/java-properties.c src/config/java-properties.h \
	src/config/keyspaces.c \
	src/config/memory-cap.c src/config/memory-cap.h \
	src/config/report.c src/config/report.h \
	src/config/safeguards.c \
	src/config/secret.c src/config/secret.h \
	src/config/server.c \
	src/config/setting.c src/config/setting.h \
	src/config/typos.c src/config/typos.h \
	src/config/unclaimed.c \
	src/config/users.c src/config/users.h \
	src/config/xml.c src/config/xml.h
