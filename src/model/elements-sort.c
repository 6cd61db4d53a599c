/* Sorts the sets and maps inside a value, by the sort keys that type-key.c gives their elements. */
#include "model/elements.h"

/* An element of a set or an entry of a map, as offsets into a staging buffer. The buffer has its
 * serialized form from @start, followed by its sort key from @sort_key to @end. */
typedef struct {
    gsize start, sort_key, end;
} Entry;

static ClnBytes sort_key_of(const Entry *entry, const ClnBuffer *staging)
{
    return cln_bytes(staging->data + entry->sort_key, entry->end - entry->sort_key);
}

static gint compare_entries(gconstpointer a, gconstpointer b, gpointer staging)
{
    return cln_bytes_compare(sort_key_of(a, staging), sort_key_of(b, staging));
}

static void append_sorted_element(const ClnElement *element, ClnBuffer *out)
{
    gsize start = out->len + CLN_ELEMENT_LENGTH_SIZE;
    cln_elements_append(out, element->value.data ? CLN_EMPTY : CLN_ABSENT);
    if (!element->value.data)
        return;
    cln_elements_sort(element->type, element->value, out);
    cln_put_be(out->data + start - CLN_ELEMENT_LENGTH_SIZE, out->len - start,
               CLN_ELEMENT_LENGTH_SIZE);
}

static GArray *stage_entries(ClnElementReader *reader, ClnBuffer *staging)
{
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    g_auto(ClnBuffer) key = {0};
    for (ClnElement element; cln_elements_next(reader, &element);) {
        Entry entry = {staging->len};
        const ClnType *key_type = element.type;
        append_sorted_element(&element, staging);
        cln_buffer_set(&key, cln_bytes_after(cln_buffer_bytes(staging),
                                             entry.start + CLN_ELEMENT_LENGTH_SIZE));
        if (reader->type->kind == CLN_TYPE_MAP && cln_elements_next(reader, &element))
            append_sorted_element(&element, staging);
        entry.sort_key = staging->len;
        cln_type_append_key(key_type, cln_buffer_bytes(&key), staging);
        entry.end = staging->len;
        g_array_append_val(entries, entry);
    }
    return entries;
}

static void append_sorted_entries(ClnElementReader *reader, ClnBuffer *out)
{
    g_auto(ClnBuffer) staging = {0};
    g_autoptr(GArray) entries = stage_entries(reader, &staging);
    g_array_sort_with_data(entries, compare_entries, &staging);
    gsize count_at = out->len - CLN_ELEMENT_LENGTH_SIZE, count = 0;
    for (guint i = 0; i < entries->len; i++) {
        const Entry *entry = &g_array_index(entries, Entry, i);
        if (i + 1 < entries->len && !compare_entries(entry, entry + 1, &staging))
            continue;
        cln_buffer_append(out,
                          cln_bytes(staging.data + entry->start, entry->sort_key - entry->start));
        count++;
    }
    cln_put_be(out->data + count_at, count, CLN_ELEMENT_LENGTH_SIZE);
}

void cln_elements_sort(const ClnType *type, ClnBytes value, ClnBuffer *out)
{
    type = cln_type_unreversed(type);
    if (!cln_type_has_elements(type) || !value.len) {
        cln_buffer_append(out, value);
        return;
    }
    ClnElementReader reader = cln_elements_of(type, value);
    cln_buffer_append(out, cln_bytes(value.data, value.len - reader.rest.len));
    if (type->kind == CLN_TYPE_SET || type->kind == CLN_TYPE_MAP) {
        append_sorted_entries(&reader, out);
        return;
    }
    for (ClnElement element; cln_elements_next(&reader, &element);)
        append_sorted_element(&element, out);
}
