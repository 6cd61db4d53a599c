#include "protocol/native/types.h"

enum {
    LIST = 0x20,
    MAP = 0x21,
    SET = 0x22,
    USER = 0x30,
    TUPLE = 0x31,

    MAX_SKIPPED_DEPTH = 100,
};

static const guint ids_of_kinds[] = {[CLN_TYPE_LIST] = LIST,
                                     [CLN_TYPE_SET] = SET,
                                     [CLN_TYPE_MAP] = MAP,
                                     [CLN_TYPE_TUPLE] = TUPLE,
                                     [CLN_TYPE_USER] = USER};

static const struct {
    const char *name, *class_name;
    const char *older_class_name; /* a legacy type with the same values, but another sort order */
} scalars[CLN_NATIVE_SCALARS] = {
    [CLN_NATIVE_ASCII] = {"ascii", "AsciiType"},
    [CLN_NATIVE_BIGINT] = {"bigint", "LongType"},
    [CLN_NATIVE_BLOB] = {"blob", "BytesType"},
    [CLN_NATIVE_BOOLEAN] = {"boolean", "BooleanType"},
    [CLN_NATIVE_COUNTER] = {"counter", "CounterColumnType"},
    [CLN_NATIVE_DECIMAL] = {"decimal", "DecimalType"},
    [CLN_NATIVE_DOUBLE] = {"double", "DoubleType"},
    [CLN_NATIVE_FLOAT] = {"float", "FloatType"},
    [CLN_NATIVE_INT] = {"int", "Int32Type"},
    [CLN_NATIVE_TIMESTAMP] = {"timestamp", "TimestampType", "DateType"},
    [CLN_NATIVE_UUID] = {"uuid", "UUIDType", "LexicalUUIDType"},
    [CLN_NATIVE_TEXT] = {"text", "UTF8Type"},
    [CLN_NATIVE_VARINT] = {"varint", "IntegerType"},
    [CLN_NATIVE_TIMEUUID] = {"timeuuid", "TimeUUIDType"},
    [CLN_NATIVE_INET] = {"inet", "InetAddressType"},
    [CLN_NATIVE_DATE] = {"date", "SimpleDateType"},
    [CLN_NATIVE_TIME] = {"time", "TimeType"},
    [CLN_NATIVE_SMALLINT] = {"smallint", "ShortType"},
    [CLN_NATIVE_TINYINT] = {"tinyint", "ByteType"},
};

typedef struct {
    const ClnType *type, *older;
} Types;

static const Types *types(void)
{
    static Types found[CLN_NATIVE_SCALARS];
    static gsize is_ready;
    if (g_once_init_enter(&is_ready)) {
        for (guint id = 0; id < CLN_NATIVE_SCALARS; id++) {
            const char *own = scalars[id].class_name, *older = scalars[id].older_class_name;
            found[id] =
                (Types){own ? cln_type_builtin(own) : NULL, older ? cln_type_builtin(older) : NULL};
        }
        g_once_init_leave(&is_ready, TRUE);
    }
    return found;
}

const ClnType *cln_native_type(ClnScalarId id)
{
    return id < CLN_NATIVE_SCALARS ? types()[id].type : NULL;
}

const char *cln_native_type_name(ClnScalarId id)
{
    return id < CLN_NATIVE_SCALARS ? scalars[id].name : NULL;
}

ClnScalarId cln_native_scalar_named(ClnBytes name)
{
    for (ClnScalarId id = 0; id < CLN_NATIVE_SCALARS; id++) {
        if (scalars[id].name && cln_bytes_equal(name, cln_bytes_of(scalars[id].name)))
            return id;
    }
    return cln_bytes_equal(name, cln_bytes_of("varchar")) ? CLN_NATIVE_TEXT : CLN_NATIVE_CUSTOM;
}

ClnScalarId cln_native_scalar_of(const ClnType *type)
{
    const Types *known = types();
    type = cln_type_unreversed(type);
    for (ClnScalarId id = 0; id < CLN_NATIVE_SCALARS; id++) {
        if (type == known[id].type || type == known[id].older)
            return id;
    }
    return CLN_NATIVE_CUSTOM;
}

void cln_native_write_type(const ClnType *type, guint version, ClnBuffer *out)
{
    type = cln_type_unreversed(type);
    if (!cln_type_has_elements(type)) {
        ClnScalarId id = cln_native_scalar_of(type);
        gboolean is_too_new = id >= CLN_NATIVE_DATE && version < 4;
        cln_native_short(out, is_too_new ? CLN_NATIVE_CUSTOM : id ? id : CLN_NATIVE_BLOB);
        if (is_too_new)
            cln_native_text(out, type->class_name);
        return;
    }
    cln_native_short(out, ids_of_kinds[type->kind]);
    if (type->kind == CLN_TYPE_USER) {
        cln_native_text(out, type->keyspace);
        cln_native_text(out, type->user_name);
    }
    if (!cln_type_is_collection(type))
        cln_native_short(out, type->count);
    for (guint i = 0; i < type->count; i++) {
        if (type->labels)
            cln_native_text(out, type->labels[i]);
        cln_native_write_type(type->parts[i], version, out);
    }
}

static const char *take_text(ClnUnpacker *in, GPtrArray *texts)
{
    ClnBytes text = cln_native_take_string(in);
    g_ptr_array_add(texts, g_strndup((const char *)text.data, text.len));
    return texts->pdata[texts->len - 1];
}

static const ClnType *take_type(ClnUnpacker *in, guint depth);

static const ClnType *take_parameterized(ClnUnpacker *in, ClnTypeKind kind, guint depth)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    ClnType like = {.kind = kind, .count = kind == CLN_TYPE_MAP ? 2 : 1};
    if (kind == CLN_TYPE_USER) {
        like.keyspace = take_text(in, names);
        like.user_name = take_text(in, names);
    }
    if (!cln_type_is_collection(&like))
        like.count = cln_native_take_short(in);
    for (guint i = 0; i < like.count; i++) {
        if (kind == CLN_TYPE_USER)
            take_text(in, labels);
        g_ptr_array_add(parts, (gpointer)take_type(in, depth + 1));
        if (!parts->pdata[i])
            return NULL;
    }
    like.parts = (const ClnType *const *)parts->pdata;
    like.labels = (const char *const *)labels->pdata;
    return cln_type_make(&like, NULL);
}

static const ClnType *take_type(ClnUnpacker *in, guint depth)
{
    guint id = cln_native_take_short(in);
    if (in->overrun || depth > CLN_MAX_TYPE_DEPTH)
        return NULL;
    if (id == CLN_NATIVE_CUSTOM) {
        const ClnType *type = cln_type_find_builtin(cln_native_take_string(in));
        return type ? type : cln_native_type(CLN_NATIVE_BLOB);
    }
    for (ClnTypeKind kind = CLN_TYPE_LIST; kind <= CLN_TYPE_USER; kind++) {
        if (id == ids_of_kinds[kind])
            return take_parameterized(in, kind, depth);
    }
    return cln_native_type(id);
}

const ClnType *cln_native_take_type(ClnUnpacker *in)
{
    const ClnType *type = take_type(in, 0);
    if (!type)
        cln_unpack_bytes(in, G_MAXSIZE);
    return type;
}

static void skip_type(ClnUnpacker *in, guint depth)
{
    guint id = cln_native_take_short(in);
    if (depth > MAX_SKIPPED_DEPTH)
        cln_unpack_bytes(in, G_MAXSIZE);
    for (guint names = id == USER ? 2 : id == CLN_NATIVE_CUSTOM; names; names--)
        cln_native_take_string(in);
    guint parts = id == MAP ? 2 : id == LIST || id == SET;
    if (id == USER || id == TUPLE)
        parts = cln_native_take_short(in);
    for (; parts && !in->overrun; parts--) {
        if (id == USER)
            cln_native_take_string(in);
        skip_type(in, depth + 1);
    }
}

void cln_native_skip_type(ClnUnpacker *in)
{
    skip_type(in, 0);
}
