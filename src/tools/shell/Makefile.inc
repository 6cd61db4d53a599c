libcolonnade_a_SOURCES += \
	src/tools/shell/backend.c src/tools/shell/backend.h \
	src/tools/shell/catalog.c src/tools/shell/catalog.h \
	src/tools/shell/command.c src/tools/shell/command.h \
	src/tools/shell/data.c src/tools/shell/data.h \
	src/tools/shell/editor.c src/tools/shell/editor.h \
	src/tools/shell/error.c src/tools/shell/error.h \
	src/tools/shell/literal.c src/tools/shell/literal.h \
	src/tools/shell/parser.c src/tools/shell/parser.h \
	src/tools/shell/print-json.c \
	src/tools/shell/print-tree.c \
	src/tools/shell/printer.h \
	src/tools/shell/read.c \
	src/tools/shell/schema.c \
	src/tools/shell/script.c src/tools/shell/script.h \
	src/tools/shell/shell.c src/tools/shell/shell.h \
	src/tools/shell/state.h \
	src/tools/shell/statements.h \
	src/tools/shell/target.c src/tools/shell/target.h \
	src/tools/shell/tokens.c src/tools/shell/tokens.h \
	src/tools/shell/types.c src/tools/shell/types.h \
	src/tools/shell/write.c

EXTRA_DIST += src/tools/shell/README.md
