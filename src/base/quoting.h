/* quoting.h: quotes a string or an identifier for CQL, which escapes a quote by doubling it. */
#pragma once

#include <glib.h>

static inline void cln_append_quoted(GString *out, const char *text, char quote)
{
    g_string_append_c(out, quote);
    for (; *text; text++) {
        if (*text == quote)
            g_string_append_c(out, quote);
        g_string_append_c(out, *text);
    }
    g_string_append_c(out, quote);
}
