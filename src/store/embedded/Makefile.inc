libcolonnade_a_SOURCES += \
	src/store/embedded/admin.c src/store/embedded/admin.h \
	src/store/embedded/alter.c \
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
	src/store/embedded/hooks.c \
	src/store/embedded/horizon.c src/store/embedded/horizon.h \
	src/store/embedded/index.c src/store/embedded/index.h \
	src/store/embedded/janitor.c src/store/embedded/janitor.h \
	src/store/embedded/keys.c src/store/embedded/keys.h \
	src/store/embedded/locks.c src/store/embedded/locks.h \
	src/store/embedded/marks.c src/store/embedded/marks.h \
	src/store/embedded/metrics.c \
	src/store/embedded/page.c src/store/embedded/page.h \
	src/store/embedded/profile.c \
	src/store/embedded/read.c \
	src/store/embedded/rehearse.c src/store/embedded/rehearse.h \
	src/store/embedded/retype.c src/store/embedded/retype.h \
	src/store/embedded/scan.c \
	src/store/embedded/scrub.c src/store/embedded/scrub.h \
	src/store/embedded/scrub-command.c \
	src/store/embedded/scrub-indexes.c \
	src/store/embedded/scrub-open.h \
	src/store/embedded/scrub-orphans.c \
	src/store/embedded/scrub-private.h \
	src/store/embedded/scrub-report.c \
	src/store/embedded/scrub-request.h \
	src/store/embedded/scrub-rows.c \
	src/store/embedded/slicer.c src/store/embedded/slicer.h \
	src/store/embedded/snapshot.c src/store/embedded/snapshot.h \
	src/store/embedded/state.c src/store/embedded/state.h \
	src/store/embedded/store.c \
	src/store/embedded/store-private.h \
	src/store/embedded/synced.c src/store/embedded/synced.h \
	src/store/embedded/syncer.c src/store/embedded/syncer.h \
	src/store/embedded/tuning.h \
	src/store/embedded/txn.c src/store/embedded/txn.h \
	src/store/embedded/view.c src/store/embedded/view.h \
	src/store/embedded/write.c
EXTRA_DIST += \
	src/store/embedded/README.md
