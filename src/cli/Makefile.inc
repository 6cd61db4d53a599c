EXTRA_DIST += src/cli/README.md

bin_PROGRAMS += colonnade
colonnade_SOURCES = \
	src/cli/bench.c \
	src/cli/check.c \
	src/cli/commands.c src/cli/commands.h \
	src/cli/copy.c \
	src/cli/data-dir.c src/cli/data-dir.h \
	src/cli/export.c \
	src/cli/import.c \
	src/cli/log.c src/cli/log.h \
	src/cli/main.c \
	src/cli/moving.c src/cli/moving.h \
	src/cli/ports.c src/cli/ports.h \
	src/cli/dry-run.c src/cli/dry-run.h \
	src/cli/reload.c \
	src/cli/scrub.c \
	src/cli/serve.c \
	src/cli/shell.c \
	src/cli/snapshot.c \
	src/cli/startup.c src/cli/startup.h \
	src/cli/verify.c
colonnade_LDFLAGS = $(MALLOC_LIBS)
