/* properties.h: the format of Java's properties files, in UTF-8. */
#pragma once

#include "base/bytes.h"
#include "config/report.h"

typedef struct {
    char *key;
    char *value; /* NULL where it cannot be read, which is in the report */
    guint line;
    gboolean is_split_at_space; /* rather than at "=" or ":" */
    gboolean is_replaced;       /* a later line has the same key, and counts instead, as in Java */
} ClnProperty;

/* Returns an array that owns a ClnProperty for each entry, in the file's order. Notes in @report
 * quote nothing, since any of it may be a secret. */
GPtrArray *cln_properties_parse(ClnBytes text, ClnReport *report);
