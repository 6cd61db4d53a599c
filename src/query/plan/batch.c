#include "query/plan/batch.h"

#include "base/error.h"
#include "query/exec/list.h"

static gboolean check_step(ClnCqlRun *run, const ClnCqlBatch *batch, const ClnCqlChange *change,
                           GError **error)
{
    const ClnFamily *family = change->table->family, *first = batch->steps->change->table->family;
    if (!cln_cql_permit(run->login, batch->schema, CLN_MAY_WRITE, family->keyspace, family->name,
                        error) ||
        (cln_cql_is_conditional(change) && !cln_cql_permit(run->login, batch->schema, CLN_MAY_READ,
                                                           family->keyspace, family->name, error)))
        return FALSE;
    run->family = change == batch->steps->change || run->family == family ? family : NULL;
    if (!batch->is_batch)
        return TRUE;
    gboolean counts = cln_family_is_counter(family);
    if (counts != cln_family_is_counter(first) ||
        batch->kind == (counts ? CLN_BATCH_LOGGED : CLN_BATCH_COUNTER))
        return cln_invalid(error, "counters go in a COUNTER BATCH, and nothing else does");
    if (batch->timestamp && (counts || change->timestamp || cln_cql_is_conditional(change)))
        return cln_invalid(error, "a batch with a TIMESTAMP cannot have counters, an IF or another "
                                  "TIMESTAMP");
    return TRUE;
}

gboolean cln_cql_run_batch(ClnCqlRun *run, const ClnCqlBatch *batch, GError **error)
{
    gboolean is_conditional = FALSE;
    for (guint i = 0; i < batch->count; i++) {
        if (!check_step(run, batch, batch->steps[i].change, error))
            return FALSE;
        is_conditional |= cln_cql_is_conditional(batch->steps[i].change);
    }
    if (!batch->count) {
        cln_native_int(&run->out->bytes, CLN_RESULT_VOID);
        return TRUE;
    }
    cln_write_init(run->write, batch->schema);
    if (is_conditional)
        return cln_cql_run_check_may_block(run, error) &&
               cln_cql_run_conditional(batch->steps, batch->count, batch->is_batch, error);
    ClnCqlTimestamp timestamp = {cln_cql_run_timestamp(run)};
    if (!cln_cql_read_timestamp(batch->timestamp, &batch->steps->scope, &timestamp, error))
        return FALSE;
    for (guint i = 0; i < batch->count; i++) {
        if (!cln_cql_edit(&batch->steps[i], timestamp, error))
            return FALSE;
    }
    return !run->list_edits.count || cln_cql_commit_list_edits(run, error);
}
