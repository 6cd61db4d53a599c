noinst_LIBRARIES += libmove.a
libmove_a_SOURCES = \
	src/move/batch.c src/move/batch.h \
	src/move/choice.c src/move/choice.h \
	src/move/compare.c src/move/compare.h \
	src/move/copy.c \
	src/move/counters.c src/move/counters.h \
	src/move/defs.c src/move/defs.h \
	src/move/deliver.c src/move/deliver.h \
	src/move/expiry.c src/move/expiry.h \
	src/move/export.c \
	src/move/gauge.c src/move/gauge.h \
	src/move/identify.c src/move/identify.h \
	src/move/import.c \
	src/move/json.c src/move/json.h \
	src/move/ledger.c src/move/ledger.h \
	src/move/link.c src/move/link.h \
	src/move/lookup.c src/move/lookup.h \
	src/move/move.h \
	src/move/outline.c src/move/outline.h \
	src/move/plan.c src/move/plan.h \
	src/move/preflight.c src/move/preflight.h \
	src/move/progress.c src/move/progress.h \
	src/move/provide.c src/move/provide.h \
	src/move/pump.c src/move/pump.h \
	src/move/query.c src/move/query.h \
	src/move/records.c src/move/records.h \
	src/move/samples.c src/move/samples.h \
	src/move/sheaf.c src/move/sheaf.h \
	src/move/slices.c src/move/slices.h \
	src/move/state.c src/move/state.h \
	src/move/survey.c src/move/survey.h \
	src/move/survey-cql.c src/move/survey-cql.h \
	src/move/tally.c src/move/tally.h \
	src/move/topology.c src/move/topology.h \
	src/move/verify.c \
	src/move/walk.c src/move/walk.h \
	src/move/xml.c src/move/xml.h
libmove_a_CPPFLAGS = $(AM_CPPFLAGS) $(CLIENT_CPPFLAGS) $(JSON_CFLAGS) $(UUID_CFLAGS)
