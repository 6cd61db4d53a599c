#include "model/composite.h"

enum {
    LENGTH_SIZE = 2,
    IS_ALIAS = 0x8000, /* set in a dynamic header that is an alias, and not a name's length */
};

const ClnType *cln_composite_type_of_alias(const ClnType *type, char alias)
{
    const char *found = memchr(type->aliases, alias, type->count);
    return found ? type->parts[found - type->aliases] : NULL;
}

const ClnType *cln_composite_type_of_name(const ClnType *type, ClnBytes name)
{
    for (guint i = 0; i < type->count; i++) {
        const ClnType *each = type->parts[i];
        if (cln_bytes_equal(name, cln_bytes_of(each->name)) ||
            cln_bytes_equal(name, cln_bytes_of(each->class_name)))
            return each;
    }
    return cln_type_find_builtin(name);
}

static gboolean fail(ClnComponentReader *reader, const char *problem)
{
    reader->problem = problem;
    return FALSE;
}

static gboolean take(ClnComponentReader *reader, gsize len, ClnBytes *out)
{
    if (len > reader->rest.len)
        return fail(reader, "it ends in the middle of a component");
    *out = cln_bytes(reader->rest.data, len);
    reader->rest = cln_bytes_after(reader->rest, len);
    return TRUE;
}

static gboolean take_length(ClnComponentReader *reader, gsize *out)
{
    ClnBytes bytes;
    if (!take(reader, LENGTH_SIZE, &bytes))
        return FALSE;
    *out = cln_load_be(bytes.data, LENGTH_SIZE);
    return TRUE;
}

static gboolean take_type(ClnComponentReader *reader, const ClnType **out)
{
    const ClnType *type = reader->type;
    if (type->kind == CLN_TYPE_COMPOSITE) {
        *out = cln_composite_type_at(type, reader->count, reader->previous);
        return *out || fail(reader, "it has too many components");
    }
    gsize header;
    if (!take_length(reader, &header))
        return FALSE;
    if (header & IS_ALIAS) {
        *out = cln_composite_type_of_alias(type, (char)(header & 0xff));
        return *out || fail(reader, "a component has an alias that the type does not declare");
    }
    ClnBytes name;
    if (!take(reader, header, &name))
        return FALSE;
    *out = cln_composite_type_of_name(type, name);
    return *out ||
           fail(reader, "a component names a type that is neither built in nor has an alias");
}

gboolean cln_composite_next(ClnComponentReader *reader, ClnComponent *component)
{
    gsize len;
    ClnBytes end;
    if (!reader->count && cln_composite_is_static(reader->type, reader->rest))
        reader->rest = cln_bytes_after(reader->rest, LENGTH_SIZE);
    if (!reader->rest.len || !take_type(reader, &component->type) || !take_length(reader, &len) ||
        !take(reader, len, &component->value) || !take(reader, 1, &end))
        return FALSE;
    component->end = (gint8)end.data[0];
    reader->count++;
    reader->previous = component->value;
    return component->end == CLN_EOC_EXACT || !reader->rest.len ||
           fail(reader, "a component other than the last has an end byte that is not 0");
}

static void append_with_length(ClnBytes bytes, ClnBuffer *out)
{
    cln_buffer_append_be(out, bytes.len, LENGTH_SIZE);
    cln_buffer_append(out, bytes);
}

void cln_composite_append_type(const ClnType *type, const ClnType *component_type, ClnBuffer *out)
{
    for (guint i = 0; i < type->count; i++) {
        if (cln_type_equal(type->parts[i], component_type)) {
            cln_buffer_append_be(out, IS_ALIAS | (guint8)type->aliases[i], LENGTH_SIZE);
            return;
        }
    }
    append_with_length(cln_bytes_of(component_type->name), out);
}

gboolean cln_composite_append(const ClnType *type, const ClnComponent *component, ClnBuffer *out)
{
    if (component->value.len > G_MAXUINT16)
        return FALSE;
    gsize start = cln_composite_begin_component(type, component->type, out);
    cln_buffer_append(out, component->value);
    return cln_composite_end_component(start, component->end, out);
}
