libcolonnade_a_SOURCES += \
	src/query/prepared.c src/query/prepared.h \
	src/query/rights.c src/query/rights.h \
	src/query/statement.c src/query/statement.h \
	src/query/exec/collection.c \
	src/query/exec/conditional.c \
	src/query/exec/edit.c \
	src/query/exec/editor.c src/query/exec/editor.h \
	src/query/exec/evaluate.c \
	src/query/exec/fetch.c \
	src/query/exec/list.c src/query/exec/list.h \
	src/query/exec/page.c src/query/exec/page.h \
	src/query/exec/reader.c src/query/exec/reader.h \
	src/query/exec/row.c src/query/exec/row.h \
	src/query/exec/run.c src/query/exec/run.h \
	src/query/exec/seek.c src/query/exec/seek.h \
	src/query/plan/advice.c \
	src/query/plan/batch.c src/query/plan/batch.h \
	src/query/plan/change.c src/query/plan/change.h \
	src/query/plan/constant.c src/query/plan/constant.h \
	src/query/plan/expr.c src/query/plan/expr.h \
	src/query/plan/function.c src/query/plan/function.h \
	src/query/plan/plan.c src/query/plan/plan.h \
	src/query/plan/select.c src/query/plan/select.h \
	src/query/plan/table.c src/query/plan/table.h \
	src/query/plan/test.c src/query/plan/test.h \
	src/query/plan/token.c src/query/plan/token.h \
	src/query/plan/types.c src/query/plan/types.h \
	src/query/plan/where.c src/query/plan/where.h \
	src/query/schema/alter.c \
	src/query/schema/create.c src/query/schema/create.h \
	src/query/schema/define.c src/query/schema/define.h \
	src/query/schema/definition.h \
	src/query/schema/describe.c src/query/schema/describe.h \
	src/query/schema/listing.c src/query/schema/listing.h \
	src/query/schema/options.c src/query/schema/options.h \
	src/query/schema/source.c src/query/schema/source.h \
	src/query/schema/system.c src/query/schema/system.h \
	src/query/schema/system-rows.c \
	src/query/schema/user-types.c \
	src/query/syntax/mistakes.c \
	src/query/syntax/parser.c src/query/syntax/parser.h \
	src/query/syntax/tree.h

# No generated file is distributed.
query_generated = src/query/syntax/grammar.c src/query/syntax/grammar.h src/query/syntax/lexer.c
nodist_libcolonnade_a_SOURCES = $(query_generated)
BUILT_SOURCES += $(query_generated)
CLEANFILES += $(query_generated)
EXTRA_DIST += src/query/README.md src/query/syntax/grammar.y src/query/syntax/lexer.l

src/query/syntax/grammar.c: src/query/syntax/grammar.y
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(BISON) -Wall --defines -o $@ $<
src/query/syntax/grammar.h: src/query/syntax/grammar.c ;

src/query/syntax/lexer.c: src/query/syntax/lexer.l
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(FLEX) -o $@ $<
