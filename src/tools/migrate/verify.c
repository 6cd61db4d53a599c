/* The verify command. It makes two passes: each reads one server in its own order, and looks the
 * columns up on the other. */
#include "tools/migrate/preflight.h"
#include "tools/migrate/remote/discovery.h"
#include "tools/migrate/remote/lookup.h"
#include "tools/migrate/remote/topology.h"
#include "tools/migrate/source/expiry.h"
#include "tools/migrate/source/scan.h"

typedef struct {
    ClnRemote *here, *there;
    gboolean is_first; /* the second pass only looks for columns that the source lacks */
} VerifyPass;

static gboolean check(gpointer data, ClnMoveBatch *batch, GError **error)
{
    const VerifyPass *pass = data;
    g_autoptr(ClnRemoteConnection) connection = cln_remote_borrow(pass->there);
    if (!cln_expiry_find(pass->here, batch, error))
        return FALSE;
    g_autoptr(ClnMoveBatch) found =
        cln_lookup(connection, batch->family->counterpart, batch, 0, batch->columns->len, error);
    if (!found || (pass->is_first && !cln_expiry_find(pass->there, found, error)))
        return FALSE;
    gint64 now = cln_now_in_seconds();
    for (guint i = 0; i < batch->columns->len; i++) {
        ClnMoveColumn *ours = cln_move_batch_at(batch, i);
        const ClnMoveColumn *theirs = cln_move_batch_at(found, i);
        if (ours->is_left_out)
            continue;
        g_autofree char *difference = theirs->name.data && pass->is_first
                                          ? cln_move_column_compare(batch->family, ours, theirs)
                                          : NULL;
        if (difference)
            cln_move_batch_report(batch, ours, "%s", difference);
        else if (!theirs->name.data && !cln_move_column_may_have_expired(ours, now))
            cln_move_batch_report(batch, ours, "only on the %s",
                                  pass->is_first ? "source" : "target");
    }
    return TRUE;
}

static gboolean run_pass(ClnMove *move, VerifyPass pass, const ClnMoveSchema *here,
                         const ClnMoveSchema *there, GError **error)
{
    g_autoptr(ClnMovePipeline) pipeline =
        cln_pipeline_new(&move->limits, (ClnMoveSink){check, .data = &pass}, &move->stats);
    for (guint i = 0; i < here->families->len; i++) {
        ClnMoveFamily *family = here->families->pdata[i];
        family->counterpart = cln_move_schema_family(there, family->keyspace, family->name);
        if (!family->counterpart) {
            cln_move_stats_report(&move->stats, "%s: only on the %s", family->full_name,
                                  pass.is_first ? "source" : "target");
            continue;
        }
        const char *mismatch = cln_move_family_find_mismatch(family, family->counterpart);
        if (mismatch && pass.is_first)
            cln_move_stats_report(&move->stats, "%s: %s", family->full_name, mismatch);
        if (!mismatch && (!cln_move_scan(pass.here, here, i, NULL, pipeline, error) ||
                          !cln_pipeline_drain(pipeline, error)))
            return FALSE;
    }
    return TRUE;
}

gboolean cln_move_verify(ClnMove *move, GError **error)
{
    ClnMoveStats *stats = &move->stats;
    stats->is_comparison = TRUE;
    ClnRemote *from = &move->from, *to = &move->to;
    const ClnMoveFilter *filter = &move->filter;
    if (!cln_identify(from, error) || !cln_identify(to, error))
        return FALSE;
    g_autoptr(ClnMoveSchema) source = cln_discover_schema(from, filter, stats, error);
    g_autoptr(ClnMoveSchema) target = source ? cln_discover_schema(to, filter, stats, error) : NULL;
    if (!target || !cln_topology_check_distinct(from, source, to, target, error) ||
        !cln_preflight_names(filter, source, from->name, target, error) ||
        !cln_preflight_access(from, filter, source, error) ||
        !cln_preflight_access(to, filter, target, error))
        return FALSE;
    cln_preflight_print(move, source, NULL);
    if (!run_pass(move, (VerifyPass){from, to, TRUE}, source, target, error))
        return FALSE;
    ClnMoveStats first = *stats;
    gboolean is_done = run_pass(move, (VerifyPass){to, from}, target, source, error);
    stats->rows = first.rows;
    stats->columns = first.columns;
    return is_done;
}
