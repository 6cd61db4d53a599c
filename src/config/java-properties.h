/* java-properties.h: parses Java's .properties format, in UTF-8.
 * Threads: any. */
#pragma once

#include "base/bytes.h"
#include "config/report.h"

typedef struct {
    char *key;
    char *value; /* NULL if it is malformed, which has been reported */
    guint line;
    gboolean is_split_at_space; /* a space, and not "=" or ":", separates the key from the value */
    gboolean is_replaced;       /* a later line has the same key, and overrides this one */
} ClnProperty;

/* Returns an array that owns a ClnProperty for each entry, in the file's order. The diagnostics in
 * @report never quote the file, since any part of it may be a password. */
GPtrArray *cln_java_properties_parse(ClnBytes text, ClnReport *report);
