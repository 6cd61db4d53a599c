/* bytes.h: ClnBytes, a pointer and a length, like LevelDB's Slice. Keys, names and values may
 * contain NUL, so they are never C strings.
 * Ownership: a ClnBytes borrows its bytes.
 * Threads: any. */
#pragma once

#include <glib.h>
#include <string.h>

/* An optional value is "absent" when @data is NULL. That is not the same as empty. */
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

static inline ClnBytes cln_bytes_in(GBytes *bytes)
{
    return cln_bytes(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

static inline ClnBytes cln_bytes_after(ClnBytes bytes, gsize offset)
{
    return cln_bytes(bytes.data + offset, bytes.len - offset);
}

/* Compares as memcmp does. A prefix sorts before the longer string. */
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

/* Returns a copy that lives as long as @arena. The copy of CLN_ABSENT is CLN_ABSENT. */
ClnBytes cln_bytes_copy(GStringChunk *arena, ClnBytes bytes);

guint cln_bytes_hash(ClnBytes bytes);

/* Returns an empty hash table whose keys are pointers to ClnBytes. It frees no keys or values. */
GHashTable *cln_bytes_table_new(void);

/* Returns an empty tree with such keys, in cln_bytes_compare's order. @free_key may be NULL. */
GTree *cln_bytes_tree_new(GDestroyNotify free_key);

/* Returns how many bytes at the start of @bytes are ASCII. It tests eight at a time. */
static inline gsize cln_ascii_prefix_size(ClnBytes bytes)
{
    gsize size = 0;
    for (guint64 word; size + sizeof word <= bytes.len; size += sizeof word) {
        memcpy(&word, bytes.data + size, sizeof word);
        if (word & G_GUINT64_CONSTANT(0x8080808080808080))
            break;
    }
    while (size < bytes.len && bytes.data[size] < 0x80)
        size++;
    return size;
}

/* Whether @bytes is UTF-8. Unlike GLib, it accepts U+0000. */
static inline gboolean cln_is_utf8(ClnBytes bytes)
{
    gsize ascii = cln_ascii_prefix_size(bytes);
    if (ascii == bytes.len)
        return TRUE;
    bytes = cln_bytes_after(bytes, ascii);
    const char *stop;
    while (bytes.len && !g_utf8_validate_len((const char *)bytes.data, bytes.len, &stop)) {
        if (*stop != '\0')
            return FALSE;
        bytes = cln_bytes_after(bytes, (gsize)(stop - (const char *)bytes.data) + 1);
    }
    return TRUE;
}

/* Whether @bytes is UTF-8 with only printable characters. */
gboolean cln_bytes_are_printable(ClnBytes bytes);

/* Returns @bytes as a UTF-8 string, which the caller frees. Each invalid byte, and each NUL,
 * becomes U+FFFD. Absent becomes the empty string. */
static inline char *cln_bytes_to_utf8(ClnBytes bytes)
{
    return g_utf8_make_valid(bytes.len ? (const char *)bytes.data : "", (gssize)bytes.len);
}

/* Stack space for one quoted value, so that a message needs no allocation for it. */
typedef struct {
    char text[160];
} ClnQuoted;

/* Formats untrusted bytes for an error message or the log. Printable text is put in double quotes,
 * anything else is shown as 0x and hex, and a long value is truncated. The result of CLN_QUOTE
 * lives until the end of the enclosing block. */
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

/* The same as cln_load_be for a little-endian integer, as some formats of other programs have. */
static inline guint64 cln_load_le(const guint8 *at, gsize width)
{
    guint64 value = 0;
    memcpy(&value, at, width);
    return GUINT64_FROM_LE(value);
}

enum {
    CLN_NOT_UTF8 = 0x110000, /* added to an invalid byte, to tell it from a character */
};

/* Takes one character, or one stray byte, off the front of @bytes. */
static inline gunichar cln_take_character(ClnBytes *bytes)
{
    const char *at = (const char *)bytes->data;
    gunichar c = bytes->data[0];
    if (c >= 0x80)
        c = g_utf8_get_char_validated(at, (gssize)bytes->len);
    gboolean is_valid = g_unichar_validate(c);
    *bytes = cln_bytes_after(*bytes, is_valid ? (gsize)(g_utf8_next_char(at) - at) : 1);
    return is_valid ? c : (gunichar)CLN_NOT_UTF8 + (guint8)*at;
}

/* Appends @text to *@list, which may be NULL, and takes ownership of it. */
void cln_strv_add(GStrv *list, char *text);
