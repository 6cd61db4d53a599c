/* The sort stage, for ORDER BY over several partitions. It is a top-N sort: whenever it holds twice
 * the LIMIT, it sorts its rows and discards the worse half. */
#include "model/elements.h"
#include "query/exec/stage.h"

/* A row, as offsets into the two buffers of the stage. */
typedef struct {
    gsize key_at, key_len, values_at, values_len;
} Entry;

typedef struct {
    ClnCqlStage stage;
    const ClnCqlSelect *select;
    guint64 limit;
    ClnCqlExecution *exec;
    GArray *entries;  /* of Entry */
    ClnBuffer keys;   /* sort keys, which compare as bytes */
    ClnBuffer values; /* these count against the limit on a reply */
    ClnBuffer key;    /* the sort key of the current row */
} Sort;

static gint compare_entries(gconstpointer a, gconstpointer b, gpointer keys)
{
    const Entry *first = a, *second = b;
    return cln_bytes_compare(cln_bytes((guint8 *)keys + first->key_at, first->key_len),
                             cln_bytes((guint8 *)keys + second->key_at, second->key_len));
}

/* The sort is stable, so rows that tie stay in the order of their partitions. */
static void sort_and_truncate(Sort *sort)
{
    g_array_sort_with_data(sort->entries, compare_entries, sort->keys.data);
    g_array_set_size(sort->entries, (guint)MIN(sort->entries->len, sort->limit));
}

/* Reclaims the space of the rows that were discarded. */
static void compact(Sort *sort)
{
    ClnBuffer *values = &sort->values;
    g_autofree guint8 *old_keys = g_memdup2(sort->keys.data, sort->keys.len);
    g_autofree guint8 *old_values = g_memdup2(values->data, values->len);
    sort->keys.len = values->len = 0;
    for (guint i = 0; i < sort->entries->len; i++) {
        Entry *entry = &g_array_index(sort->entries, Entry, i), old = *entry;
        entry->key_at = sort->keys.len;
        entry->values_at = values->len;
        cln_buffer_append(&sort->keys, cln_bytes(old_keys + old.key_at, old.key_len));
        cln_buffer_append(values, cln_bytes(old_values + old.values_at, old.values_len));
    }
}

static ClnCqlFlow sort_push(ClnCqlStage *stage, const ClnCqlRow *row, GError **error)
{
    Sort *sort = (Sort *)stage;
    const ClnCqlSelect *select = sort->select;
    const ClnCqlExecution *exec = sort->exec;
    Entry entry = {.key_at = sort->keys.len, .values_at = sort->values.len};
    for (guint i = 0; i < select->n_outputs; i++)
        entry.values_len += CLN_ELEMENT_LENGTH_SIZE + row->values[i].len;
    if (!cln_service_reserve_reply(exec->service, exec->login->connection, exec->memory,
                                   &sort->values, 0, entry.values_len, exec->family, error) ||
        !cln_reservation_grow_array(exec->memory, sort->entries, 1, error))
        return CLN_CQL_FAILED;
    for (guint i = 0; i < select->n_outputs; i++)
        cln_elements_append(&sort->values, row->values[i]);

    sort->key.len = 0;
    for (guint i = 0; i < select->n_sort_columns; i++) {
        const ClnCqlColumn *column = cln_cql_clustering(select->table, i);
        gsize start = sort->key.len;
        cln_type_append_prefix_free(column->type, row->values[select->n_outputs + i], &sort->key);
        if (column->is_descending != select->is_reversed)
            cln_buffer_invert(&sort->key, start);
    }
    entry.key_len = sort->key.len;
    if (!cln_reservation_reserve(exec->memory, &sort->keys, entry.key_len, error))
        return CLN_CQL_FAILED;
    cln_buffer_append(&sort->keys, cln_buffer_bytes(&sort->key));
    g_array_append_val(sort->entries, entry);
    if (sort->entries->len / 2 >= sort->limit) {
        if (!cln_reservation_ensure(exec->memory, sort->keys.len + sort->values.len, error))
            return CLN_CQL_FAILED;
        cln_reservation_uncount(exec->memory, (sort->entries->len - sort->limit) * sizeof(Entry));
        sort_and_truncate(sort);
        compact(sort);
    }
    return CLN_CQL_CONTINUE;
}

static gboolean sort_finish(ClnCqlStage *stage, GError **error)
{
    Sort *sort = (Sort *)stage;
    sort_and_truncate(sort);
    const guint8 *values = sort->values.data;
    ClnCqlRow row = {cln_arena_new(&sort->exec->arena, ClnBytes, sort->select->n_outputs)};
    ClnCqlFlow flow = CLN_CQL_CONTINUE;
    for (guint i = 0; i < sort->entries->len && flow == CLN_CQL_CONTINUE; i++) {
        const Entry *entry = &g_array_index(sort->entries, Entry, i);
        ClnUnpacker in = {cln_bytes(values + entry->values_at, entry->values_len)};
        for (guint k = 0; k < sort->select->n_outputs; k++)
            row.values[k] = cln_native_take_bytes(&in);
        flow = cln_cql_push(stage->next, &row, error);
    }
    return flow != CLN_CQL_FAILED;
}

static void sort_clear(ClnCqlStage *stage)
{
    Sort *sort = (Sort *)stage;
    g_array_unref(sort->entries);
    cln_buffer_clear(&sort->keys);
    cln_buffer_clear(&sort->values);
    cln_buffer_clear(&sort->key);
}

ClnCqlStage *cln_cql_sort_stage(const ClnCqlSelect *select, guint64 limit, ClnCqlExecution *exec)
{
    Sort *sort = cln_arena_new(&exec->arena, Sort, 1);
    *sort = (Sort){{sort_push, sort_finish, sort_clear},
                   select,
                   limit,
                   exec,
                   g_array_new(FALSE, FALSE, sizeof(Entry))};
    return &sort->stage;
}
