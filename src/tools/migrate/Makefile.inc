libcolonnade_a_SOURCES += \
	src/tools/migrate/copy.c \
	src/tools/migrate/export.c \
	src/tools/migrate/import.c \
	src/tools/migrate/move.h \
	src/tools/migrate/preflight.c src/tools/migrate/preflight.h \
	src/tools/migrate/verify.c \
	src/tools/migrate/core/batch.c src/tools/migrate/core/batch.h \
	src/tools/migrate/core/pipeline.c src/tools/migrate/core/pipeline.h \
	src/tools/migrate/core/schema.c src/tools/migrate/core/schema.h \
	src/tools/migrate/core/stats.c src/tools/migrate/core/stats.h \
	src/tools/migrate/files/counter-file.c src/tools/migrate/files/counter-file.h \
	src/tools/migrate/files/records.c src/tools/migrate/files/records.h \
	src/tools/migrate/files/state.c src/tools/migrate/files/state.h \
	src/tools/migrate/remote/connection.c src/tools/migrate/remote/connection.h \
	src/tools/migrate/remote/discovery.c src/tools/migrate/remote/discovery.h \
	src/tools/migrate/remote/lookup.c src/tools/migrate/remote/lookup.h \
	src/tools/migrate/remote/query.c src/tools/migrate/remote/query.h \
	src/tools/migrate/remote/slices.c src/tools/migrate/remote/slices.h \
	src/tools/migrate/remote/topology.c src/tools/migrate/remote/topology.h \
	src/tools/migrate/source/expiry.c src/tools/migrate/source/expiry.h \
	src/tools/migrate/source/scan.c src/tools/migrate/source/scan.h \
	src/tools/migrate/target/create.c src/tools/migrate/target/create.h \
	src/tools/migrate/target/writer.c src/tools/migrate/target/writer.h

EXTRA_DIST += src/tools/migrate/README.md
