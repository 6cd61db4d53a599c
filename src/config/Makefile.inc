libcolonnade_a_SOURCES += \
	src/config/access.c src/config/access.h \
	src/config/cluster.c src/config/cluster.h \
	src/config/config.c src/config/config.h \
	src/config/document.c src/config/document.h \
	src/config/file.c src/config/file.h \
	src/config/keyspaces.c src/config/keyspaces.h \
	src/config/kinds.c src/config/kinds.h \
	src/config/node.c src/config/node.h \
	src/config/placement.c src/config/placement.h \
	src/config/properties.c src/config/properties.h \
	src/config/report.c src/config/report.h \
	src/config/secret.c src/config/secret.h \
	src/config/server.c src/config/server.h \
	src/config/setting.c src/config/setting.h \
	src/config/spelling.c src/config/spelling.h \
	src/config/unused.c src/config/unused.h \
	src/config/users.c src/config/users.h
