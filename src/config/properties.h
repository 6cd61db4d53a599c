/* properties.h: the format of Java's properties files, in UTF-8. */
#pragma once

#include "base/bytes.h"
#include "config/report.h"

typedef struct {
    char *key;
    char *value;
    guint line;
    gboolean is_split_at_space; /* rather than at "=" or ":" */
} ClnProperty;

/* Returns an array that owns a ClnProperty for each key, in the file's order. Of a key's values
 * the last counts, as in Java. Notes in @report quote nothing, since any of it may be a secret. */
GPtrArray *cln_properties_parse(ClnBytes text, ClnReport *report);
