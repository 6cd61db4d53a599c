#include "protocol/native/response.h"

enum {
    HAS_ONE_TABLE = 0x01,
    HAS_MORE_PAGES = 0x02,
    HAS_NO_SPECS = 0x04,

    BEFORE_PAGING_STATE = 8, /* the flags and the count */
    MIN_SPEC_SIZE = 4,
    MAX_MESSAGE_CHARS = 8192,
};

G_DEFINE_QUARK(cln_native_error, cln_native_error)

gsize cln_column_specs_size(ClnColumnSpecs columns)
{
    gsize size = 0;
    for (guint i = 0; columns.specs && i < columns.count; i++)
        size += strlen(columns.specs[i].name) + strlen(columns.specs[i].type->class_name);
    return size;
}

/* Writing */

static guint flags_of(const ClnColumnSpecs *columns)
{
    if (!columns->specs || !columns->count)
        return columns->specs ? 0 : HAS_NO_SPECS;
    const ClnColumnSpec *first = columns->specs;
    for (const ClnColumnSpec *spec = first; spec < first + columns->count; spec++) {
        if ((spec->keyspace != first->keyspace && !g_str_equal(spec->keyspace, first->keyspace)) ||
            (spec->table != first->table && !g_str_equal(spec->table, first->table)))
            return 0;
    }
    return HAS_ONE_TABLE;
}

static void write_specs(const ClnColumnSpecs *columns, guint flags, guint version, ClnBuffer *out)
{
    for (guint i = 0; columns->specs && i < columns->count; i++) {
        const ClnColumnSpec *spec = &columns->specs[i];
        if (!i || !(flags & HAS_ONE_TABLE)) {
            cln_native_text(out, spec->keyspace);
            cln_native_text(out, spec->table);
        }
        cln_native_text(out, spec->name);
        cln_native_write_type(spec->type, version, out);
    }
}

void cln_response_write_metadata(const ClnRowsMetadata *metadata, guint version, ClnBuffer *out)
{
    gsize start = out->len;
    guint flags = flags_of(&metadata->columns);
    cln_native_int(out, flags);
    cln_native_int(out, metadata->columns.count);
    write_specs(&metadata->columns, flags, version, out);
    if (metadata->paging_state.data)
        cln_response_add_paging_state(out, start, metadata->paging_state);
}

void cln_response_add_paging_state(ClnBuffer *out, gsize start, ClnBytes paging_state)
{
    gsize at = start + BEFORE_PAGING_STATE, size = 4 + paging_state.len, moved = out->len - at;
    cln_buffer_extend(out, size);
    memmove(out->data + at + size, out->data + at, moved);
    cln_put_be(out->data + at, paging_state.len, 4);
    memcpy(out->data + at + 4, paging_state.data, paging_state.len);
    out->data[start + 3] |= HAS_MORE_PAGES;
}

void cln_response_write_prepared(const ClnPreparedResult *prepared, guint version, ClnBuffer *out)
{
    guint flags = flags_of(&prepared->markers) & HAS_ONE_TABLE;
    cln_native_string(out, prepared->id);
    cln_native_int(out, flags);
    cln_native_int(out, prepared->markers.count);
    if (version >= 4) {
        cln_native_int(out, prepared->n_key_markers);
        for (guint i = 0; i < prepared->n_key_markers; i++)
            cln_native_short(out, prepared->key_markers[i]);
    }
    write_specs(&prepared->markers, flags, version, out);
    cln_response_write_metadata(&(ClnRowsMetadata){prepared->columns}, version, out);
}

void cln_response_write_change(const ClnSchemaChange *change, ClnBuffer *out)
{
    cln_native_text(out, change->change);
    cln_native_text(out, change->target);
    cln_native_text(out, change->keyspace);
    if (change->name)
        cln_native_text(out, change->name);
}

void cln_response_write_error(ClnNativeErrorCode code, const char *message, ClnBuffer *out)
{
    g_autofree char *text = g_utf8_make_valid(message, -1);
    if (g_utf8_strlen(text, -1) > MAX_MESSAGE_CHARS)
        *g_utf8_offset_to_pointer(text, MAX_MESSAGE_CHARS) = '\0';
    cln_native_int(out, code);
    cln_native_text(out, text);
}

/* Reading */

/* Without an @arena, these three only skip what they would read. */

static const char *take_text(ClnUnpacker *in, ClnArena *arena)
{
    ClnBytes text = cln_native_take_string(in);
    return arena ? (const char *)cln_arena_copy(arena, text).data : NULL;
}

static ClnColumnSpecs take_specs(ClnUnpacker *in, guint flags, guint count, ClnArena *arena)
{
    if (flags & HAS_NO_SPECS)
        return (ClnColumnSpecs){NULL, count};
    count = cln_native_check_count(in, count, MIN_SPEC_SIZE);
    ClnColumnSpec *specs = arena ? cln_arena_new(arena, ClnColumnSpec, count) : NULL, spec = {0};
    for (guint i = 0; i < count || (!i && flags & HAS_ONE_TABLE); i++) {
        if (!i || !(flags & HAS_ONE_TABLE)) {
            spec.keyspace = take_text(in, arena);
            spec.table = take_text(in, arena);
        }
        if (i == count)
            break;
        spec.name = take_text(in, arena);
        if (specs) {
            spec.type = cln_native_take_type(in);
            specs[i] = spec;
        } else {
            cln_native_skip_type(in);
        }
    }
    return (ClnColumnSpecs){specs, count};
}

ClnRowsMetadata cln_response_take_metadata(ClnUnpacker *in, ClnArena *arena)
{
    guint flags = (guint)cln_native_take_int(in), count = (guint)cln_native_take_int(in);
    ClnBytes paging_state = flags & HAS_MORE_PAGES ? cln_native_take_bytes(in) : CLN_ABSENT;
    return (ClnRowsMetadata){take_specs(in, flags, count, arena), paging_state};
}

ClnPreparedResult cln_response_take_prepared(ClnUnpacker *in, guint version, ClnArena *arena)
{
    ClnPreparedResult prepared = {cln_native_take_string(in)};
    guint flags = (guint)cln_native_take_int(in), count = (guint)cln_native_take_int(in);
    if (version >= 4)
        prepared.n_key_markers = cln_native_check_count(in, (guint)cln_native_take_int(in), 2);
    prepared.key_markers = cln_arena_new(arena, guint16, prepared.n_key_markers);
    for (guint i = 0; i < prepared.n_key_markers; i++)
        prepared.key_markers[i] = cln_native_take_short(in);
    prepared.markers = take_specs(in, flags, count, arena);
    prepared.columns = cln_response_take_metadata(in, arena).columns;
    return prepared;
}

gboolean cln_response_take_error(ClnUnpacker *in, GError **error)
{
    gint32 code = cln_native_take_int(in);
    g_autofree char *text = cln_bytes_to_utf8(cln_native_take_string(in));
    return cln_native_fail(error, code, "%s", text);
}
