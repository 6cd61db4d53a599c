#include "store/cluster/write.h"

#include "base/error.h"
#include "store/cluster/catalog.h"

enum {
    MOST_REPEATED_MB = 64,
};

ClnBoundStatement cln_statement_of_mutation(ClnTable *table, const ClnMutation *mutation,
                                            gboolean is_stamped, ClnArena *arena)
{
    ClnBinding binding = cln_binding_start(table, mutation->target.parent, arena);
    ClnVerb verb = CLN_DELETE_CELLS;
    ClnRange names = mutation->delete.names;
    if (mutation->kind == CLN_PUT) {
        verb = is_stamped ? CLN_PUT_CELL : CLN_PUT_CELL_NOW;
        names = (ClnRange){mutation->put.name, mutation->put.name};
        cln_bind_number(&binding, mutation->put.ttl, 4);
        if (is_stamped)
            cln_bind_number(&binding, mutation->put.timestamp, 8);
        cln_bind(&binding, mutation->put.value);
        cln_bind_spellings(&binding, mutation->put.name);
    } else if (mutation->kind == CLN_ADD) {
        verb = CLN_ADD_TO_CELL;
        names = (ClnRange){mutation->add.name, mutation->add.name};
        cln_bind_number(&binding, mutation->add.amount, 8);
    } else if (!cln_family_is_counter(binding.parent.family)) {
        cln_bind_number(&binding, mutation->delete.timestamp, 8);
    }
    ClnSpread spread = cln_bind_range(&binding, mutation->target.key, names);
    return cln_binding_end(&binding, verb, spread, FALSE);
}

gboolean cln_check_repetition(const ClnFamily *family, gsize bytes, GError **error)
{
    return bytes <= (gsize)MOST_REPEATED_MB << 20 ||
           cln_family_refuse(family, error,
                             "a cluster is sent the row key and the super column's name with each "
                             "change, which here makes over %d MB; send them in several calls",
                             MOST_REPEATED_MB);
}

gboolean cln_check_batch_size(const ClnFamily *family, gsize count, GError **error)
{
    return count <= G_MAXUINT16 ||
           cln_family_refuse(family, error,
                             "a cluster applies at most 65,535 changes as one, and here are %zu; "
                             "send them in several calls",
                             count);
}

static gboolean same_row(const ClnMutation *a, const ClnMutation *b)
{
    return a->target.parent.family == b->target.parent.family &&
           cln_bytes_equal(a->target.key, b->target.key);
}

/* Returns how many of the @count mutations from @first on are of its row. */
static gsize count_row(const ClnMutation *first, gsize count)
{
    gsize taken = 1;
    while (taken < count && same_row(first, first + taken))
        taken++;
    return taken;
}

static gboolean add_batch(ClnExchange *exchange, const ClnWrite *write, const ClnMutation *first,
                          gsize count, GError **error)
{
    const ClnFamily *family = first->target.parent.family;
    gboolean spans_rows = write->is_atomic && count_row(first, count) < count;
    if (!cln_check_batch_size(family, count, error))
        return FALSE;
    g_auto(ClnArena) arena = {0};
    ClnBoundStatement *statements = cln_arena_new(&arena, ClnBoundStatement, count);
    for (gsize i = 0; i < count; i++) {
        const ClnFamily *each = first[i].target.parent.family;
        if (spans_rows && cln_family_is_counter(each))
            return cln_family_refuse(each, error,
                                     "a cluster cannot change counters atomically with another "
                                     "row; use batch_mutate");
        statements[i] = cln_statement_of_mutation(cln_catalog_table(write->schema, each), &first[i],
                                                  TRUE, &arena);
    }
    gboolean counts = cln_family_is_counter(family);
    ClnBatchKind kind = counts       ? CLN_BATCH_COUNTER
                        : spans_rows ? CLN_BATCH_LOGGED
                                     : CLN_BATCH_UNLOGGED;
    cln_exchange_add(exchange, &(ClnRequest){count > 1 ? CLN_SEND_BATCH : CLN_SEND_EXECUTE,
                                             statements,
                                             (guint)count,
                                             kind,
                                             {write->level},
                                             family->keyspace,
                                             first->target.key,
                                             .is_idempotent = !counts});
    return TRUE;
}

static gboolean check_size(const GArray *mutations, GError **error)
{
    gsize bytes = 0;
    for (guint i = 0; i < mutations->len; i++) {
        const ClnTarget *target = &g_array_index(mutations, ClnMutation, i).target;
        bytes += target->key.len + target->parent.super.len;
        if (!cln_check_repetition(target->parent.family, bytes, error))
            return FALSE;
    }
    return TRUE;
}

static ClnExchange *exchange_for(ClnStore *store, const ClnWrite *write, GError **error)
{
    if (!check_size(write->mutations, error))
        return NULL;
    g_autoptr(ClnExchange) exchange = cln_exchange_new(cln_cluster_driver(store));
    const GArray *mutations = write->mutations;
    for (gsize at = 0, count = 0; at < mutations->len; at += count) {
        const ClnMutation *first = &g_array_index(mutations, ClnMutation, at);
        count = write->is_atomic ? mutations->len : count_row(first, mutations->len - at);
        if (!add_batch(exchange, write, first, count, error))
            return NULL;
    }
    return g_steal_pointer(&exchange);
}

/* UnavailableException tells a client that nothing was written, and that it may add again. */
static gboolean judge(const ClnExchange *exchange, GError **error)
{
    GError *worst = NULL;
    guint count = cln_exchange_count(exchange), unavailable = 0;
    for (guint i = 0; i < count; i++) {
        g_autoptr(GError) cause = NULL;
        if (cln_exchange_answer(exchange, i, &(ClnBytes){0}, &cause))
            continue;
        unavailable += cln_error_is(cause, CLN_ERROR_UNAVAILABLE);
        if (!worst || cln_error_is(worst, CLN_ERROR_UNAVAILABLE)) {
            g_clear_error(&worst);
            worst = g_steal_pointer(&cause);
        }
    }
    if (!worst)
        return TRUE;
    if (cln_error_is(worst, CLN_ERROR_UNAVAILABLE) && unavailable < count)
        worst->code = CLN_ERROR_TIMED_OUT;
    if (count > 1 && !cln_error_is(worst, CLN_ERROR_UNAVAILABLE))
        g_prefix_error(&worst, "the call's other rows may be written, but not one: ");
    g_propagate_error(error, worst);
    return FALSE;
}

typedef struct {
    ClnExchange *exchange;
    ClnWrite *write;
    ClnWriteDoneFunc done;
    gpointer data;
} Sending;

static void on_answered(gpointer data)
{
    g_autofree Sending *sending = data;
    judge(sending->exchange, &sending->write->error);
    cln_exchange_free(sending->exchange);
    sending->done(sending->write, sending->data);
}

/* Sending never blocks, so the mode makes no difference. */
void cln_cluster_write(ClnStore *store, ClnWrite *const *writes, gsize n_writes,
                       ClnWaitMode mode G_GNUC_UNUSED, ClnWriteDoneFunc done, gpointer data)
{
    for (gsize i = 0; i < n_writes; i++) {
        ClnWrite *write = writes[i];
        ClnExchange *exchange =
            write->mutations->len ? exchange_for(store, write, &write->error) : NULL;
        Sending sending = {exchange, write, done, data};
        if (exchange)
            cln_exchange_start(exchange, on_answered, g_memdup2(&sending, sizeof sending));
        else
            done(write, data);
    }
}
