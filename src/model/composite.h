/* composite.h: reads and writes the values of CompositeType and DynamicCompositeType.
 *
 * A value is a sequence of components. Each is a 2-byte length, the bytes, and an end-of-component
 * (EOC) byte. So CompositeType(UTF8Type,ByteType) writes ("a", 7) as 0001 61 00 0001 07 00. In a
 * dynamic composite, a header that names its type comes before each component.
 *
 * Every @type here must be one of those two types, and not its reverse; see cln_type_unreversed.
 * Ownership: a component that is read borrows from the value.
 * Threads: any. */
#pragma once

#include "model/type.h"

/* The EOC byte. Only the last component may have a nonzero one. A slice's bound uses it to sort
 * before or after all names with a given prefix. */
enum {
    CLN_EOC_BEFORE = -1, /* sorts before every name with these components as its prefix */
    CLN_EOC_EXACT = 0,
    CLN_EOC_AFTER = 1,
};

enum {
    /* What the name of a table's static cell starts with; see table.h. */
    CLN_STATIC_MARKER = 0xffff,
};

static inline gboolean cln_composite_is_static(const ClnType *type, ClnBytes value)
{
    return type->is_table && value.len >= 2 && cln_load_be(value.data, 2) == CLN_STATIC_MARKER;
}

typedef struct {
    const ClnType *type;
    ClnBytes value;
    gint8 end;
} ClnComponent;

/* An iterator over the components of a value. Start it as {type, value}. */
typedef struct {
    const ClnType *type;
    ClnBytes rest;
    guint count;         /* of the components read so far */
    const char *problem; /* a static string that says why the value is malformed, or NULL */
    ClnBytes previous;   /* private */
} ClnComponentReader;

/* Reads the next component, without validating its value. Returns FALSE at the end of the value,
 * and also if the value is malformed, in which case the reader's @problem is set. */
gboolean cln_composite_next(ClnComponentReader *reader, ClnComponent *component);

/* Appends @component. Its type is written only in a dynamic composite, as an alias if it has one.
 * Returns FALSE, and appends nothing, if its value is over 65,535 bytes long. */
gboolean cln_composite_append(const ClnType *type, const ClnComponent *component, ClnBuffer *out);

/* Appends the header that names a component's type in a dynamic composite. */
void cln_composite_append_type(const ClnType *type, const ClnType *component_type, ClnBuffer *out);

/* These two do the work of cln_composite_append for a caller that writes the value straight into
 * @out, between the calls. Pass the result of the first as @start. The second returns FALSE if the
 * value is too long. */
static inline gsize cln_composite_begin_component(const ClnType *type,
                                                  const ClnType *component_type, ClnBuffer *out)
{
    if (type->kind == CLN_TYPE_DYNAMIC)
        cln_composite_append_type(type, component_type, out);
    cln_buffer_extend(out, 2);
    return out->len;
}

static inline gboolean cln_composite_end_component(gsize start, gint8 end, ClnBuffer *out)
{
    gsize len = out->len - start;
    cln_put_be(out->data + start - 2, len, 2);
    cln_buffer_append_byte(out, (guint8)end);
    return len <= G_MAXUINT16;
}

/* Whether @components begins with a whole component of a composite that is not dynamic. */
static inline gboolean cln_composite_can_take(ClnBytes components)
{
    return components.len >= 3 && cln_load_be(components.data, 2) <= components.len - 3;
}

/* Removes the first component from @components, and returns its value, or CLN_ABSENT if there are
 * no more. It checks nothing, so @components must be valid. It cannot read a dynamic composite. */
static inline ClnBytes cln_composite_take(ClnBytes *components)
{
    if (!components->len)
        return CLN_ABSENT;
    ClnBytes value = cln_bytes(components->data + 2, cln_load_be(components->data, 2));
    *components = cln_bytes_after(*components, value.len + 3);
    return value;
}

/* Returns the type of the component at @position in a composite that is not dynamic, or NULL if
 * there cannot be one. @previous is the value of the component before it. That matters in a table,
 * where the column's name decides the type of the cell path that follows. */
static inline const ClnType *cln_composite_type_at(const ClnType *type, guint position,
                                                   ClnBytes previous)
{
    const ClnType *component = position < type->count ? type->parts[position] : NULL;
    if (!component || component->kind != CLN_TYPE_CELL_PATH)
        return component;
    gint column = cln_type_find_label(component, previous);
    return column < 0 ? NULL : component->parts[column]->element;
}

/* Each resolves a component's header in the dynamic composite @type, and returns NULL if it is not
 * valid. @name may be the type of one of the aliases, a built-in type, or a reversed built-in. */
const ClnType *cln_composite_type_of_alias(const ClnType *type, char alias);
const ClnType *cln_composite_type_of_name(const ClnType *type, ClnBytes name);
