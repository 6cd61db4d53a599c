/* The worked example of a plug-in: UTF-8 names, in which letter case makes no difference.
 *
 *     cc -shared -fPIC -o CaseInsensitiveType.so case-insensitive.c \
 *         $(pkg-config --cflags --libs colonnade-comparator glib-2.0)
 *
 * The sort key is the name after Unicode case folding, so "Straße" and "STRASSE" are one column.
 * Unicode promises that the folding of an assigned character never changes. Refusing the
 * unassigned ones therefore keeps every stored key true under a newer GLib. */
#include <colonnade/comparator.h>

#include <glib.h>
#include <string.h>

static const char *validate(const void *bytes, size_t len)
{
    const char *text = bytes;
    if (!g_utf8_validate_len(text, len, NULL))
        return "it is not UTF-8 text";
    for (const char *at = text; at < text + len; at = g_utf8_next_char(at)) {
        if (!g_unichar_isdefined(g_utf8_get_char(at)))
            return "it holds a code point that Unicode has not assigned";
    }
    return NULL;
}

static size_t sort_key(const void *name, size_t len, void *out, size_t room)
{
    g_autofree char *folded = g_utf8_casefold(name, (gssize)len);
    size_t needed = strlen(folded);
    memcpy(out, folded, MIN(needed, room));
    return needed;
}

const ClnComparator *cln_comparator_entry(void)
{
    static const ClnComparator comparator = {
        .abi = CLN_COMPARATOR_ABI,
        .size = sizeof(ClnComparator),
        .name = "CaseInsensitiveType",
        .sort_key = sort_key,
        .validate = validate,
    };
    return &comparator;
}
