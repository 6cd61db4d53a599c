#include "result.h"

#include "base/error.h"

void result_add(Result *result, Entry entry)
{
    result->in_row = entry.kind == ENTRY_ROW ? 0 : result->in_row + 1;
    result->sink.skips_row = result->in_row >= result->room_in_row;
    if (result->entries->len < result->room && result->in_row <= result->room_in_row)
        g_array_append_val(result->entries, entry);
}

static gboolean keep(ClnSink *sink, Entry entry)
{
    Result *result = (Result *)sink;
    g_assert_cmpuint(result->entries->len, <, result->room);
    entry.column.name = cln_bytes_copy(result->arena, entry.column.name);
    entry.column.value = cln_bytes_copy(result->arena, entry.column.value);
    result_add(result, entry);
    return result->entries->len < result->room;
}

static gboolean take_row(ClnSink *sink, ClnBytes key)
{
    return keep(sink, (Entry){ENTRY_ROW, {key}});
}

static gboolean take_super(ClnSink *sink, ClnBytes name, guint columns)
{
    return keep(sink, (Entry){ENTRY_SUPER, {name}, columns});
}

static gboolean take_column(ClnSink *sink, const ClnColumn *column)
{
    return keep(sink, (Entry){ENTRY_COLUMN, *column});
}

static gboolean take_count(ClnSink *sink, gint32 entries)
{
    return keep(sink, (Entry){ENTRY_COUNT, .number = entries});
}

void result_init(Result *result, gboolean counting)
{
    *result = (Result){{.row = take_row,
                        .super = take_super,
                        .column = take_column,
                        .count = counting ? take_count : NULL},
                       g_array_new(FALSE, FALSE, sizeof(Entry)),
                       g_string_chunk_new(4096),
                       G_MAXUINT,
                       G_MAXUINT};
}

void result_restart(Result *result)
{
    g_array_set_size(result->entries, 0);
    g_string_chunk_clear(result->arena);
}

void result_clear(Result *result)
{
    g_clear_pointer(&result->entries, g_array_unref);
    g_clear_pointer(&result->arena, g_string_chunk_free);
}

gboolean result_has_row(const Result *result, ClnBytes key)
{
    for (guint i = 0; i < result->entries->len; i++) {
        const Entry *entry = result_at(result, i);
        if (entry->kind == ENTRY_ROW && cln_bytes_equal(entry->column.name, key))
            return TRUE;
    }
    return FALSE;
}

gboolean result_try_read(Result *result, ClnStore *store, const ClnSchema *schema,
                         const ClnSlice *slice, const ClnBytes *keys, gsize n_keys,
                         ClnWaitMode mode, GError **error)
{
    result_restart(result);
    if (cln_store_read(store, &(ClnRead){schema, slice, keys, n_keys, mode}, &result->sink, error))
        return TRUE;
    if (mode != CLN_NONBLOCKING || !cln_error_is(*error, CLN_ERROR_WOULD_BLOCK))
        return FALSE;
    g_clear_error(error);
    result_restart(result);
    return cln_store_read(store, &(ClnRead){schema, slice, keys, n_keys, CLN_BLOCKING},
                          &result->sink, error);
}

void result_read(Result *result, ClnStore *store, const ClnSchema *schema, const ClnSlice *slice,
                 const ClnBytes *keys, gsize n_keys, ClnWaitMode mode)
{
    g_autoptr(GError) error = NULL;
    result_try_read(result, store, schema, slice, keys, n_keys, mode, &error);
    g_assert_no_error(error);
}

static gboolean same_entry(const Entry *a, const Entry *b, gboolean timed)
{
    return a->kind == b->kind && a->number == b->number && a->column.ttl == b->column.ttl &&
           cln_bytes_equal(a->column.name, b->column.name) &&
           cln_bytes_equal(a->column.value, b->column.value) &&
           (!timed || a->column.timestamp == b->column.timestamp);
}

static char *describe(const Result *result, guint i)
{
    static const char *const kinds[] = {"row", "super column", "column", "count"};
    if (i >= result->entries->len)
        return g_strdup("the end");
    const Entry *entry = result_at(result, i);
    const ClnColumn *column = &entry->column;
    if (entry->kind != ENTRY_COLUMN)
        return g_strdup_printf("%s %s (%" G_GINT64_FORMAT ")", kinds[entry->kind],
                               CLN_QUOTE(column->name), entry->number);
    return g_strdup_printf("column %s = %s at %" G_GINT64_FORMAT " with TTL %d",
                           CLN_QUOTE(column->name), CLN_QUOTE(column->value), column->timestamp,
                           column->ttl);
}

void result_check(const Result *actual, const Result *expected, const ClnFamily *family,
                  const char *what)
{
    guint i = 0, got = actual->entries->len, wanted = expected->entries->len;
    while (i < MIN(got, wanted) &&
           same_entry(result_at(actual, i), result_at(expected, i), !cln_family_is_counter(family)))
        i++;
    if (i < MAX(got, wanted))
        g_error("%s of %s (%s, %s): entry %u of %u is %s; the model has %s, of %u", what,
                family->name, family->comparator->name,
                family->subcomparator ? family->subcomparator->name : "standard", i, got,
                describe(actual, i), describe(expected, i), wanted);
}
