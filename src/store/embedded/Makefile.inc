libcolonnade_a_SOURCES += \
	src/store/embedded/commands.c src/store/embedded/commands.h \
	src/store/embedded/compact.c src/store/embedded/compact.h \
	src/store/embedded/dry-run.c \
	src/store/embedded/embedded.h \
	src/store/embedded/private.h \
	src/store/embedded/read.c \
	src/store/embedded/restore.c src/store/embedded/restore.h \
	src/store/embedded/scan.c \
	src/store/embedded/scrub.c src/store/embedded/scrub.h \
	src/store/embedded/snapshot.c src/store/embedded/snapshot.h \
	src/store/embedded/store.c \
	src/store/embedded/write.c \
	src/store/embedded/admin/channel.c src/store/embedded/admin/channel.h \
	src/store/embedded/admin/client.c src/store/embedded/admin/client.h \
	src/store/embedded/admin/server.c src/store/embedded/admin/server.h \
	src/store/embedded/backup/archiver.c src/store/embedded/backup/archiver.h \
	src/store/embedded/backup/backup.c src/store/embedded/backup/backup.h \
	src/store/embedded/backup/base.c src/store/embedded/backup/base.h \
	src/store/embedded/backup/bases.c \
	src/store/embedded/backup/block.c src/store/embedded/backup/block.h \
	src/store/embedded/backup/layout.c src/store/embedded/backup/layout.h \
	src/store/embedded/backup/options.h \
	src/store/embedded/backup/plan.c src/store/embedded/backup/plan.h \
	src/store/embedded/backup/private.h \
	src/store/embedded/backup/purge.c src/store/embedded/backup/purge.h \
	src/store/embedded/backup/recovery.c src/store/embedded/backup/recovery.h \
	src/store/embedded/backup/retention.c src/store/embedded/backup/retention.h \
	src/store/embedded/backup/segment-reader.c src/store/embedded/backup/segment-reader.h \
	src/store/embedded/backup/segment-writer.c src/store/embedded/backup/segment-writer.h \
	src/store/embedded/backup/state.c \
	src/store/embedded/cache/cache.c src/store/embedded/cache/cache.h \
	src/store/embedded/cache/hash-index.c src/store/embedded/cache/hash-index.h \
	src/store/embedded/cache/locks.c src/store/embedded/cache/locks.h \
	src/store/embedded/cache/pages.c \
	src/store/embedded/cache/private.h \
	src/store/embedded/cache/slabs.c src/store/embedded/cache/slabs.h \
	src/store/embedded/catalog/catalog.c src/store/embedded/catalog/catalog.h \
	src/store/embedded/catalog/drops.c src/store/embedded/catalog/drops.h \
	src/store/embedded/catalog/json.c src/store/embedded/catalog/json.h \
	src/store/embedded/core/fence.c src/store/embedded/core/fence.h \
	src/store/embedded/core/state.c src/store/embedded/core/state.h \
	src/store/embedded/format/cells.c src/store/embedded/format/cells.h \
	src/store/embedded/format/keys.c src/store/embedded/format/keys.h \
	src/store/embedded/format/row-header.c src/store/embedded/format/row-header.h \
	src/store/embedded/log/backlog.c src/store/embedded/log/backlog.h \
	src/store/embedded/log/file.c src/store/embedded/log/file.h \
	src/store/embedded/log/folder.c src/store/embedded/log/folder.h \
	src/store/embedded/log/log.c src/store/embedded/log/log.h \
	src/store/embedded/log/record.c src/store/embedded/log/record.h \
	src/store/embedded/log/replay.c src/store/embedded/log/replay.h \
	src/store/embedded/log/synced.c src/store/embedded/log/synced.h \
	src/store/embedded/maintenance/compaction-filter.c src/store/embedded/maintenance/compaction-filter.h \
	src/store/embedded/maintenance/dropped.c src/store/embedded/maintenance/dropped.h \
	src/store/embedded/maintenance/expiry.c src/store/embedded/maintenance/expiry.h \
	src/store/embedded/maintenance/reclaimer.c src/store/embedded/maintenance/reclaimer.h \
	src/store/embedded/maintenance/segments.c src/store/embedded/maintenance/segments.h \
	src/store/embedded/maintenance/syncer.c src/store/embedded/maintenance/syncer.h \
	src/store/embedded/maintenance/tasks.c src/store/embedded/maintenance/tasks.h \
	src/store/embedded/memtable/memtable.c src/store/embedded/memtable/memtable.h \
	src/store/embedded/rocksdb/blob-files.c \
	src/store/embedded/rocksdb/bugs.c \
	src/store/embedded/rocksdb/callbacks.c \
	src/store/embedded/rocksdb/compaction.c src/store/embedded/rocksdb/compaction.h \
	src/store/embedded/rocksdb/copy.c \
	src/store/embedded/rocksdb/db.c src/store/embedded/rocksdb/db.h \
	src/store/embedded/rocksdb/disk-monitor.c src/store/embedded/rocksdb/disk-monitor.h \
	src/store/embedded/rocksdb/flush.c \
	src/store/embedded/rocksdb/indexed-batch.c src/store/embedded/rocksdb/indexed-batch.h \
	src/store/embedded/rocksdb/lookup.c \
	src/store/embedded/rocksdb/memory.c \
	src/store/embedded/rocksdb/metrics.c \
	src/store/embedded/rocksdb/open.c \
	src/store/embedded/rocksdb/options.c \
	src/store/embedded/rocksdb/private.h \
	src/store/embedded/rocksdb/reader.c src/store/embedded/rocksdb/reader.h \
	src/store/embedded/rocksdb/snapshots.c \
	src/store/embedded/rocksdb/throttle.c \
	src/store/embedded/rocksdb/tuning.h \
	src/store/embedded/rocksdb/verify.c \
	src/store/embedded/rocksdb/write.c \
	src/store/embedded/rows/cursor.c src/store/embedded/rows/cursor.h \
	src/store/embedded/rows/delete.c src/store/embedded/rows/delete.h \
	src/store/embedded/rows/editor.c src/store/embedded/rows/editor.h \
	src/store/embedded/rows/expired-runs.c src/store/embedded/rows/expired-runs.h \
	src/store/embedded/rows/garbage.c src/store/embedded/rows/garbage.h \
	src/store/embedded/rows/index.c src/store/embedded/rows/index.h \
	src/store/embedded/rows/large-values.c src/store/embedded/rows/large-values.h \
	src/store/embedded/rows/mutate.c src/store/embedded/rows/mutate.h \
	src/store/embedded/rows/page-seek.c src/store/embedded/rows/page-seek.h \
	src/store/embedded/rows/slicer.c src/store/embedded/rows/slicer.h \
	src/store/embedded/rows/table-lookup.c src/store/embedded/rows/table-lookup.h \
	src/store/embedded/rows/timestamp-bounds.c src/store/embedded/rows/timestamp-bounds.h \
	src/store/embedded/rows/tombstones.c src/store/embedded/rows/tombstones.h \
	src/store/embedded/rows/txn.c src/store/embedded/rows/txn.h \
	src/store/embedded/schema/alter.c src/store/embedded/schema/alter.h \
	src/store/embedded/schema/retype.c src/store/embedded/schema/retype.h \
	src/store/embedded/schema/undrop.c src/store/embedded/schema/undrop.h \
	src/store/embedded/scrub/context.c \
	src/store/embedded/scrub/indexes.c \
	src/store/embedded/scrub/orphans.c \
	src/store/embedded/scrub/private.h \
	src/store/embedded/scrub/request.h \
	src/store/embedded/scrub/rows.c \
	src/store/embedded/scrub/run.c src/store/embedded/scrub/run.h \
	src/store/embedded/scrub/serials.c \
	src/store/embedded/statistics/estimate.c src/store/embedded/statistics/estimate.h \
	src/store/embedded/statistics/hot-rows.c src/store/embedded/statistics/hot-rows.h \
	src/store/embedded/statistics/large-rows.c src/store/embedded/statistics/large-rows.h \
	src/store/embedded/statistics/sizes.c src/store/embedded/statistics/sizes.h \
	src/store/embedded/upgrade/convert.c \
	src/store/embedded/upgrade/copy.c \
	src/store/embedded/upgrade/private.h \
	src/store/embedded/upgrade/upgrade.c src/store/embedded/upgrade/upgrade.h
EXTRA_DIST += \
	src/store/embedded/FORMAT.md \
	src/store/embedded/INTERNALS.md \
	src/store/embedded/README.md \
	src/store/embedded/backup/README.md \
	src/store/embedded/rocksdb/BUGS.md \
	src/store/embedded/scrub/README.md \
	src/store/embedded/upgrade/README.md
