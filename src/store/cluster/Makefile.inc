libcolonnade_a_SOURCES += \
	src/store/cluster/cas.c \
	src/store/cluster/catalog.c src/store/cluster/catalog.h \
	src/store/cluster/cluster.c src/store/cluster/cluster.h \
	src/store/cluster/cluster-private.h \
	src/store/cluster/ddl.c src/store/cluster/ddl.h \
	src/store/cluster/layout.c src/store/cluster/layout.h \
	src/store/cluster/query.c src/store/cluster/query.h \
	src/store/cluster/read.c \
	src/store/cluster/row-decoder.c src/store/cluster/row-decoder.h \
	src/store/cluster/scan.c \
	src/store/cluster/schema.c \
	src/store/cluster/system-schema.c src/store/cluster/system-schema.h \
	src/store/cluster/table.c src/store/cluster/table.h \
	src/store/cluster/table-metadata.c src/store/cluster/table-metadata.h \
	src/store/cluster/write.c
EXTRA_DIST += src/store/cluster/README.md src/store/cluster/tables.md
