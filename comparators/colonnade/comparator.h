/* colonnade/comparator.h: all that a comparator plug-in needs. It uses only standard C.
 *
 * A comparator does not compare names. It turns a column name into a sort key: bytes that sort in
 * the wanted order under memcmp, with a prefix before the longer key. Names with equal sort keys
 * are one column, and reads return the name as it was in the write that won.
 *
 * Sort keys are stored, so a name must give the same key for ever, on every machine and in every
 * locale. The functions run on many threads at once, and must not keep their arguments. */
#ifndef COLONNADE_COMPARATOR_H
#define COLONNADE_COMPARATOR_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define CLN_COMPARATOR_ABI 1u /* raised only by an incompatible change */

typedef struct {
    uint32_t abi;     /* CLN_COMPARATOR_ABI; the loader refuses a value it does not support */
    uint32_t size;    /* sizeof(ClnComparator) at build time; fields past it count as NULL */
    const char *name; /* stored with the data: a new order needs a new name */

    /* Writes the sort key of a valid, non-empty name to @out and returns its length. Where that
     * is more than @room, it writes at most @room bytes and is called again with enough. */
    size_t (*sort_key)(const void *name, size_t len, void *out, size_t room);

    /* Optional. Returns NULL to accept a non-empty name, or a static string that says why not,
     * such as "it is not 8 bytes long". */
    const char *(*validate)(const void *bytes, size_t len);

    /* Optional. The inverse of sort_key, called the same way. It saves space: a name is stored
     * beside its key only where this does not give it back. Once data relies on it, keep it. */
    size_t (*restore)(const void *key, size_t len, void *out, size_t room);

    /* New fields go here and are optional. */
} ClnComparator;

/* The only export. The result is static; the module is never unloaded. */
const ClnComparator *cln_comparator_entry(void);

#ifdef __cplusplus
}
#endif

#endif
