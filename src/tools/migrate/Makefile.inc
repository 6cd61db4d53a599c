libcolonnade_a_SOURCES += \
	src/tools/migrate/batch.c src/tools/migrate/batch.h \
	src/tools/migrate/choice.c src/tools/migrate/choice.h \
	src/tools/migrate/compare.c src/tools/migrate/compare.h \
	src/tools/migrate/copy.c \
	src/tools/migrate/counters.c src/tools/migrate/counters.h \
	src/tools/migrate/defs.c src/tools/migrate/defs.h \
	src/tools/migrate/deliver.c src/tools/migrate/deliver.h \
	src/tools/migrate/expiry.c src/tools/migrate/expiry.h \
	src/tools/migrate/export.c \
	src/tools/migrate/gauge.c src/tools/migrate/gauge.h \
	src/tools/migrate/identify.c src/tools/migrate/identify.h \
	src/tools/migrate/import.c \
	src/tools/migrate/json.c src/tools/migrate/json.h \
	src/tools/migrate/ledger.c src/tools/migrate/ledger.h \
	src/tools/migrate/link.c src/tools/migrate/link.h \
	src/tools/migrate/lookup.c src/tools/migrate/lookup.h \
	src/tools/migrate/move.h \
	src/tools/migrate/outline.c src/tools/migrate/outline.h \
	src/tools/migrate/plan.c src/tools/migrate/plan.h \
	src/tools/migrate/preflight.c src/tools/migrate/preflight.h \
	src/tools/migrate/progress.c src/tools/migrate/progress.h \
	src/tools/migrate/provide.c src/tools/migrate/provide.h \
	src/tools/migrate/pump.c src/tools/migrate/pump.h \
	src/tools/migrate/query.c src/tools/migrate/query.h \
	src/tools/migrate/records.c src/tools/migrate/records.h \
	src/tools/migrate/samples.c src/tools/migrate/samples.h \
	src/tools/migrate/sheaf.c src/tools/migrate/sheaf.h \
	src/tools/migrate/slices.c src/tools/migrate/slices.h \
	src/tools/migrate/state.c src/tools/migrate/state.h \
	src/tools/migrate/survey.c src/tools/migrate/survey.h \
	src/tools/migrate/survey-cql.c src/tools/migrate/survey-cql.h \
	src/tools/migrate/tally.c src/tools/migrate/tally.h \
	src/tools/migrate/topology.c src/tools/migrate/topology.h \
	src/tools/migrate/verify.c \
	src/tools/migrate/walk.c src/tools/migrate/walk.h \
	src/tools/migrate/xml.c src/tools/migrate/xml.h
