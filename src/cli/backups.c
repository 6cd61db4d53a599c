/* The commands snapshot and restore. */
#include <stdio.h>

#include "base/status-line.h"
#include "base/time.h"
#include "cli/commands.h"
#include "cli/data-dir.h"
#include "store/embedded/restore.h"

#define SNAPSHOTS_ON_A_CLUSTER "take and restore its snapshots"
#define REDRAW_EVERY_US (G_TIME_SPAN_SECOND / 5)
#define PRINT_EVERY_US (5 * G_TIME_SPAN_SECOND)

static gboolean check_folder_given(const ClnDataDir *dir, const char *whose)
{
    return (dir->operand && *dir->operand) ||
           cln_cli_refuse("name the %s folder; see \"%s --help\"", whose, g_get_prgname());
}

static int report_copy(const ClnSnapshotStats *copied, const char *source, const char *from,
                       const char *to)
{
    g_autofree char *size = g_format_size(copied->bytes);
    printf("copied %u files, %s, from %s %s to %s\n", copied->files, size, source, from, to);
    return CLN_EXIT_OK;
}

int cln_snapshot_main(int argc, char **argv)
{
    g_auto(ClnDataDir) dir = {0};
    if (!cln_data_dir_parse(&dir, argc, argv, NULL, "FOLDER",
                            "Copies all data, as of one moment, to a new or empty FOLDER.\n"
                            "The server may be running, and goes on taking writes.") ||
        !check_folder_given(&dir, "snapshot's"))
        return CLN_EXIT_USAGE;
    g_autoptr(GError) error = NULL;
    ClnSnapshotStats copied;
    if (!cln_data_dir_find(&dir, SNAPSHOTS_ON_A_CLUSTER, &error) ||
        !cln_snapshot_take(dir.data_dir, dir.operand, &copied, &error))
        return cln_cli_fail(error);
    const char *source = copied.was_running ? "the server running on" : "the stopped server in";
    return report_copy(&copied, source, dir.data_dir, dir.operand);
}

/* Restoring */

/* A new stage is shown at once. */
static void show_progress(const char *stage, guint64 done, guint64 total)
{
    static gint64 next_at;
    static guint last_stage;
    gint64 now = g_get_monotonic_time();
    if (now < next_at && g_str_hash(stage) == last_stage)
        return;
    last_stage = g_str_hash(stage);
    gboolean is_redrawn = cln_status_line_is_shown();
    next_at = now + (is_redrawn ? REDRAW_EVERY_US : PRINT_EVERY_US);
    double fraction = total ? (double)done / (double)total : -1;
    if (is_redrawn)
        cln_status_line_show(stage, fraction, "");
    else if (total)
        fprintf(stderr, "%s: %.0f%%\n", stage, 100 * fraction);
    else
        fprintf(stderr, "%s\n", stage);
}

static void show_warning(const char *message)
{
    cln_status_line_clear();
    fprintf(stderr, "colonnade: warning: %s\n", message);
}

static int list_spans(const char *backup)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) spans = cln_restore_list_spans(backup, &error);
    if (!spans)
        return cln_cli_fail(error);
    for (guint i = 0; i < spans->len; i++) {
        const ClnRestoreSpan *span = &g_array_index(spans, ClnRestoreSpan, i);
        printf("from %s to %s\n", CLN_TIME_TEXT(span->from), CLN_TIME_TEXT(span->to));
    }
    if (spans->len)
        return CLN_EXIT_OK;
    fprintf(stderr, "colonnade: %s holds no data yet\n", backup);
    return CLN_EXIT_FAILED;
}

static int restore(const ClnDataDir *dir, gint64 until)
{
    g_autoptr(GError) error = NULL;
    ClnRestoreStats stats;
    const ClnRestoreRequest request = {
        dir->operand, until, dir->data_dir, dir->log_dir, {show_progress, show_warning}};
    gboolean is_restored = cln_restore(&request, &stats, &error);
    cln_status_line_clear();
    if (!is_restored)
        return cln_cli_fail(error);
    if (stats.is_snapshot)
        return report_copy(&stats.snapshot, "the snapshot", dir->operand, dir->data_dir);
    g_autofree char *base = g_format_size(stats.backup.base_bytes),
                    *log = g_format_size(stats.backup.commit_bytes);
    printf("restored %s as of %s, from %s of data files and %s of commits\n", dir->data_dir,
           CLN_TIME_TEXT(stats.backup.time), base, log);
    return CLN_EXIT_OK;
}

int cln_restore_main(int argc, char **argv)
{
    g_auto(ClnDataDir) dir = {0};
    g_autofree char *until_text = NULL;
    gboolean lists = FALSE;
    const GOptionEntry entries[] = {
        {"until", 0, 0, G_OPTION_ARG_FILENAME, &until_text,
         "Restore only what was committed by then, such as 2027-01-04T14:05:00Z", "TIME"},
        {"list", 0, 0, G_OPTION_ARG_NONE, &lists, "Only print the times that can be restored",
         NULL},
        {NULL},
    };
    if (!cln_data_dir_parse(
            &dir, argc, argv, entries, "FOLDER",
            "Checks the snapshot or the continuous backup in FOLDER, and restores it to a\n"
            "data directory that holds no data.") ||
        !check_folder_given(&dir, "snapshot's or the backup's"))
        return CLN_EXIT_USAGE;
    g_autoptr(GError) error = NULL;
    gint64 until = CLN_RESTORE_ALL;
    if (until_text && !cln_time_parse(until_text, &until, &error)) {
        cln_cli_refuse("--until: %s", error->message);
        return CLN_EXIT_USAGE;
    }
    if (lists)
        return list_spans(dir.operand);
    return cln_data_dir_find(&dir, SNAPSHOTS_ON_A_CLUSTER, &error) ? restore(&dir, until)
                                                                   : cln_cli_fail(error);
}
