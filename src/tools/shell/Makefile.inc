libcolonnade_a_SOURCES += \
	src/tools/shell/backend.c src/tools/shell/backend.h \
	src/tools/shell/catalog.c src/tools/shell/catalog.h \
	src/tools/shell/classic.c \
	src/tools/shell/classic-keys.c src/tools/shell/classic-keys.h \
	src/tools/shell/command.h \
	src/tools/shell/complete.c src/tools/shell/complete.h \
	src/tools/shell/editor.c src/tools/shell/editor.h \
	src/tools/shell/effect.c src/tools/shell/effect.h \
	src/tools/shell/failure.c src/tools/shell/failure.h \
	src/tools/shell/json.c \
	src/tools/shell/link.c src/tools/shell/link.h \
	src/tools/shell/literal.c src/tools/shell/literal.h \
	src/tools/shell/notation.c src/tools/shell/notation.h \
	src/tools/shell/notation-numbers.c \
	src/tools/shell/notation-private.h \
	src/tools/shell/notation-times.c \
	src/tools/shell/parser.c \
	src/tools/shell/parser-values.c src/tools/shell/parser-values.h \
	src/tools/shell/place.c src/tools/shell/place.h \
	src/tools/shell/read.c src/tools/shell/read.h \
	src/tools/shell/script.c src/tools/shell/script.h \
	src/tools/shell/shell.c src/tools/shell/shell.h \
	src/tools/shell/target.c src/tools/shell/target.h \
	src/tools/shell/tokens.c src/tools/shell/tokens.h \
	src/tools/shell/tree.c \
	src/tools/shell/v19.c \
	src/tools/shell/v19-attributes.c src/tools/shell/v19-attributes.h \
	src/tools/shell/v19-call.c src/tools/shell/v19-call.h \
	src/tools/shell/v19-replication.c src/tools/shell/v19-replication.h \
	src/tools/shell/v19-schema.c src/tools/shell/v19-schema.h \
	src/tools/shell/verbs.c \
	src/tools/shell/view.h \
	src/tools/shell/write.c src/tools/shell/write.h
