/* elements.h: reads and writes serialized lists, sets, maps, tuples and user types.
 *
 * All five are sequences of elements. An element is a 4-byte length and its bytes, or the length -1
 * for null. A collection starts with a 4-byte count. A map's count is of entries, and each entry is
 * two elements: a key and then a value. A tuple or a user type has no count, and one element for
 * each field. It may leave out fields at its end.
 * Ownership: an element that is read borrows from the value.
 * Threads: any. */
#pragma once

#include "model/type.h"

enum {
    CLN_ELEMENT_LENGTH_SIZE = 4, /* also the size of a collection's count */
};

typedef struct {
    const ClnType *type;
    ClnBytes value; /* absent for null */
} ClnElement;

typedef struct {
    const ClnType *type;
    ClnBytes rest;
    guint64 count;       /* of the elements read so far */
    guint64 max_count;   /* a collection's element count, or a tuple's maximum */
    const char *problem; /* a static string that says why the value is malformed, or NULL */
} ClnElementReader;

/* Returns an iterator over the elements of @value. An empty or absent @value has none. */
ClnElementReader cln_elements_of(const ClnType *type, ClnBytes value);

/* Reads the next element, without validating its value. Returns FALSE at the end of the value, and
 * also if the value is malformed, in which case the reader's @problem is set. */
gboolean cln_elements_next(ClnElementReader *reader, ClnElement *element);

/* Returns the element at @index of a valid value, or CLN_ABSENT if it is null or missing. */
ClnBytes cln_elements_get(const ClnType *type, ClnBytes value, guint64 index);

static inline void cln_elements_append(ClnBuffer *out, ClnBytes element)
{
    cln_buffer_append_be(out, element.data ? element.len : G_MAXUINT32, CLN_ELEMENT_LENGTH_SIZE);
    if (element.data)
        cln_buffer_append(out, element);
}

/* Appends the valid @value with every set and map in it sorted, at any depth. If a key occurs more
 * than once, the last occurrence is kept. */
void cln_elements_sort(const ClnType *type, ClnBytes value, ClnBuffer *out);
