/* From a server to a server. */
#include "tools/migrate/deliver.h"
#include "tools/migrate/expiry.h"
#include "tools/migrate/identify.h"
#include "tools/migrate/move.h"
#include "tools/migrate/plan.h"
#include "tools/migrate/provide.h"
#include "tools/migrate/samples.h"
#include "tools/migrate/state.h"
#include "tools/migrate/topology.h"

enum {
    SAVING_US = G_USEC_PER_SEC / 2,
};

typedef struct {
    ClnMove *move;
    const ClnCopyState *state;
    ClnDelivery delivery;
    guint64 schema_faults; /* which each run finds again */
    gint64 saved;
} Copy;

static gboolean carry(gpointer data, ClnSheaf *sheaf, GError **error)
{
    const Copy *copy = data;
    return cln_expiry_find(&copy->move->from, sheaf, error) &&
           cln_deliver(&copy->delivery, sheaf, error);
}

static gboolean save(gpointer data, ClnSheaf *sheaf, GError **error)
{
    Copy *copy = data;
    const ClnDatum *last = cln_sheaf_at(sheaf, sheaf->data->len - 1);
    cln_samples_add(copy->state->samples, sheaf);
    if (copy->saved && g_get_monotonic_time() - copy->saved < SAVING_US)
        return TRUE;
    gboolean is_saved =
        cln_state_save(copy->state, sheaf->family, (ClnBookmark){last->key, cln_datum_entry(last)},
                       copy->move->tally.faults - copy->schema_faults, error);
    copy->saved = g_get_monotonic_time();
    return is_saved;
}

static gboolean copy_rows(ClnMove *move, const ClnOutline *source, const ClnCopyState *state,
                          ClnLedger *ledger, GError **error)
{
    Copy copy = {
        move, state, {&move->to, ledger, move->consent.overwrite_counters}, move->tally.faults};
    guint first = 0;
    if (state->family) {
        g_autofree char *place =
            cln_datum_describe(state->family, &(ClnDatum){state->bookmark.key});
        fprintf(stderr, "Resuming at %s, as %s says.\n", place, state->path);
        g_ptr_array_find(source->families, state->family, &first);
        move->tally.faults += (guint64)state->faults;
    }
    g_autoptr(ClnPump) pump =
        cln_pump_new(&move->pumping, (ClnOutlet){carry, save, &copy}, &move->tally);
    for (guint i = first; i < source->families->len; i++) {
        const ClnShape *family = source->families->pdata[i];
        if (family->twin &&
            !cln_walk(&move->from, source, i, family == state->family ? &state->bookmark : NULL,
                      pump, error))
            return FALSE;
    }
    return cln_pump_drain(pump, error);
}

/* The counters of a family that was truncated, or made again, were not removed one by one, and are
 * to be copied anew. */
static gboolean forget_emptied(ClnRemote *target, const ClnOutline *source, ClnLedger *ledger,
                               GError **error)
{
    for (guint i = 0; i < source->families->len; i++) {
        const ClnShape *family = source->families->pdata[i];
        gboolean has_rows = TRUE;
        if (family->is_counter && family->twin &&
            !cln_walk_peek(target, family->twin, &has_rows, error))
            return FALSE;
        if (!has_rows && !cln_ledger_forget(ledger, family, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean write_all(ClnMove *move, ClnOutline *source, const ClnOutline *present,
                          ClnCopyState *state, GError **error)
{
    g_autofree char *path = g_strconcat(state->path, ".counters", NULL),
                    *servers = g_strconcat(move->from.name, " to ", move->to.name, NULL);
    g_autoptr(ClnLedger) ledger = cln_ledger_open(path, servers, error);
    g_autoptr(ClnOutline) target =
        ledger ? cln_provide(&move->to, source, present, &move->tally, error) : NULL;
    return target && cln_state_settle(state, &move->to, source, error) &&
           forget_emptied(&move->to, source, ledger, error) &&
           copy_rows(move, source, state, ledger, error) && cln_ledger_sync(ledger, error) &&
           cln_state_remove(state, error);
}

gboolean cln_move_copy(ClnMove *move, const char *state_path, gboolean restarts, GError **error)
{
    ClnRemote *from = &move->from, *to = &move->to;
    if (!cln_identify(from, error) || !cln_identify(to, error))
        return FALSE;
    g_autoptr(ClnOutline) source = cln_survey(from, &move->choice, &move->tally, error);
    g_autoptr(ClnOutline) present = source ? cln_survey_target(to, source, error) : NULL;
    g_auto(ClnCopyState) state = {state_path};
    if (!present || !cln_topology_check_distinct(from, source, to, present, error) ||
        !cln_preflight_names(&move->choice, source, from->name, NULL, error) ||
        !cln_preflight_access(from, &move->choice, source, error) ||
        !cln_preflight_target(to, source, present, &move->consent, &move->tally, error) ||
        !cln_state_bind(&state, from, to, source, error) ||
        !(restarts || cln_state_load(&state, source, error)))
        return FALSE;
    cln_plan_print_server(from);
    cln_plan_print_server(to);
    cln_plan_print_families(source, present);
    return move->is_dry_run || write_all(move, source, present, &state, error);
}
