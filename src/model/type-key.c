/* Validates values, and converts them to sort keys and back. This is the disk format.
 *
 * Inside another type, a value is written as a prefix-free key, which is never a prefix of another
 * value's. So more bytes can follow it, and inverting its bytes reverses its order. Bytes are
 * escaped only once, however deeply the value is nested.
 *
 *   type                  sort key                   prefix-free key
 *   simple, fixed size    the comparator's           00 if empty, or else 01 and the sort key
 *   simple, any size      the comparator's           the sort key, encoded by base/ordered.h
 *   reversed, fixed size  the base's key, inverted;  the base's prefix-free key, inverted
 *                         if empty, size + 1 of FF
 *   reversed, otherwise   its prefix-free key        as in the row above
 *   composite             its components             01 before each component, and then 00
 *   a table's composite   00 if static or else 01,
 *                         and its components
 *   collection, tuple,    nothing if empty, or else  00 if empty, or else 01, the elements and 00
 *   user type             its prefix-free key
 *
 * An element is 01 for null, or else 02 and a prefix-free key. Trailing nulls are left out, so that
 * a user type's keys do not change when it gains a field.
 *
 * A component is a tag (only in a dynamic composite), a prefix-free key, and the end-of-component
 * byte plus 0x80. The tag orders components by the names of their types. Let N be the number of
 * aliases whose type's name sorts before that of the component's type. If the type has an alias,
 * the tag is the byte 2N + 1. Otherwise it is the byte 2N, the type's name, and 00. */
#include "base/ordered.h"
#include "model/composite.h"
#include "model/elements.h"

enum {
    NO_MORE = 0,
    MORE = 1,
    NULL_ELEMENT = 1,
    ELEMENT = 2,
    SIGN = 0x80,
};

static const char *check_elements(const ClnType *type, ClnBytes bytes)
{
    ClnElementReader reader = cln_elements_of(type, bytes);
    for (ClnElement element; cln_elements_next(&reader, &element);)
        reader.problem = cln_type_check(element.type, element.value);
    return reader.problem;
}

const char *cln_type_check(const ClnType *type, ClnBytes bytes)
{
    type = cln_type_unreversed(type);
    if (type->kind == CLN_TYPE_SIMPLE) {
        const ClnComparator *own = type->comparator;
        return bytes.len && own->validate ? own->validate(bytes.data, bytes.len) : NULL;
    }
    if (cln_type_has_elements(type))
        return check_elements(type, bytes);
    ClnComponentReader reader = {type, bytes};
    for (ClnComponent component; !reader.problem && cln_composite_next(&reader, &component);)
        reader.problem = cln_type_check(component.type, component.value);
    return reader.problem;
}

typedef size_t (*Transform)(const void *in, size_t len, void *out, size_t room);

static void append_transformed(Transform transform, ClnBytes in, ClnBuffer *out)
{
    if (!in.len)
        return;
    for (gsize needed = in.len;;) {
        guint8 *at = cln_buffer_reserve(out, needed);
        gsize room = out->capacity - out->len;
        needed = transform(in.data, in.len, at, room);
        if (needed <= room) {
            out->len += needed;
            return;
        }
    }
}

/* From values to keys */

static void append_tag(const ClnType *type, const ClnType *component_type, ClnBuffer *out)
{
    guint rank = 0;
    int order = 1;
    while (rank < type->count &&
           (order = strcmp(type->parts[rank]->name, component_type->name)) < 0)
        rank++;
    cln_buffer_append_byte(out, (guint8)(2 * rank + (order == 0)));
    if (order != 0)
        cln_buffer_append(out, cln_bytes(component_type->name, strlen(component_type->name) + 1));
}

static void append_components(const ClnType *type, ClnBytes value, gboolean is_prefix_free,
                              ClnBuffer *out)
{
    ClnComponentReader reader = {type, value};
    if (type->is_table && value.len)
        cln_buffer_append_byte(out, !cln_composite_is_static(type, value));
    for (ClnComponent component; cln_composite_next(&reader, &component);) {
        if (is_prefix_free)
            cln_buffer_append_byte(out, MORE);
        if (type->kind == CLN_TYPE_DYNAMIC)
            append_tag(type, component.type, out);
        cln_type_append_prefix_free(component.type, component.value, out);
        cln_buffer_append_byte(out, (guint8)component.end ^ SIGN);
    }
    if (is_prefix_free)
        cln_buffer_append_byte(out, NO_MORE);
}

/* As cln_type_append_prefix_free, with a fast path for text, numbers, times and UUIDs. */
static inline void append_part(const ClnType *type, ClnBytes value, ClnBuffer *out)
{
    if (type->is_verbatim) {
        cln_ordered_append(out, value);
    } else if (type->key_size && value.len == type->key_size) {
        guint8 *key = cln_buffer_extend(out, 1 + value.len);
        key[0] = MORE;
        type->comparator->sort_key(value.data, value.len, key + 1, value.len);
    } else {
        cln_type_append_prefix_free(type, value, out);
    }
}

/* A write calls this for each cell of a table, so it does without a ClnComponentReader. Like that,
 * it stops at a malformed component. */
static void append_cell_name(const ClnType *type, ClnBytes name, ClnBuffer *out)
{
    gboolean is_static = cln_composite_is_static(type, name);
    if (name.len)
        cln_buffer_append_byte(out, !is_static);
    if (is_static)
        name = cln_bytes_after(name, 2);
    ClnBytes value = CLN_EMPTY;
    for (guint i = 0; cln_composite_can_take(name); i++) {
        const ClnType *part = cln_composite_type_at(type, i, value);
        value = cln_composite_take(&name);
        guint8 end = value.data[value.len];
        if (!part || (end != CLN_EOC_EXACT && name.len))
            return;
        append_part(part, value, out);
        cln_buffer_append_byte(out, end ^ SIGN);
    }
}

static void append_elements(const ClnType *type, ClnBytes value, ClnBuffer *out)
{
    cln_buffer_append_byte(out, value.len ? MORE : NO_MORE);
    if (!value.len)
        return;
    gsize end = out->len;
    ClnElementReader reader = cln_elements_of(type, value);
    for (ClnElement element; cln_elements_next(&reader, &element);) {
        cln_buffer_append_byte(out, element.value.data ? ELEMENT : NULL_ELEMENT);
        if (element.value.data) {
            cln_type_append_prefix_free(element.type, element.value, out);
            end = out->len;
        }
    }
    out->len = end;
    cln_buffer_append_byte(out, NO_MORE);
}

void cln_type_append_prefix_free(const ClnType *type, ClnBytes value, ClnBuffer *out)
{
    gsize start = out->len;
    if (type->kind == CLN_TYPE_REVERSED) {
        cln_type_append_prefix_free(type->base, value, out);
        cln_buffer_invert(out, start);
    } else if (cln_type_has_elements(type)) {
        append_elements(type, value, out);
    } else if (type->kind != CLN_TYPE_SIMPLE) {
        append_components(type, value, TRUE, out);
    } else if (type->key_size) {
        cln_buffer_append_byte(out, value.len ? MORE : NO_MORE);
        cln_type_append_key(type, value, out);
    } else {
        cln_type_append_key(type, value, out);
        cln_ordered_encode(out, start);
    }
}

void cln_type_append_key(const ClnType *type, ClnBytes value, ClnBuffer *out)
{
    gsize start = out->len;
    if (type->is_verbatim || type->is_missing) {
        cln_buffer_append(out, value);
    } else if (type->kind == CLN_TYPE_SIMPLE) {
        append_transformed(type->comparator->sort_key, value, out);
    } else if (type->is_table) {
        append_cell_name(type, value, out);
    } else if (cln_type_has_elements(type)) {
        if (value.len)
            append_elements(type, value, out);
    } else if (type->kind != CLN_TYPE_REVERSED) {
        append_components(type, value, FALSE, out);
    } else if (!type->base->key_size) {
        cln_type_append_prefix_free(type, value, out);
    } else if (value.len) {
        cln_type_append_key(type->base, value, out);
        cln_buffer_invert(out, start);
    } else {
        memset(cln_buffer_extend(out, type->base->key_size + 1), 0xff, type->base->key_size + 1);
    }
}

int cln_type_compare(const ClnType *type, ClnBytes a, ClnBytes b)
{
    g_auto(ClnBuffer) keys = {0};
    cln_type_append_key(type, a, &keys);
    gsize split = keys.len;
    cln_type_append_key(type, b, &keys);
    ClnBytes both = cln_buffer_bytes(&keys);
    return cln_bytes_compare(cln_bytes(both.data, split), cln_bytes_after(both, split));
}

/* From keys to values */

typedef struct {
    ClnBytes rest;
    guint8 mask; /* FF where the key is inverted */
} KeyReader;

static gboolean restore_prefix_free(const ClnType *type, KeyReader *key, ClnBuffer *out);

static guint8 take_byte(KeyReader *key)
{
    g_assert(key->rest.len);
    guint8 byte = key->rest.data[0] ^ key->mask;
    key->rest = cln_bytes_after(key->rest, 1);
    return byte;
}

static const ClnType *take_tag(const ClnType *type, KeyReader *key)
{
    guint8 tag = take_byte(key);
    if (tag % 2)
        return type->parts[tag / 2];
    g_auto(ClnBuffer) name = {0};
    for (guint8 byte; (byte = take_byte(key));)
        cln_buffer_append_byte(&name, byte);
    return cln_type_find_builtin(cln_buffer_bytes(&name));
}

static gboolean restore_components(const ClnType *type, KeyReader *key, gboolean is_prefix_free,
                                   ClnBuffer *out)
{
    if (type->is_table && key->rest.len && !take_byte(key))
        cln_buffer_append_be(out, CLN_STATIC_MARKER, 2);
    ClnBytes previous = CLN_EMPTY;
    for (guint i = 0; is_prefix_free ? take_byte(key) == MORE : key->rest.len > 0; i++) {
        const ClnType *component = type->kind == CLN_TYPE_DYNAMIC
                                       ? take_tag(type, key)
                                       : cln_composite_type_at(type, i, previous);
        if (!component)
            return FALSE;
        gsize start = cln_composite_begin_component(type, component, out);
        if (!restore_prefix_free(component, key, out) ||
            !cln_composite_end_component(start, (gint8)(take_byte(key) ^ SIGN), out))
            return FALSE;
        previous = cln_bytes(out->data + start, out->len - 1 - start);
    }
    return TRUE;
}

static gboolean restore_elements(const ClnType *type, KeyReader *key, ClnBuffer *out)
{
    if (take_byte(key) == NO_MORE)
        return TRUE;
    gsize count_at = out->len, count = 0;
    if (cln_type_is_collection(type))
        cln_buffer_extend(out, CLN_ELEMENT_LENGTH_SIZE);
    for (guint8 lead; (lead = take_byte(key)) != NO_MORE; count++) {
        gsize length_at = out->len;
        cln_elements_append(out, CLN_ABSENT);
        if (lead == NULL_ELEMENT)
            continue;
        if (!restore_prefix_free(type->parts[count % type->count], key, out))
            return FALSE;
        cln_put_be(out->data + length_at, out->len - length_at - CLN_ELEMENT_LENGTH_SIZE,
                   CLN_ELEMENT_LENGTH_SIZE);
    }
    if (cln_type_is_collection(type))
        cln_put_be(out->data + count_at, count / type->count, CLN_ELEMENT_LENGTH_SIZE);
    else if (!count)
        /* A tuple of only nulls differs from the empty value. */
        cln_elements_append(out, CLN_ABSENT);
    return TRUE;
}

static gboolean restore_sized(const ClnType *type, KeyReader *key, ClnBuffer *out)
{
    guint8 plain[16];
    g_assert(type->key_size <= MIN(sizeof plain, key->rest.len));
    ClnBytes own = cln_bytes(key->mask ? plain : key->rest.data, type->key_size);
    for (gsize i = 0; key->mask && i < own.len; i++)
        plain[i] = key->rest.data[i] ^ key->mask;
    key->rest = cln_bytes_after(key->rest, own.len);
    append_transformed(type->comparator->restore, own, out);
    return TRUE;
}

static gboolean restore_prefix_free(const ClnType *type, KeyReader *key, ClnBuffer *out)
{
    if (type->kind == CLN_TYPE_REVERSED) {
        key->mask ^= 0xff;
        gboolean restored = restore_prefix_free(type->base, key, out);
        key->mask ^= 0xff;
        return restored;
    }
    if (cln_type_has_elements(type))
        return restore_elements(type, key, out);
    if (type->kind != CLN_TYPE_SIMPLE)
        return restore_components(type, key, TRUE, out);
    if (type->key_size)
        return take_byte(key) == NO_MORE || restore_sized(type, key, out);
    g_auto(ClnBuffer) plain = {0};
    gsize size = cln_ordered_read_masked(key->rest, key->mask, type->is_verbatim ? out : &plain);
    key->rest = cln_bytes_after(key->rest, size);
    return type->is_verbatim || cln_type_restore(type, cln_buffer_bytes(&plain), out);
}

gsize cln_type_restore_prefix_free(const ClnType *type, ClnBytes key, ClnBuffer *out)
{
    /* A fast path for fixed-size types. A read calls this for each CQL row, usually on a number, a
     * time or a UUID. */
    if (type->key_size && key.len > type->key_size && key.data[0] == MORE) {
        cln_type_restore(type, cln_bytes(key.data + 1, type->key_size), out);
        return 1 + type->key_size;
    }
    KeyReader reader = {key};
    return restore_prefix_free(type, &reader, out) ? key.len - reader.rest.len : 0;
}

static void skip_prefix_free(const ClnType *type, KeyReader *key)
{
    if (type->kind == CLN_TYPE_REVERSED) {
        key->mask ^= 0xff;
        skip_prefix_free(type->base, key);
        key->mask ^= 0xff;
    } else if (type->kind == CLN_TYPE_SIMPLE) {
        gsize size = !type->key_size ? cln_ordered_read_masked(key->rest, key->mask, NULL)
                                     : take_byte(key) * type->key_size;
        key->rest = cln_bytes_after(key->rest, size);
    } else if (!cln_type_has_elements(type)) {
        for (guint i = 0; take_byte(key) == MORE; i++, take_byte(key))
            skip_prefix_free(type->kind == CLN_TYPE_DYNAMIC ? take_tag(type, key) : type->parts[i],
                             key);
    } else if (take_byte(key) == MORE) {
        for (guint i = 0, lead; (lead = take_byte(key)) != NO_MORE; i++) {
            if (lead == ELEMENT)
                skip_prefix_free(type->parts[i % type->count], key);
        }
    }
}

gsize cln_type_prefix_free_size(const ClnType *type, ClnBytes key)
{
    KeyReader reader = {key};
    skip_prefix_free(type, &reader);
    return key.len - reader.rest.len;
}

static gboolean restore(const ClnType *type, ClnBytes key, ClnBuffer *out)
{
    if (type->kind == CLN_TYPE_SIMPLE) {
        if (type->comparator->restore)
            append_transformed(type->comparator->restore, key, out);
        return type->comparator->restore != NULL;
    }
    if (cln_type_has_elements(type))
        return !key.len || restore_elements(type, &(KeyReader){key}, out);
    if (type->kind != CLN_TYPE_REVERSED)
        return restore_components(type, &(KeyReader){key}, FALSE, out);
    if (!type->base->key_size)
        return restore_prefix_free(type, &(KeyReader){key}, out);
    return key.len > type->base->key_size ||
           restore_sized(type->base, &(KeyReader){key, 0xff}, out);
}

gboolean cln_type_restore_any(const ClnType *type, ClnBytes key, ClnBuffer *out)
{
    gsize start = out->len;
    gboolean restored = restore(type, key, out);
    if (!restored)
        out->len = start;
    return restored;
}
