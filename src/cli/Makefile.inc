EXTRA_DIST += src/cli/README.md

bin_PROGRAMS += colonnade
colonnade_SOURCES = \
	src/cli/backups.c \
	src/cli/bench.c \
	src/cli/check.c \
	src/cli/commands.c src/cli/commands.h \
	src/cli/data-dir.c src/cli/data-dir.h \
	src/cli/data-files.c \
	src/cli/main.c \
	src/cli/migrate.c \
	src/cli/ports.c src/cli/ports.h \
	src/cli/reload.c \
	src/cli/serve.c \
	src/cli/shell.c \
	src/cli/startup.c src/cli/startup.h \
	src/cli/status.c \
	src/cli/undrop.c
colonnade_LDFLAGS = $(MALLOC_LIBS)
