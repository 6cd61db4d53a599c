# The store against a model of the data's rules, through store.h. See main.c.

C_TESTS += tests/store/embedded/store
LONGER_TESTS += tests/store/embedded/store
tests_store_embedded_store_SOURCES = \
	tests/store/embedded/backups.c \
	tests/store/embedded/concurrent.c \
	tests/store/embedded/costs.c \
	tests/store/embedded/disk.c tests/store/embedded/disk.h \
	tests/store/embedded/engine.c tests/store/embedded/engine.h \
	tests/store/embedded/faults.c \
	tests/store/embedded/files.c tests/store/embedded/files.h \
	tests/store/embedded/fixture.c tests/store/embedded/fixture.h \
	tests/store/embedded/flushes.c \
	tests/store/embedded/histories.c \
	tests/store/embedded/jumps.c \
	tests/store/embedded/late.c \
	tests/store/embedded/ledger.c \
	tests/store/embedded/lifetimes.c \
	tests/store/embedded/main.c \
	tests/store/embedded/model.c tests/store/embedded/model.h \
	tests/store/embedded/pool.c tests/store/embedded/pool.h \
	tests/store/embedded/numbered.c tests/store/embedded/numbered.h \
	tests/store/embedded/queries.c \
	tests/store/embedded/result.c tests/store/embedded/result.h \
	tests/store/embedded/scrub.c \
	tests/store/embedded/soak.c \
	tests/store/embedded/steps.c \
	tests/store/embedded/workers.c tests/store/embedded/workers.h \
	tests/store/embedded/world.c tests/store/embedded/world.h \
	tests/store/embedded/writes.c

# On request: one history on a store of real size, under TMPDIR, which needs three times the room.
SOAK_MB = 5120
SOAK_MINUTES = 60
check-soak: tests/store/embedded/store$(EXEEXT)
	SOAK_MB=$(SOAK_MB) SOAK_MINUTES=$(SOAK_MINUTES) tests/store/embedded/store -p /store/soak
.PHONY: check-soak

C_TESTS += tests/store/embedded/schema-changes
tests_store_embedded_schema_changes_SOURCES = tests/store/embedded/schema-changes.c \
	tests/store/embedded/files.c tests/store/embedded/files.h

# The tests that depend most on RocksDB, for trying another version of it.
STORE_TESTS = tests/store/embedded/store tests/server/admin/test_snapshots.py \
	$(filter tests/faults/% tests/formats/%,$(PYTHON_TESTS))
check-store:
	$(MAKE) $(AM_MAKEFLAGS) check TESTS='$(STORE_TESTS)'
.PHONY: check-store
