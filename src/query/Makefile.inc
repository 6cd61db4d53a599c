libcolonnade_a_SOURCES += \
	src/query/prepared.c src/query/prepared.h \
	src/query/rights.c src/query/rights.h \
	src/query/statement.c src/query/statement.h \
	src/query/exec/conditional.c src/query/exec/conditional.h \
	src/query/exec/evaluate.c src/query/exec/evaluate.h \
	src/query/exec/execution.h \
	src/query/exec/filter.c \
	src/query/exec/key-ranges.c src/query/exec/key-ranges.h \
	src/query/exec/list.c src/query/exec/list.h \
	src/query/exec/modification.c src/query/exec/modification.h \
	src/query/exec/pipeline.c src/query/exec/pipeline.h \
	src/query/exec/predicate.c src/query/exec/predicate.h \
	src/query/exec/project.c \
	src/query/exec/row.c src/query/exec/row.h \
	src/query/exec/row-reader.c src/query/exec/row-reader.h \
	src/query/exec/row-writer.c src/query/exec/row-writer.h \
	src/query/exec/select.c src/query/exec/select.h \
	src/query/exec/sort.c \
	src/query/exec/stage.h \
	src/query/plan/constant.c src/query/plan/constant.h \
	src/query/plan/expr.c src/query/plan/expr.h \
	src/query/plan/function.c src/query/plan/function.h \
	src/query/plan/modification.c src/query/plan/modification.h \
	src/query/plan/plan.c src/query/plan/plan.h \
	src/query/plan/predicate.c src/query/plan/predicate.h \
	src/query/plan/select.c src/query/plan/select.h \
	src/query/plan/table.c src/query/plan/table.h \
	src/query/plan/types.c src/query/plan/types.h \
	src/query/plan/where.c src/query/plan/where.h \
	src/query/schema/alter.c \
	src/query/schema/create.c src/query/schema/create.h \
	src/query/schema/ddl.c src/query/schema/ddl.h \
	src/query/schema/ddl-private.h \
	src/query/schema/deparse.c src/query/schema/deparse.h \
	src/query/schema/describe.c src/query/schema/describe.h \
	src/query/schema/options.c src/query/schema/options.h \
	src/query/schema/system.c src/query/schema/system.h \
	src/query/schema/system-rows.c src/query/schema/system-rows.h \
	src/query/schema/user-types.c \
	src/query/syntax/ast.c src/query/syntax/ast.h \
	src/query/syntax/errors.c \
	src/query/syntax/keywords.c \
	src/query/syntax/parser.c src/query/syntax/parser.h

# No generated file is distributed.
query_generated = src/query/syntax/grammar.c src/query/syntax/grammar.h src/query/syntax/lexer.c
nodist_libcolonnade_a_SOURCES = $(query_generated)
BUILT_SOURCES += $(query_generated)
CLEANFILES += $(query_generated)
EXTRA_DIST += src/query/README.md src/query/execution.md \
	src/query/syntax/grammar.y src/query/syntax/lexer.l

src/query/syntax/grammar.c: src/query/syntax/grammar.y
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(BISON) -Wall --defines -o $@ $<
src/query/syntax/grammar.h: src/query/syntax/grammar.c ;

src/query/syntax/lexer.c: src/query/syntax/lexer.l
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(FLEX) -o $@ $<
