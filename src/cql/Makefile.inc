noinst_LIBRARIES += libcql.a
libcql_a_SOURCES = \
	src/cql/constant.c src/cql/constant.h \
	src/cql/plan.c src/cql/plan.h \
	src/cql/prepared.c src/cql/prepared.h \
	src/cql/rights.c src/cql/rights.h \
	src/cql/run.c src/cql/run.h \
	src/cql/statement.c src/cql/statement.h \
	src/cql/table.c src/cql/table.h \
	src/cql/types.c src/cql/types.h \
	src/cql/data/advice.c \
	src/cql/data/batch.c src/cql/data/batch.h \
	src/cql/data/change.c src/cql/data/change.h \
	src/cql/data/collection.c \
	src/cql/data/conditional.c \
	src/cql/data/edit.c \
	src/cql/data/editor.c src/cql/data/editor.h \
	src/cql/data/evaluate.c \
	src/cql/data/expr.c src/cql/data/expr.h \
	src/cql/data/fetch.c \
	src/cql/data/function.c src/cql/data/function.h \
	src/cql/data/list.c src/cql/data/list.h \
	src/cql/data/page.c src/cql/data/page.h \
	src/cql/data/reader.c src/cql/data/reader.h \
	src/cql/data/row.c src/cql/data/row.h \
	src/cql/data/seek.c src/cql/data/seek.h \
	src/cql/data/select.c src/cql/data/select.h \
	src/cql/data/test.c src/cql/data/test.h \
	src/cql/data/token.c src/cql/data/token.h \
	src/cql/data/where.c src/cql/data/where.h \
	src/cql/schema/alter.c \
	src/cql/schema/create.c src/cql/schema/create.h \
	src/cql/schema/define.c src/cql/schema/define.h \
	src/cql/schema/definition.h \
	src/cql/schema/describe.c src/cql/schema/describe.h \
	src/cql/schema/listing.c src/cql/schema/listing.h \
	src/cql/schema/options.c src/cql/schema/options.h \
	src/cql/schema/source.c src/cql/schema/source.h \
	src/cql/schema/system-rows.c \
	src/cql/schema/system.c src/cql/schema/system.h \
	src/cql/schema/user-types.c \
	src/cql/server/client.c src/cql/server/client.h \
	src/cql/server/events.c src/cql/server/events.h \
	src/cql/server/greeting.c src/cql/server/greeting.h \
	src/cql/server/request.c src/cql/server/request.h \
	src/cql/server/session.c src/cql/server/session.h \
	src/cql/syntax/mistakes.c \
	src/cql/syntax/parser.c src/cql/syntax/parser.h \
	src/cql/syntax/tree.h
libcql_a_CPPFLAGS = $(AM_CPPFLAGS) -Isrc/cql/syntax $(JSON_CFLAGS) $(UUID_CFLAGS) $(XXHASH_CFLAGS)

# No generated file is distributed.
cql_generated = src/cql/syntax/grammar.c src/cql/syntax/grammar.h src/cql/syntax/lexer.c
nodist_libcql_a_SOURCES = $(cql_generated)
BUILT_SOURCES += $(cql_generated)
CLEANFILES += $(cql_generated)
EXTRA_DIST += src/cql/README.md src/cql/syntax/grammar.y src/cql/syntax/lexer.l

src/cql/syntax/grammar.c: src/cql/syntax/grammar.y
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(BISON) -Wall --defines -o $@ $<
src/cql/syntax/grammar.h: src/cql/syntax/grammar.c ;

src/cql/syntax/lexer.c: src/cql/syntax/lexer.l
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(FLEX) -o $@ $<
