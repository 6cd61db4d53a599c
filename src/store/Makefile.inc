noinst_LIBRARIES += libstore.a
libstore_a_SOURCES = \
	src/store/cluster/ask.c src/store/cluster/ask.h \
	src/store/cluster/cas.c src/store/cluster/cas.h \
	src/store/cluster/catalog.c src/store/cluster/catalog.h \
	src/store/cluster/cluster.c src/store/cluster/cluster.h \
	src/store/cluster/ddl.c src/store/cluster/ddl.h \
	src/store/cluster/feeder.c src/store/cluster/feeder.h \
	src/store/cluster/fetch.c src/store/cluster/fetch.h \
	src/store/cluster/layout.c src/store/cluster/layout.h \
	src/store/cluster/note.c src/store/cluster/note.h \
	src/store/cluster/pieces.c src/store/cluster/pieces.h \
	src/store/cluster/scan.c src/store/cluster/scan.h \
	src/store/cluster/inventory.c src/store/cluster/inventory.h \
	src/store/cluster/table.c src/store/cluster/table.h \
	src/store/cluster/write.c src/store/cluster/write.h \
	src/store/embedded/admin.c src/store/embedded/admin.h \
	src/store/embedded/alter.c src/store/embedded/alter.h \
	src/store/embedded/cache.c src/store/embedded/cache.h \
	src/store/embedded/cache-pages.c \
	src/store/embedded/cache-private.h \
	src/store/embedded/cache-slots.c src/store/embedded/cache-slots.h \
	src/store/embedded/catalog.c src/store/embedded/catalog.h \
	src/store/embedded/chain.c src/store/embedded/chain.h \
	src/store/embedded/changes.c src/store/embedded/changes.h \
	src/store/embedded/chores.c src/store/embedded/chores.h \
	src/store/embedded/collect.c src/store/embedded/collect.h \
	src/store/embedded/cursor.c src/store/embedded/cursor.h \
	src/store/embedded/db.c src/store/embedded/db.h \
	src/store/embedded/db-bugs.c \
	src/store/embedded/db-open.c \
	src/store/embedded/db-private.h \
	src/store/embedded/db-sync.c \
	src/store/embedded/disk.c src/store/embedded/disk.h \
	src/store/embedded/edit.c src/store/embedded/edit.h \
	src/store/embedded/embedded.h \
	src/store/embedded/folder.c src/store/embedded/folder.h \
	src/store/embedded/head.c src/store/embedded/head.h \
	src/store/embedded/hooks.c src/store/embedded/hooks.h \
	src/store/embedded/horizon.c src/store/embedded/horizon.h \
	src/store/embedded/index.c src/store/embedded/index.h \
	src/store/embedded/janitor.c src/store/embedded/janitor.h \
	src/store/embedded/keys.c src/store/embedded/keys.h \
	src/store/embedded/locks.c src/store/embedded/locks.h \
	src/store/embedded/marks.c src/store/embedded/marks.h \
	src/store/embedded/page.c src/store/embedded/page.h \
	src/store/embedded/profile.c src/store/embedded/profile.h \
	src/store/embedded/read.c \
	src/store/embedded/rehearse.c \
	src/store/embedded/retype.c src/store/embedded/retype.h \
	src/store/embedded/scan.c \
	src/store/embedded/scrub.c src/store/embedded/scrub.h \
	src/store/embedded/scrub-command.c \
	src/store/embedded/scrub-indexes.c \
	src/store/embedded/scrub-orphans.c \
	src/store/embedded/scrub-private.h \
	src/store/embedded/scrub-report.c \
	src/store/embedded/scrub-rows.c \
	src/store/embedded/slicer.c src/store/embedded/slicer.h \
	src/store/embedded/snapshot.c \
	src/store/embedded/store.c \
	src/store/embedded/store-private.h \
	src/store/embedded/synced.c src/store/embedded/synced.h \
	src/store/embedded/syncer.c src/store/embedded/syncer.h \
	src/store/embedded/txn.c src/store/embedded/txn.h \
	src/store/embedded/view.c src/store/embedded/view.h \
	src/store/embedded/write.c \
	src/store/gathering.h \
	src/store/rehearse.h \
	src/store/scrub.h \
	src/store/snapshot.h \
	src/store/store.c src/store/store.h
libstore_a_CPPFLAGS = $(AM_CPPFLAGS) $(GIO_CFLAGS) $(JSON_CFLAGS) $(ROCKSDB_CFLAGS) $(UUID_CFLAGS)
EXTRA_DIST += src/store/cluster/README.md src/store/embedded/README.md

# Goes before $(MODEL_LIBS).
STORE_LIBS = libstore.a $(ROCKSDB_LIBS) $(GIO_LIBS) $(JSON_LIBS) $(UUID_LIBS) $(DRIVER_LIBS)
