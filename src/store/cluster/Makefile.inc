libcolonnade_a_SOURCES += \
	src/store/cluster/ask.c src/store/cluster/ask.h \
	src/store/cluster/cas.c src/store/cluster/cas.h \
	src/store/cluster/catalog.c src/store/cluster/catalog.h \
	src/store/cluster/cluster.c src/store/cluster/cluster.h \
	src/store/cluster/ddl.c src/store/cluster/ddl.h \
	src/store/cluster/feeder.c src/store/cluster/feeder.h \
	src/store/cluster/fetch.c src/store/cluster/fetch.h \
	src/store/cluster/inventory.c src/store/cluster/inventory.h \
	src/store/cluster/layout.c src/store/cluster/layout.h \
	src/store/cluster/table-metadata.c src/store/cluster/table-metadata.h \
	src/store/cluster/pieces.c src/store/cluster/pieces.h \
	src/store/cluster/scan.c src/store/cluster/scan.h \
	src/store/cluster/table.c src/store/cluster/table.h \
	src/store/cluster/write.c src/store/cluster/write.h
EXTRA_DIST += src/store/cluster/README.md
