/* What all checks of a scrub share: reporting, and locking a row to repair it. */
#include "base/error.h"
#include "store/embedded/core/fence.h"
#include "store/embedded/scrub/private.h"

enum {
    PROGRESS_EVERY_US = 5 * G_USEC_PER_SEC,
};

/* Reports @line, and frees it. */
static void emit(ClnScrub *scrub, ClnScrubEvent event, char *line)
{
    const ClnScrubRequest *request = scrub->request;
    scrub->is_stopped = scrub->is_stopped || !request->report(request->data, event, line);
    g_free(line);
}

void cln_scrub_note(ClnScrub *scrub, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    emit(scrub, CLN_SCRUB_NOTE, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void cln_scrub_log(ClnScrubEvent event, const char *line)
{
    g_log(G_LOG_DOMAIN,
          event == CLN_SCRUB_FINDING || event == CLN_SCRUB_WARNING ? G_LOG_LEVEL_WARNING
                                                                   : G_LOG_LEVEL_MESSAGE,
          "scrub: %s", line);
}

/* Progress */

gint64 cln_scrub_now(const ClnScrub *scrub)
{
    gint64 now = scrub->store->clock();
    return MAX(now, scrub->request->earliest_time) / G_USEC_PER_SEC;
}

void cln_scrub_begin_stage(ClnScrub *scrub, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_free(scrub->stage);
    scrub->stage = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    scrub->bytes = 0;
}

gboolean cln_scrub_advance(ClnScrub *scrub, gsize bytes, GError **error)
{
    scrub->bytes += bytes;
    gint64 now = g_get_monotonic_time();
    if (now - scrub->reported_at >= PROGRESS_EVERY_US) {
        g_autofree char *size = g_format_size(scrub->bytes);
        scrub->reported_at = now;
        emit(scrub, CLN_SCRUB_PROGRESS, g_strdup_printf("%s: %s read", scrub->stage, size));
    }
    scrub->is_stopped = scrub->is_stopped || g_cancellable_is_cancelled(scrub->cancellable);
    if (scrub->is_stopped && !*error)
        g_set_error_literal(error, CLN_ERROR, CLN_ERROR_SYSTEM, "the scrub was stopped");
    return !scrub->is_stopped;
}

/* Findings */

static void emit_for_row(ClnScrub *scrub, ClnScrubEvent event, ClnBytes row_id, const char *problem,
                         const char *outcome)
{
    if (event == CLN_SCRUB_FINDING)
        scrub->findings++;
    GString *line = g_string_new(NULL);
    if (scrub->family)
        g_string_printf(line, "%s.%s%s", scrub->family->keyspace, scrub->family->name,
                        row_id.data ? ", " : ": ");
    if (row_id.data) {
        g_auto(ClnBuffer) key = {0};
        cln_row_id_to_key(scrub->partitioner, row_id, &key);
        g_string_append_printf(line, "row %s: ", CLN_QUOTE(cln_buffer_bytes(&key)));
    }
    g_string_append_printf(line, "%s%s", problem, outcome);
    emit(scrub, event, g_string_free(line, FALSE));
}

void cln_scrub_warn(ClnScrub *scrub, ClnBytes row_id, const char *warning)
{
    scrub->warnings++;
    emit_for_row(scrub, CLN_SCRUB_WARNING, row_id, warning, "");
}

void cln_scrub_report(ClnScrub *scrub, ClnBytes row_id, const char *problem)
{
    emit_for_row(scrub, CLN_SCRUB_FINDING, row_id, problem,
                 scrub->request->repairs ? "; repaired" : "");
}

gboolean cln_scrub_check(ClnScrub *scrub, ClnBytes row_id, GError *error)
{
    if (!error)
        return TRUE;
    if (!scrub->is_stopped && !cln_error_is(error, CLN_ERROR_DAMAGED)) {
        scrub->is_stopped = TRUE;
        scrub->failure = error;
        return FALSE;
    }
    if (!scrub->is_stopped) {
        scrub->unrepairable++;
        emit_for_row(scrub, CLN_SCRUB_FINDING, row_id, error->message, "");
    }
    g_error_free(error);
    return FALSE;
}

gboolean cln_scrub_conclude(ClnScrub *scrub, GError **error)
{
    if (scrub->failure) {
        g_propagate_prefixed_error(error, scrub->failure, "the scrub could not finish: ");
        return FALSE;
    }
    if (scrub->is_stopped)
        return cln_fail(error, CLN_ERROR_SYSTEM, "the scrub was stopped before its end");
    gboolean repairs = scrub->request->repairs;
    g_autofree char *found =
        scrub->findings
            ? g_strdup_printf("problems found: %" G_GUINT64_FORMAT ", repaired: %" G_GUINT64_FORMAT,
                              scrub->findings, repairs ? scrub->findings - scrub->unrepairable : 0)
            : g_strdup(scrub->warnings ? "nothing needs a repair" : "nothing is wrong");
    cln_scrub_note(scrub, "rows checked: %" G_GUINT64_FORMAT ", columns: %" G_GUINT64_FORMAT "; %s",
                   scrub->rows, scrub->cells, found);
    if (scrub->unrepairable)
        return cln_fail(error, CLN_ERROR_DAMAGED,
                        "some of the data could not be read or repaired; if a file is damaged, "
                        "restore a snapshot, or copy out the rows that can be read");
    if (scrub->findings && !repairs)
        return cln_invalid(error, "the data needs repairs, which \"colonnade scrub\" makes");
    return !scrub->lost_cells ||
           cln_invalid(error,
                       "columns that belong to no row were moved to %s/" CLN_LOST_AND_FOUND
                       "; write them again if you can tell their rows",
                       cln_db_folder(scrub->store->db)->data);
}

/* Repairs */

gboolean cln_repair_begin(ClnRepair *repair, const ClnScrub *scrub, ClnBytes row_id)
{
    ClnEmbedded *store = scrub->store;
    repair->txn = cln_txn_begin(store->db, cln_scrub_now(scrub), CLN_BLOCKING);
    cln_lock_set_add(&repair->locks, cln_lock_of(&(ClnRow){scrub->family, row_id}));
    do {
        cln_store_refresh_schema(&store->base, &repair->schema);
        repair->row = (ClnRow){cln_schema_find_by_id(repair->schema, scrub->family->id), row_id};
    } while (repair->row.family && !cln_fence_lock_rows(store, repair->schema, repair->row.family,
                                                        &repair->txn, &repair->locks));
    return repair->row.family != NULL;
}

gboolean cln_repair_finish(ClnRepair *repair, ClnScrub *scrub)
{
    GError *error = NULL;
    (scrub->request->repairs ? cln_txn_commit : cln_txn_check)(&repair->txn, &error);
    /* Reporting may block on a slow client, and writers of the row must not wait for that. */
    cln_lock_set_release(&repair->locks);
    return cln_scrub_check(scrub, repair->row.id, error);
}

void cln_repair_clear(ClnRepair *repair)
{
    cln_lock_set_release(&repair->locks);
    cln_txn_end(&repair->txn);
    g_clear_pointer(&repair->schema, cln_schema_unref);
}
