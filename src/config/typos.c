#include "config/typos.h"

#include <string.h>

enum {
    MAX_COMPARED_LEN = 64,
};

guint cln_edit_distance(const char *written, const char *known)
{
    /* Only one row of the dynamic-programming table is kept. */
    guint len = (guint)strnlen(written, MAX_COMPARED_LEN), row[MAX_COMPARED_LEN + 1];
    for (guint i = 0; i <= len; i++)
        row[i] = i;
    for (; *known; known++) {
        guint diagonal = row[0]++;
        for (guint i = 1; i <= len; i++) {
            guint changed = diagonal + (g_ascii_tolower(written[i - 1]) != g_ascii_tolower(*known));
            diagonal = row[i];
            row[i] = MIN(changed, MIN(row[i], row[i - 1]) + 1);
        }
    }
    return row[len];
}

gboolean cln_contains_ignoring_case(const char *text, const char *part)
{
    for (gsize len = strlen(part); *text; text++) {
        if (!g_ascii_strncasecmp(text, part, len))
            return TRUE;
    }
    return FALSE;
}
