/* Writes mutations as CQL. Adjacent mutations of one row share a batch. An atomic write is sent as
 * a single batch. */
#include "base/error.h"
#include "store/cluster/catalog.h"
#include "store/cluster/cluster-private.h"

enum {
    MAX_KEY_MB = 64,
};

ClnBoundStatement cln_cluster_bind_mutation(ClnTable *table, const ClnMutation *mutation,
                                            gboolean with_timestamp, ClnArena *arena)
{
    ClnBinding binding = cln_binding_start(table, mutation->target.parent, arena);
    ClnTableOperation operation = CLN_DELETE_CELLS;
    ClnRange names = mutation->delete.names;
    if (mutation->kind == CLN_PUT) {
        operation = with_timestamp ? CLN_PUT_CELL : CLN_PUT_CELL_NOW;
        names = (ClnRange){mutation->put.name, mutation->put.name};
        cln_bind_number(&binding, mutation->put.ttl, 4);
        if (with_timestamp)
            cln_bind_number(&binding, mutation->put.timestamp, 8);
        cln_bind(&binding, mutation->put.value);
        cln_bind_original_names(&binding, mutation->put.name);
    } else if (mutation->kind == CLN_ADD) {
        operation = CLN_ADD_TO_CELL;
        names = (ClnRange){mutation->add.name, mutation->add.name};
        cln_bind_number(&binding, mutation->add.amount, 8);
    } else if (!cln_family_is_counter(binding.parent.family)) {
        cln_bind_number(&binding, mutation->delete.timestamp, 8);
    }
    cln_bind_range(&binding, mutation->target.key, names);
    return cln_binding_end(&binding, operation, FALSE);
}

gsize cln_cluster_mutation_size(const ClnMutation *mutation)
{
    /* A name may be sent both as it is and as a sort key. */
    gsize names = mutation->kind == CLN_PUT ? mutation->put.name.len
                  : mutation->kind == CLN_ADD
                      ? mutation->add.name.len
                      : mutation->delete.names.low.len + mutation->delete.names.high.len;
    gsize bytes = mutation->target.key.len + 2 * (mutation->target.parent.super.len + names) +
                  (mutation->kind == CLN_PUT ? mutation->put.value.len : 0);
    return CLN_CLUSTER_STATEMENT_SIZE + CLN_REQUEST_COPIES * bytes;
}

gboolean cln_cluster_check_key_bytes(const ClnFamily *family, gsize bytes, GError **error)
{
    return bytes <= (gsize)MAX_KEY_MB << 20 ||
           cln_family_refuse(family, error,
                             "a cluster is sent the row key and the super column's name with each "
                             "change, which here makes over %d MB; send them in several calls",
                             MAX_KEY_MB);
}

gboolean cln_cluster_check_batch_size(const ClnFamily *family, gsize count, GError **error)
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

/* Returns how many of the @count mutations from @first on change the same row as @first. */
static gsize count_same_row(const ClnMutation *first, gsize count)
{
    gsize taken = 1;
    while (taken < count && same_row(first, first + taken))
        taken++;
    return taken;
}

static gboolean add_batch(ClnRequestGroup *group, const ClnWrite *write, const ClnMutation *first,
                          gsize count, GError **error)
{
    const ClnFamily *family = first->target.parent.family;
    gboolean spans_rows = write->is_atomic && count_same_row(first, count) < count;
    if (!cln_cluster_check_batch_size(family, count, error))
        return FALSE;
    g_auto(ClnArena) arena = {0};
    ClnBoundStatement *statements = cln_arena_new(&arena, ClnBoundStatement, count);
    for (gsize i = 0; i < count; i++) {
        const ClnFamily *each = first[i].target.parent.family;
        if (spans_rows && cln_family_is_counter(each))
            return cln_family_refuse(each, error,
                                     "a cluster cannot change counters atomically with another "
                                     "row; use batch_mutate");
        statements[i] = cln_cluster_bind_mutation(cln_catalog_table(write->schema, each), &first[i],
                                                  TRUE, &arena);
    }
    gboolean is_counter = cln_family_is_counter(family);
    ClnBatchKind kind = is_counter   ? CLN_BATCH_COUNTER
                        : spans_rows ? CLN_BATCH_LOGGED
                                     : CLN_BATCH_UNLOGGED;
    cln_request_group_add(group, &(ClnRequest){count > 1 ? CLN_SEND_BATCH : CLN_SEND_EXECUTE,
                                               statements,
                                               (guint)count,
                                               kind,
                                               {write->level},
                                               family->keyspace,
                                               first->target.key,
                                               .is_idempotent = !is_counter});
    return TRUE;
}

/* Also makes sure of the memory, since a write cannot be repeated once a part of it is sent. */
static gboolean check_size(const ClnWrite *write, GError **error)
{
    gsize key_bytes = 0, size = 0;
    for (guint i = 0; i < write->mutations->len; i++) {
        const ClnMutation *mutation = &g_array_index(write->mutations, ClnMutation, i);
        const ClnTarget *target = &mutation->target;
        key_bytes += target->key.len + target->parent.super.len;
        if (!cln_cluster_check_key_bytes(target->parent.family, key_bytes, error))
            return FALSE;
        size += cln_cluster_mutation_size(mutation);
    }
    return cln_reservation_grow(write->memory, size, error);
}

static ClnRequestGroup *encode_write(ClnStore *store, const ClnWrite *write, GError **error)
{
    if (!check_size(write, error))
        return NULL;
    g_autoptr(ClnRequestGroup) group = cln_request_group_new(cln_cluster_of(store)->driver);
    const GArray *mutations = write->mutations;
    for (gsize at = 0, count = 0; at < mutations->len; at += count) {
        const ClnMutation *first = &g_array_index(mutations, ClnMutation, at);
        count = write->is_atomic ? mutations->len : count_same_row(first, mutations->len - at);
        if (!add_batch(group, write, first, count, error))
            return NULL;
    }
    return g_steal_pointer(&group);
}

/* Makes one error of the requests' errors. It is CLN_ERROR_UNAVAILABLE only if all of them were,
 * because that tells the client that nothing was written, so it may even repeat a counter's add. */
static gboolean combine_results(const ClnRequestGroup *group, GError **error)
{
    GError *worst = NULL;
    guint count = cln_request_group_count(group), unavailable = 0;
    for (guint i = 0; i < count; i++) {
        g_autoptr(GError) cause = NULL;
        if (cln_request_group_result(group, i, &(ClnBytes){0}, &cause))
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
    ClnRequestGroup *group;
    ClnWrite *write;
    ClnWriteDoneFunc done;
    gpointer data;
} PendingWrite;

static void on_write_done(gpointer data)
{
    g_autofree PendingWrite *pending = data;
    combine_results(pending->group, &pending->write->error);
    cln_request_group_free(pending->group);
    pending->done(pending->write, pending->data);
}

/* Sending never blocks, so the mode makes no difference. */
void cln_cluster_write(ClnStore *store, ClnWrite *const *writes, gsize n_writes,
                       ClnWaitMode mode G_GNUC_UNUSED, ClnWriteDoneFunc done, gpointer data)
{
    for (gsize i = 0; i < n_writes; i++) {
        ClnWrite *write = writes[i];
        ClnRequestGroup *group =
            write->mutations->len ? encode_write(store, write, &write->error) : NULL;
        PendingWrite pending = {group, write, done, data};
        if (group)
            cln_request_group_start(group, on_write_done, g_memdup2(&pending, sizeof pending));
        else
            done(write, data);
    }
}
