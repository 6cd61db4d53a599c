#include "tools/migrate/core/batch.h"

#include "protocol/thrift/wire.h"

enum {
    TOLERANCE_SECONDS = 5, /* for rounding, and for the time that a write takes */
    MAX_REFUSALS = 256,
};

ClnMoveBatch *cln_move_batch_new(const ClnMoveFamily *family)
{
    ClnMoveBatch *batch = g_new(ClnMoveBatch, 1);
    *batch = (ClnMoveBatch){family, g_array_new(FALSE, FALSE, sizeof(ClnMoveColumn)),
                            .problems = g_ptr_array_new_with_free_func(g_free)};
    return batch;
}

void cln_move_batch_free(ClnMoveBatch *batch)
{
    g_array_unref(batch->columns);
    g_ptr_array_unref(batch->problems);
    g_free(batch->text);
    g_clear_error(&batch->error);
    cln_arena_clear(&batch->arena);
    g_free(batch);
}

void cln_move_batch_add(ClnMoveBatch *batch, const ClnMoveColumn *column)
{
    const ClnMoveColumn *last =
        batch->columns->len ? cln_move_batch_at(batch, batch->columns->len - 1) : NULL;
    gboolean has_same_parent = last && cln_move_column_same_parent(last, column);
    ClnMoveColumn kept = *column;
    kept.key = has_same_parent ? last->key : cln_arena_copy(&batch->arena, column->key);
    kept.super = has_same_parent ? last->super : cln_arena_copy(&batch->arena, column->super);
    kept.name = cln_arena_copy(&batch->arena, column->name);
    kept.value = cln_arena_copy(&batch->arena, column->value);
    g_array_append_val(batch->columns, kept);
    batch->size += cln_move_column_size(column);
}

char *cln_move_column_describe(const ClnMoveFamily *family, const ClnMoveColumn *column)
{
    GString *text = g_string_new(family->full_name);
    const ClnBytes parts[] = {column->key, column->super, column->name};
    for (gsize i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (parts[i].data)
            g_string_append_printf(text, "[%s]", CLN_QUOTE(parts[i]));
    }
    return g_string_free(text, FALSE);
}

json_t *cln_move_column_parent_to_json(const ClnMoveFamily *family, const ClnMoveColumn *column)
{
    json_t *object = json_object();
    json_object_set_new(object, "keyspace", json_string(family->keyspace));
    json_object_set_new(object, "family", json_string(family->name));
    json_object_set_new(object, "key", cln_json_from_bytes(column->key));
    if (family->is_super)
        json_object_set_new(object, "super", cln_json_from_bytes(column->super));
    return object;
}

gboolean cln_move_column_parent_from_json(const ClnMoveFamily *family, const json_t *object,
                                          ClnArena *arena, ClnMoveColumn *out, GError **error)
{
    return cln_json_to_bytes(json_object_get(object, "key"), "\"key\"", arena, &out->key, error) &&
           (!family->is_super || cln_json_to_bytes(json_object_get(object, "super"), "\"super\"",
                                                   arena, &out->super, error));
}

void cln_move_batch_report(ClnMoveBatch *batch, ClnMoveColumn *column, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *name = cln_move_column_describe(batch->family, column);
    g_ptr_array_add(batch->problems, g_strconcat(name, ": ", cause, NULL));
    column->is_left_out = TRUE;
}

gboolean cln_move_batch_refuse(ClnMoveBatch *batch, ClnMoveColumn *column, const GError *cause)
{
    if (column->is_left_out)
        return TRUE;
    if (++batch->refusals > MAX_REFUSALS)
        return FALSE;
    cln_move_batch_report(batch, column, "%s", cause->message);
    return TRUE;
}

/* Comparing columns */

/* An expiry that is not exact is an upper bound. So two expiries are known to differ only if the
 * later one is exact. */
static char *compare_expiry(const ClnMoveColumn *source, const ClnMoveColumn *target)
{
    if (!source->expiry != !target->expiry)
        return g_strdup_printf("it expires only on the %s", source->expiry ? "source" : "target");
    gint64 longer = target->expires_at - source->expires_at;
    if (ABS(longer) <= TOLERANCE_SECONDS ||
        (longer > 0 ? target : source)->expiry != CLN_EXPIRY_EXACT)
        return NULL;
    return g_strdup_printf("it expires %" G_GINT64_FORMAT " seconds %s on the target", ABS(longer),
                           longer > 0 ? "later" : "sooner");
}

char *cln_move_column_compare(const ClnMoveFamily *family, const ClnMoveColumn *source,
                              const ClnMoveColumn *target)
{
    if (cln_bytes_equal(source->value, target->value)) {
        if (source->timestamp == target->timestamp)
            return compare_expiry(source, target);
        return g_strdup_printf("the timestamp is %" G_GINT64_FORMAT
                               " on the source and %" G_GINT64_FORMAT " on the target",
                               source->timestamp, target->timestamp);
    }
    if (family->is_counter && source->value.len == 8 && target->value.len == 8)
        return g_strdup_printf("the counter is %" G_GINT64_FORMAT
                               " on the source and %" G_GINT64_FORMAT " on the target",
                               cln_value_i64(source->value.data),
                               cln_value_i64(target->value.data));
    return g_strdup_printf("the value is %s on the source and %s on the target",
                           CLN_QUOTE(source->value), CLN_QUOTE(target->value));
}

gboolean cln_move_column_may_have_expired(const ClnMoveColumn *column, gint64 now)
{
    return column->expiry && column->expires_at <= now + TOLERANCE_SECONDS;
}
