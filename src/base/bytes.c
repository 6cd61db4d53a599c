#include "base/bytes.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    MAX_QUOTED_TEXT = 100,
    MAX_QUOTED_HEX = 32,
};

ClnBytes cln_bytes_copy(GStringChunk *arena, ClnBytes bytes)
{
    if (!bytes.data)
        return bytes;
    return cln_bytes(g_string_chunk_insert_len(arena, (const char *)bytes.data, (gssize)bytes.len),
                     bytes.len);
}

guint cln_bytes_hash(ClnBytes bytes)
{
    return (guint)XXH3_64bits(bytes.data, bytes.len);
}

static guint hash_key(gconstpointer key)
{
    return cln_bytes_hash(*(const ClnBytes *)key);
}

static gboolean keys_equal(gconstpointer a, gconstpointer b)
{
    return cln_bytes_equal(*(const ClnBytes *)a, *(const ClnBytes *)b);
}

GHashTable *cln_bytes_table_new(void)
{
    return g_hash_table_new(hash_key, keys_equal);
}

static int compare_keys(gconstpointer a, gconstpointer b, gpointer unused G_GNUC_UNUSED)
{
    return cln_bytes_compare(*(const ClnBytes *)a, *(const ClnBytes *)b);
}

GTree *cln_bytes_tree_new(GDestroyNotify free_key)
{
    return g_tree_new_full(compare_keys, NULL, free_key, NULL);
}

/* Returns how many of the first bytes, up to @limit, are whole printable characters. */
static gsize printable_length(ClnBytes bytes, gsize limit)
{
    gsize len = 0;
    for (ClnBytes rest = bytes; len < MIN(bytes.len, limit); len = bytes.len - rest.len) {
        gunichar c = cln_take_character(&rest);
        if (c >= CLN_NOT_UTF8 || !g_unichar_isprint(c))
            break;
    }
    return len;
}

gboolean cln_bytes_are_printable(ClnBytes bytes)
{
    return printable_length(bytes, bytes.len) == bytes.len;
}

const char *cln_bytes_quote(ClnBytes bytes, ClnQuoted *out)
{
    gsize shown = printable_length(bytes, MAX_QUOTED_TEXT);
    int used;
    if (shown >= MIN(bytes.len, MAX_QUOTED_TEXT)) {
        used = g_snprintf(out->text, sizeof out->text, "\"%.*s\"", (int)shown,
                          shown ? (const char *)bytes.data : "");
    } else {
        shown = MIN(bytes.len, MAX_QUOTED_HEX);
        used = g_snprintf(out->text, sizeof out->text, "0x");
        for (gsize i = 0; i < shown; i++)
            used += g_snprintf(out->text + used, sizeof out->text - used, "%02x", bytes.data[i]);
    }
    if (shown < bytes.len)
        g_snprintf(out->text + used, sizeof out->text - used, "... (%zu bytes)", bytes.len);
    return out->text;
}

void cln_strv_add(GStrv *list, char *text)
{
    guint len = *list ? g_strv_length(*list) : 0;
    *list = g_renew(char *, *list, len + 2);
    (*list)[len] = text;
    (*list)[len + 1] = NULL;
}
