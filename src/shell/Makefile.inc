noinst_LIBRARIES += libshell.a
libshell_a_SOURCES = \
	src/shell/backend.c src/shell/backend.h \
	src/shell/catalog.c src/shell/catalog.h \
	src/shell/classic.c \
	src/shell/classic-keys.c src/shell/classic-keys.h \
	src/shell/command.h \
	src/shell/complete.c src/shell/complete.h \
	src/shell/editor.c src/shell/editor.h \
	src/shell/effect.c src/shell/effect.h \
	src/shell/failure.c src/shell/failure.h \
	src/shell/json.c \
	src/shell/link.c src/shell/link.h \
	src/shell/literal.c src/shell/literal.h \
	src/shell/notation.c src/shell/notation.h \
	src/shell/notation-numbers.c src/shell/notation-private.h src/shell/notation-times.c \
	src/shell/parser.c \
	src/shell/parser-values.c src/shell/parser-values.h \
	src/shell/place.c src/shell/place.h \
	src/shell/read.c src/shell/read.h \
	src/shell/script.c src/shell/script.h \
	src/shell/shell.c src/shell/shell.h \
	src/shell/target.c src/shell/target.h \
	src/shell/tokens.c src/shell/tokens.h \
	src/shell/tree.c \
	src/shell/v19.c \
	src/shell/v19-attributes.c src/shell/v19-attributes.h \
	src/shell/v19-call.c src/shell/v19-call.h \
	src/shell/v19-replication.c src/shell/v19-replication.h \
	src/shell/v19-schema.c src/shell/v19-schema.h \
	src/shell/verbs.c \
	src/shell/view.h \
	src/shell/write.c src/shell/write.h
libshell_a_CPPFLAGS = $(AM_CPPFLAGS) $(CLIENT_CPPFLAGS) $(EDIT_CFLAGS) $(GMP_CFLAGS) $(UUID_CFLAGS)

# Goes before $(MODEL_LIBS).
SHELL_LIBS = libshell.a thrift/libclient.la thrift/libclassic.la thrift/libv19.la \
	$(EDIT_LIBS) $(GMP_LIBS) $(UUID_LIBS)
