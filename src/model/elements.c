#include "model/elements.h"

static gboolean fail(ClnElementReader *reader, const char *problem)
{
    reader->problem = problem;
    return FALSE;
}

static gboolean take_length(ClnElementReader *reader, gint32 *length)
{
    if (reader->rest.len < CLN_ELEMENT_LENGTH_SIZE)
        return fail(reader, "it ends too early");
    *length = (gint32)cln_load_be(reader->rest.data, CLN_ELEMENT_LENGTH_SIZE);
    reader->rest = cln_bytes_after(reader->rest, CLN_ELEMENT_LENGTH_SIZE);
    return TRUE;
}

ClnElementReader cln_elements_of(const ClnType *type, ClnBytes value)
{
    ClnElementReader reader = {type, value};
    gint32 count = 0;
    if (!cln_type_is_collection(type))
        reader.max_count = type->count;
    else if (value.len && take_length(&reader, &count))
        reader.max_count = (guint64)(guint32)count * type->count;
    return reader;
}

gboolean cln_elements_next(ClnElementReader *reader, ClnElement *element)
{
    gboolean is_collection = cln_type_is_collection(reader->type);
    gint32 length = 0;
    if (reader->problem ||
        (!reader->rest.len && (!is_collection || reader->count == reader->max_count)))
        return FALSE;
    if (reader->count == reader->max_count)
        return fail(reader, "it goes on after its last element");
    if (!take_length(reader, &length))
        return FALSE;
    if (length < 0 && is_collection)
        return fail(reader, "a collection cannot hold null");
    if (length > 0 && (gsize)length > reader->rest.len)
        return fail(reader, "it ends too early");
    element->type = reader->type->parts[reader->count++ % reader->type->count];
    element->value = length < 0 ? CLN_ABSENT : cln_bytes(reader->rest.data, (gsize)length);
    reader->rest = cln_bytes_after(reader->rest, element->value.len);
    return TRUE;
}

ClnBytes cln_elements_get(const ClnType *type, ClnBytes value, guint64 index)
{
    ClnElementReader reader = cln_elements_of(type, value);
    for (ClnElement element; cln_elements_next(&reader, &element);) {
        if (reader.count > index)
            return element.value;
    }
    return CLN_ABSENT;
}
