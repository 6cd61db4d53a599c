/* Each side is read in its own order, and its columns are looked for on the other. */
#include "tools/migrate/compare.h"
#include "tools/migrate/expiry.h"
#include "tools/migrate/identify.h"
#include "tools/migrate/lookup.h"
#include "tools/migrate/move.h"
#include "tools/migrate/plan.h"
#include "tools/migrate/survey.h"
#include "tools/migrate/topology.h"
#include "tools/migrate/walk.h"

typedef struct {
    ClnRemote *here, *there;
    gboolean is_first; /* the second pass only looks for what the first could not meet */
} Pass;

static gboolean check(gpointer data, ClnSheaf *sheaf, GError **error)
{
    const Pass *pass = data;
    g_autoptr(ClnRemoteLink) link = cln_remote_borrow(pass->there);
    if (!cln_expiry_find(pass->here, sheaf, error))
        return FALSE;
    g_autoptr(ClnSheaf) found =
        cln_lookup(link, sheaf->family->twin, sheaf, 0, sheaf->data->len, error);
    if (!found || (pass->is_first && !cln_expiry_find(pass->there, found, error)))
        return FALSE;
    gint64 now = cln_now_in_seconds();
    for (guint i = 0; i < sheaf->data->len; i++) {
        ClnDatum *ours = cln_sheaf_at(sheaf, i);
        const ClnDatum *theirs = cln_sheaf_at(found, i);
        if (ours->is_left_out)
            continue;
        g_autofree char *difference = theirs->name.data && pass->is_first
                                          ? cln_compare_columns(sheaf->family, ours, theirs)
                                          : NULL;
        if (difference)
            cln_sheaf_fault(sheaf, ours, "%s", difference);
        else if (!theirs->name.data && !cln_compare_may_have_expired(ours, now))
            cln_sheaf_fault(sheaf, ours, "only on the %s", pass->is_first ? "source" : "target");
    }
    return TRUE;
}

static gboolean run_pass(ClnMove *move, Pass pass, const ClnOutline *here, const ClnOutline *there,
                         GError **error)
{
    g_autoptr(ClnPump) pump =
        cln_pump_new(&move->pumping, (ClnOutlet){check, .data = &pass}, &move->tally);
    for (guint i = 0; i < here->families->len; i++) {
        ClnShape *family = here->families->pdata[i];
        family->twin = cln_outline_family(there, family->keyspace, family->name);
        if (!family->twin) {
            cln_tally_fault(&move->tally, "%s: only on the %s", family->title,
                            pass.is_first ? "source" : "target");
            continue;
        }
        const char *mismatch = cln_shape_find_mismatch(family, family->twin);
        if (mismatch && pass.is_first)
            cln_tally_fault(&move->tally, "%s: %s", family->title, mismatch);
        if (!mismatch &&
            (!cln_walk(pass.here, here, i, NULL, pump, error) || !cln_pump_drain(pump, error)))
            return FALSE;
    }
    return TRUE;
}

gboolean cln_move_verify(ClnMove *move, GError **error)
{
    ClnTally *tally = &move->tally;
    tally->is_comparison = TRUE;
    ClnRemote *from = &move->from, *to = &move->to;
    const ClnChoice *choice = &move->choice;
    if (!cln_identify(from, error) || !cln_identify(to, error))
        return FALSE;
    g_autoptr(ClnOutline) source = cln_survey(from, choice, tally, error);
    g_autoptr(ClnOutline) target = source ? cln_survey(to, choice, tally, error) : NULL;
    if (!target || !cln_topology_check_distinct(from, source, to, target, error) ||
        !cln_preflight_names(choice, source, from->name, target, error) ||
        !cln_preflight_access(from, choice, source, error) ||
        !cln_preflight_access(to, choice, target, error))
        return FALSE;
    cln_plan_print_server(from);
    cln_plan_print_server(to);
    cln_plan_print_families(source, NULL);
    if (!run_pass(move, (Pass){from, to, TRUE}, source, target, error))
        return FALSE;
    ClnTally first = *tally;
    gboolean is_done = run_pass(move, (Pass){to, from}, target, source, error);
    tally->rows = first.rows;
    tally->columns = first.columns;
    return is_done;
}
