/* bytes.h: a borrowed run of bytes. Keys, names and values may hold NUL, so none is a C string. */
#pragma once

#include <glib.h>
#include <string.h>

/* @data is NULL where an optional value is absent, which is not the same as empty. */
typedef struct {
    const guint8 *data;
    gsize len;
} ClnBytes;

#define CLN_ABSENT ((ClnBytes){NULL, 0})
#define CLN_EMPTY ((ClnBytes){(const guint8 *)"", 0})

static inline ClnBytes cln_bytes(const void *data, gsize len)
{
    return (ClnBytes){data, len};
}

static inline ClnBytes cln_bytes_of(const char *text)
{
    return cln_bytes(text, strlen(text));
}

static inline ClnBytes cln_bytes_after(ClnBytes bytes, gsize offset)
{
    return cln_bytes(bytes.data + offset, bytes.len - offset);
}

/* Unsigned bytes, a prefix first. */
static inline int cln_bytes_compare(ClnBytes a, ClnBytes b)
{
    gsize shared = MIN(a.len, b.len);
    int order = shared ? memcmp(a.data, b.data, shared) : 0;
    return order ? order : (a.len > b.len) - (a.len < b.len);
}

static inline gboolean cln_bytes_has_prefix(ClnBytes bytes, ClnBytes prefix)
{
    return bytes.len >= prefix.len && (!prefix.len || !memcmp(bytes.data, prefix.data, prefix.len));
}

static inline gboolean cln_bytes_equal(ClnBytes a, ClnBytes b)
{
    return a.len == b.len && cln_bytes_has_prefix(a, b);
}

/* Returns a copy that lives as long as @arena. Absent stays absent. */
ClnBytes cln_bytes_keep(GStringChunk *arena, ClnBytes bytes);

guint cln_bytes_hash(ClnBytes bytes);

/* Returns an empty table whose keys are pointers to ClnBytes. It frees nothing. */
GHashTable *cln_bytes_table_new(void);

/* The same, in order. @free_key may be NULL. */
GTree *cln_bytes_tree_new(GDestroyNotify free_key);

/* Whether @bytes is UTF-8 that shows as it is. */
gboolean cln_bytes_are_printable(ClnBytes bytes);

/* Returns @bytes as a UTF-8 string, which the caller frees. Each invalid byte, and each NUL,
 * becomes U+FFFD. Absent becomes the empty string. */
static inline char *cln_bytes_to_utf8(ClnBytes bytes)
{
    return g_utf8_make_valid(bytes.len ? (const char *)bytes.data : "", (gssize)bytes.len);
}

/* Room for one quoted value, so that a message needs no allocation or cleanup for it. */
typedef struct {
    char text[160];
} ClnQuoted;

/* Spells untrusted bytes for a message or a log: printable text in quotes, anything else as hex,
 * and only the start of a long value. CLN_QUOTE's result lasts to the end of the enclosing block.
 */
const char *cln_bytes_quote(ClnBytes bytes, ClnQuoted *out);
#define CLN_QUOTE(bytes) cln_bytes_quote((bytes), &(ClnQuoted){{0}})
#define CLN_QUOTE_TEXT(text) CLN_QUOTE(cln_bytes_of(text))

/* Big-endian integers of 1 to 8 bytes, at any alignment. */
static inline guint64 cln_load_be(const guint8 *at, gsize width)
{
    guint64 value = 0;
    memcpy((guint8 *)&value + (8 - width), at, width);
    return GUINT64_FROM_BE(value);
}

static inline void cln_put_be(guint8 *at, guint64 value, gsize width)
{
    value = GUINT64_TO_BE(value);
    memcpy(at, (guint8 *)&value + (8 - width), width);
}
