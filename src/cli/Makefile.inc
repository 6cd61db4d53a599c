bin_PROGRAMS += colonnade
colonnade_SOURCES = \
	src/cli/bench.c \
	src/cli/check.c \
	src/cli/commands.c src/cli/commands.h \
	src/cli/log.c src/cli/log.h \
	src/cli/main.c \
	src/cli/serve.c \
	src/cli/shell.c \
	src/cli/tls.c src/cli/tls.h
colonnade_CPPFLAGS = $(AM_CPPFLAGS) $(JSON_CFLAGS) $(UV_CFLAGS)
colonnade_LDFLAGS = $(MALLOC_LIBS)
colonnade_LDADD = libbench.a $(SHELL_LIBS) $(CONFIG_LIBS) $(RPC_LIBS) $(MODEL_LIBS) $(JSON_LIBS)
