libcolonnade_a_SOURCES += \
	src/tools/bench/bench.c src/tools/bench/bench.h \
	src/tools/bench/connection.c src/tools/bench/connection.h \
	src/tools/bench/cql.c \
	src/tools/bench/cql-tables.c src/tools/bench/cql-tables.h \
	src/tools/bench/data.c src/tools/bench/data.h \
	src/tools/bench/error.h \
	src/tools/bench/histogram.c src/tools/bench/histogram.h \
	src/tools/bench/loop.c src/tools/bench/loop.h \
	src/tools/bench/phase.c src/tools/bench/phase.h \
	src/tools/bench/process.c src/tools/bench/process.h \
	src/tools/bench/protocol.c src/tools/bench/protocol.h \
	src/tools/bench/report.c src/tools/bench/report.h \
	src/tools/bench/thrift.c \
	src/tools/bench/valkey.c \
	src/tools/bench/warm-up.c src/tools/bench/warm-up.h \
	src/tools/bench/workload.c src/tools/bench/workload.h

EXTRA_DIST += src/tools/README.md src/tools/bench/README.md
