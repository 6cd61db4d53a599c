#include "store/embedded/backup/recovery.h"

#include "base/error.h"
#include "base/files.h"
#include "base/time.h"
#include "store/embedded/backup/base.h"
#include "store/embedded/backup/purge.h"
#include "store/embedded/backup/segment-reader.h"

enum {
    MEMORY_MB = 512,
    COMMITS_PER_REPORT = 256,
};

typedef struct {
    const char *dir, *to;
    const ClnRestorePlan *plan;
    const ClnRestoreReporter *reporter;
    ClnRecoveryStats *stats;
    guint64 bytes_copied;
} Recovery;

static void report(const Recovery *recovery, const char *stage, guint64 done, guint64 total)
{
    if (recovery->reporter->progress)
        recovery->reporter->progress(stage, done, total);
}

static void warn(const Recovery *recovery, const char *message)
{
    if (message && recovery->reporter->warn)
        recovery->reporter->warn(message);
}

/* The base */

static gboolean count_copied(gpointer data, gsize bytes, gboolean is_written G_GNUC_UNUSED,
                             GError **error G_GNUC_UNUSED)
{
    Recovery *recovery = data;
    report(recovery, "copying", recovery->bytes_copied += bytes, recovery->stats->base_bytes);
    return TRUE;
}

static gboolean copy_base(Recovery *recovery, ClnBaseName name, GError **error)
{
    json_auto_t *list = cln_base_read(recovery->plan->timeline->path, name, error);
    recovery->stats->base_bytes = cln_base_size(list);
    recovery->bytes_copied = 0;
    return list && cln_base_restore(recovery->dir, list, recovery->to,
                                    (ClnCopyProgress){count_copied, recovery}, error);
}

/* Takes the newest base that is not damaged, and sets *@sequence to its last commit. */
static gboolean copy_best_base(Recovery *recovery, guint64 *sequence, GError **error)
{
    const ClnRestorePlan *plan = recovery->plan;
    for (guint i = plan->n_bases - 1;; i--) {
        ClnBaseName name = cln_timeline_base(plan->timeline, i);
        *sequence = name.sequence;
        if (name.sequence < plan->sequence && !cln_restore_plan_check(plan, name.sequence, error))
            return FALSE;
        g_autoptr(GError) cause = NULL;
        if (copy_base(recovery, name, &cause))
            return TRUE;
        if (!i || !plan->timeline->segments->len || !cln_error_is(cause, CLN_ERROR_DAMAGED)) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return FALSE;
        }
        g_autofree char *message = g_strconcat(cause->message, "; trying an earlier base", NULL);
        warn(recovery, message);
        cln_files_remove_folder(recovery->to);
        if (!cln_files_make_subfolder(recovery->to, error))
            return FALSE;
    }
}

/* The commits */

static gboolean replay_commit(ClnDb *db, ClnPurge *purge, ClnBytes commit, GArray *changes,
                              GError **error)
{
    gint64 time = cln_log_record_header(commit.data).time;
    ClnChange change;
    g_array_set_size(changes, 0);
    for (gsize offset = 0; cln_log_record_next(commit, &offset, &change);) {
        g_array_append_val(changes, change);
        if (!cln_purge_observe(purge, change, time, error))
            return FALSE;
    }
    return cln_db_commit(db, (ClnChanges){(ClnChange *)(void *)changes->data, changes->len},
                         CLN_BLOCKING, error);
}

static gboolean replay_commits(const Recovery *recovery, ClnDb *db, guint64 after, GError **error)
{
    const ClnRestorePlan *plan = recovery->plan;
    ClnRecoveryStats *stats = recovery->stats;
    g_autoptr(ClnPurge) purge = cln_purge_new(db);
    g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(ClnChange));
    g_auto(ClnSegmentReader) reader = {plan->timeline,
                                       cln_timeline_find_segment(plan->timeline, after)};
    while (reader.at.sequence < plan->sequence) {
        if (reader.is_at_end)
            return cln_fail(error, CLN_ERROR_DAMAGED,
                            "the backup has a gap from %s on: segments are missing in %s",
                            CLN_TIME_TEXT(reader.at.time), plan->timeline->path);
        if (!cln_segment_reader_step(&reader, error))
            return FALSE;
        if (!reader.commit.data || reader.at.sequence <= after)
            continue;
        if (!replay_commit(db, purge, reader.commit, changes, error))
            return FALSE;
        stats->commit_bytes += reader.commit.len;
        if (stats->commits++ % COMMITS_PER_REPORT == 0)
            report(recovery, "replaying", stats->commits, plan->sequence - after);
    }
    if (cln_db_sequence(db) != plan->sequence)
        return cln_fail(error, CLN_ERROR_DAMAGED, "the segments of %s do not go on from its base",
                        plan->timeline->path);
    report(recovery, "finishing", 0, 0);
    return cln_purge_run(purge, reader.at.time, error);
}

/* Without a compaction filter, the clock of this machine has no effect on the result. */
static gboolean replay(const Recovery *recovery, guint64 after, GError **error)
{
    g_autofree char *log = g_build_filename(recovery->to, "log", NULL);
    ClnDb *db = cln_db_open(cln_folder_new_at(recovery->to, log), MEMORY_MB,
                            &(ClnEmbeddedTuning){0}, NULL, g_get_real_time, error);
    gboolean is_replayed =
        db && (after == recovery->plan->sequence || replay_commits(recovery, db, after, error));
    if (db && !cln_db_close(db, is_replayed ? error : NULL))
        is_replayed = FALSE;
    cln_files_remove_folder(log);
    return is_replayed;
}

gboolean cln_backup_recover(const char *dir, gint64 until, const char *to,
                            const ClnRestoreReporter *reporter, ClnRecoveryStats *out,
                            GError **error)
{
    g_autofree char *store_id = cln_backup_read_id(dir, error);
    g_autoptr(GPtrArray) timelines = store_id ? cln_timelines_read(dir, error) : NULL;
    g_auto(ClnRestorePlan) plan = {0};
    if (!timelines || !cln_restore_plan_make(timelines, until, &plan, error))
        return FALSE;
    *out = (ClnRecoveryStats){plan.time};
    Recovery recovery = {dir, to, &plan, reporter, out};
    warn(&recovery, plan.warning);
    guint64 after = 0;
    return copy_best_base(&recovery, &after, error) && replay(&recovery, after, error);
}
