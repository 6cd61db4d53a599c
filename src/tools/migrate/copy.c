/* The copy command: from a server to a server. Worker threads write the batches, and the main
 * thread saves the position in the state file. */
#include "tools/migrate/files/state.h"
#include "tools/migrate/preflight.h"
#include "tools/migrate/remote/topology.h"
#include "tools/migrate/source/expiry.h"
#include "tools/migrate/source/scan.h"
#include "tools/migrate/target/create.h"
#include "tools/migrate/target/writer.h"

enum {
    SAVE_INTERVAL_US = G_USEC_PER_SEC / 2,
};

typedef struct {
    ClnMove *move;
    const ClnCopyState *state;
    ClnMoveWriter writer;
    guint64 schema_problems; /* not saved in the state file, since each run finds them again */
    gint64 saved;
} Copy;

static gboolean copy_batch(gpointer data, ClnMoveBatch *batch, GError **error)
{
    const Copy *copy = data;
    return cln_expiry_find(&copy->move->from, batch, error) &&
           cln_move_write(&copy->writer, batch, error);
}

static gboolean save(gpointer data, ClnMoveBatch *batch, GError **error)
{
    Copy *copy = data;
    const ClnMoveColumn *last = cln_move_batch_at(batch, batch->columns->len - 1);
    cln_copy_state_add_samples(copy->state, batch);
    if (copy->saved && g_get_monotonic_time() - copy->saved < SAVE_INTERVAL_US)
        return TRUE;
    gboolean is_saved = cln_copy_state_save(
        copy->state, batch->family, (ClnMovePosition){last->key, cln_move_column_entry(last)},
        copy->move->stats.problems - copy->schema_problems, error);
    copy->saved = g_get_monotonic_time();
    return is_saved;
}

static gboolean copy_rows(ClnMove *move, const ClnMoveSchema *source, const ClnCopyState *state,
                          ClnCounterFile *counter_file, GError **error)
{
    Copy copy = {move,
                 state,
                 {&move->to, counter_file, move->overrides.overwrite_counters},
                 move->stats.problems};
    guint first = 0;
    if (state->family) {
        g_autofree char *path =
            cln_move_column_describe(state->family, &(ClnMoveColumn){state->position.key});
        fprintf(stderr, "Resuming at %s, as %s says.\n", path, state->path);
        g_ptr_array_find(source->families, state->family, &first);
        move->stats.problems += (guint64)state->problems;
    }
    g_autoptr(ClnMovePipeline) pipeline =
        cln_pipeline_new(&move->limits, (ClnMoveSink){copy_batch, save, &copy}, &move->stats);
    for (guint i = first; i < source->families->len; i++) {
        const ClnMoveFamily *family = source->families->pdata[i];
        if (family->counterpart &&
            !cln_move_scan(&move->from, source, i,
                           family == state->family ? &state->position : NULL, pipeline, error))
            return FALSE;
    }
    return cln_pipeline_drain(pipeline, error);
}

/* Forgets the counters of each family that is empty on the target. It was truncated or created
 * again, so its counters are to be copied afresh, and not reported as removed on the target. */
static gboolean forget_emptied(ClnRemote *target, const ClnMoveSchema *source,
                               ClnCounterFile *counter_file, GError **error)
{
    for (guint i = 0; i < source->families->len; i++) {
        const ClnMoveFamily *family = source->families->pdata[i];
        gboolean has_rows = TRUE;
        if (family->is_counter && family->counterpart &&
            !cln_move_probe(target, family->counterpart, &has_rows, error))
            return FALSE;
        if (!has_rows && !cln_counter_file_forget(counter_file, family, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean write_all(ClnMove *move, ClnMoveSchema *source, const ClnMoveSchema *existing,
                          ClnCopyState *state, GError **error)
{
    g_autofree char *path = g_strconcat(state->path, ".counters", NULL),
                    *servers = g_strconcat(move->from.name, " to ", move->to.name, NULL);
    g_autoptr(ClnCounterFile) counter_file = cln_counter_file_open(path, servers, error);
    g_autoptr(ClnMoveSchema) target =
        counter_file ? cln_move_create_schema(&move->to, source, existing, &move->stats, error)
                     : NULL;
    return target && cln_copy_state_validate(state, &move->to, source, error) &&
           forget_emptied(&move->to, source, counter_file, error) &&
           copy_rows(move, source, state, counter_file, error) &&
           cln_counter_file_sync(counter_file, error) && cln_copy_state_remove(state, error);
}

gboolean cln_move_copy(ClnMove *move, GError **error)
{
    ClnRemote *from = &move->from, *to = &move->to;
    if (!cln_identify(from, error) || !cln_identify(to, error))
        return FALSE;
    g_autoptr(ClnMoveSchema) source = cln_discover_schema(from, &move->filter, &move->stats, error);
    g_autoptr(ClnMoveSchema) existing =
        source ? cln_discover_target_schema(to, source, error) : NULL;
    g_auto(ClnCopyState) state = {move->state_path, move->restarts};
    if (!existing || !cln_topology_check_distinct(from, source, to, existing, error) ||
        !cln_preflight_names(&move->filter, source, from->name, NULL, error) ||
        !cln_preflight_access(from, &move->filter, source, error) ||
        !cln_preflight_target(move, source, existing, error) ||
        !cln_copy_state_load(&state, from, to, source, error))
        return FALSE;
    cln_preflight_print(move, source, existing);
    return move->is_dry_run || write_all(move, source, existing, &state, error);
}
