# The store against a model of the data's rules, through store.h. See main.c.

check_PROGRAMS += tests/store/store
TESTS += tests/store/store
SLOW_TESTS += tests/store/store
tests_store_store_SOURCES = \
	tests/store/concurrent.c \
	tests/store/disk.c tests/store/disk.h \
	tests/store/engine.c tests/store/engine.h \
	tests/store/faults.c \
	tests/store/files.c tests/store/files.h \
	tests/store/fixture.c tests/store/fixture.h \
	tests/store/histories.c \
	tests/store/late.c \
	tests/store/ledger.c \
	tests/store/lifetimes.c \
	tests/store/main.c \
	tests/store/model.c tests/store/model.h \
	tests/store/pool.c tests/store/pool.h \
	tests/store/queries.c \
	tests/store/result.c tests/store/result.h \
	tests/store/scrub.c \
	tests/store/soak.c \
	tests/store/steps.c \
	tests/store/workers.c tests/store/workers.h \
	tests/store/world.c tests/store/world.h \
	tests/store/writes.c
tests_store_store_LDADD = $(STORE_LIBS) $(MODEL_LIBS)

# On request: one history on a store of real size, under TMPDIR, which needs three times the room.
SOAK_MB = 5120
SOAK_MINUTES = 60
check-soak: tests/store/store$(EXEEXT)
	SOAK_MB=$(SOAK_MB) SOAK_MINUTES=$(SOAK_MINUTES) tests/store/store -p /store/soak
.PHONY: check-soak

# The tests that depend most on RocksDB, for trying another version of it.
STORE_TESTS = tests/store/store tests/server/test_snapshots.py \
	$(filter tests/faults/% tests/formats/%,$(PYTHON_TESTS))
check-store:
	$(MAKE) $(AM_MAKEFLAGS) check TESTS='$(STORE_TESTS)'
.PHONY: check-store
