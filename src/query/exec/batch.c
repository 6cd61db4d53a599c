#include "query/exec/batch.h"

#include "query/exec/conditional.h"
#include "query/exec/list.h"

static gboolean check_entry(ClnCqlExecution *exec, const ClnCqlBatch *batch,
                            const ClnCqlModification *mod, GError **error)
{
    const ClnFamily *family = mod->table->family, *first = batch->entries->mod->table->family;
    if (!cln_cql_permit(exec->login, exec->schema, CLN_MAY_WRITE, family->keyspace, family->name,
                        error) ||
        (cln_cql_is_conditional(mod) && !cln_cql_permit(exec->login, exec->schema, CLN_MAY_READ,
                                                        family->keyspace, family->name, error)))
        return FALSE;
    exec->family = mod == batch->entries->mod || exec->family == family ? family : NULL;
    if (!batch->is_batch)
        return TRUE;
    gboolean is_counter = cln_family_is_counter(family);
    if (is_counter != cln_family_is_counter(first) ||
        batch->kind == (is_counter ? CLN_BATCH_LOGGED : CLN_BATCH_COUNTER))
        return cln_invalid(error, "counters go in a COUNTER BATCH, and nothing else does");
    if (batch->timestamp && (is_counter || mod->timestamp || cln_cql_is_conditional(mod)))
        return cln_invalid(error, "a batch with a TIMESTAMP cannot have counters, an IF or another "
                                  "TIMESTAMP");
    return TRUE;
}

gboolean cln_cql_execute_modifications(ClnCqlExecution *exec, const ClnCqlBatch *batch,
                                       GError **error)
{
    gboolean is_conditional = FALSE;
    for (guint i = 0; i < batch->count; i++) {
        if (!check_entry(exec, batch, batch->entries[i].mod, error))
            return FALSE;
        is_conditional |= cln_cql_is_conditional(batch->entries[i].mod);
    }
    if (!batch->count)
        return TRUE;
    cln_write_init(exec->write, exec->schema);
    if (is_conditional)
        return cln_cql_require_blocking(exec, error) &&
               cln_cql_execute_conditional(batch->entries, batch->count, batch->is_batch, error);
    ClnCqlTimestamp timestamp = {exec->options.has_timestamp
                                     ? exec->options.timestamp
                                     : cln_store_timestamp(exec->service->store)};
    if (!cln_cql_read_timestamp(batch->timestamp, &batch->entries->scope, &timestamp, error))
        return FALSE;
    for (guint i = 0; i < batch->count; i++) {
        if (!cln_cql_add_mutations(&batch->entries[i], timestamp, error))
            return FALSE;
    }
    return !exec->list_edits.count || cln_cql_commit_list_edits(exec, error);
}
