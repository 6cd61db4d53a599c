#include "protocol/thrift/wire.h"

#include "base/error.h"

/* The common types are skipped inline, without the call and its recursion. */
static inline ClnValue skip(ClnValue value, guint8 type)
{
    gsize size = cln_wire_fixed_size(type);
    if (size)
        return value + size;
    return type == CLN_T_STRING ? value + 4 + cln_load_be(value, 4) : cln_value_skip(value, type);
}

ClnValue cln_value_skip(ClnValue value, guint8 type)
{
    if (type < CLN_T_STRUCT)
        return skip(value, type);
    if (type == CLN_T_STRUCT) {
        while (*value != CLN_T_STOP)
            value = skip(value + 3, *value);
        return value + 1;
    }
    const guint8 *types = value;
    gsize n_types = type == CLN_T_MAP ? 2 : 1;
    guint64 count = cln_load_be(value + n_types, 4) * n_types;
    value += n_types + 4;
    for (guint64 i = 0; i < count; i++)
        value = skip(value, types[i & (n_types - 1)]);
    return value;
}

gboolean cln_value_struct(ClnValue *value, const ClnStructSpec *spec, ClnStruct *out,
                          GError **error)
{
    *out = (ClnStruct){0};
    ClnValue at = *value;
    for (; *at != CLN_T_STOP; at = skip(at + 3, *at)) {
        guint64 id = cln_load_be(at + 1, 2);
        if (id < CLN_FIELD_IDS && spec->fields[id].type == *at)
            out->field[id] = at + 3;
    }
    *value = at + 1;
#pragma GCC unroll 8
    for (guint id = 1; id < CLN_FIELD_IDS; id++) {
        if (spec->fields[id].is_required && !out->field[id])
            return cln_fail(error, CLN_ERROR_MALFORMED,
                            "the required field %s of %s is missing, or has the wrong type",
                            spec->fields[id].name, spec->name);
    }
    return TRUE;
}

gboolean cln_value_list(ClnValue value, ClnWireType type, const char *name, ClnItems *out,
                        GError **error)
{
    *out = value ? (ClnItems){value + 5, (guint32)cln_load_be(value + 1, 4)} : (ClnItems){0};
    return !value || !out->left || *value == type ||
           cln_fail(error, CLN_ERROR_MALFORMED, "%s holds items of the wrong type", name);
}

gboolean cln_value_map(ClnValue value, ClnWireType type, const char *name, ClnItems *out,
                       GError **error)
{
    return cln_value_list(value + 1, type, name, out, error) &&
           (!out->left || *value == CLN_T_STRING ||
            cln_fail(error, CLN_ERROR_MALFORMED, "%s has keys of the wrong type", name));
}

void cln_wire_text_field(ClnBuffer *out, guint16 id, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    cln_wire_field(out, CLN_T_STRING, id);
    cln_wire_bytes(out, cln_bytes_of(valid));
}
