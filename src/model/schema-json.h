/* schema-json.h: what the JSON forms of a schema have in common. The caller owns each result.
 *
 * Jansson takes only UTF-8. All text in a schema is UTF-8 without NUL, because the XML parser, the
 * CQL parser and the Thrift decoder each refuse anything else. Column names can be any bytes, so
 * every format encodes them. Threads: any. */
#pragma once

#include <jansson.h>

#include "base/bytes.h"

/* Parses a stored catalog or table metadata. */
json_t *cln_schema_json_parse(ClnBytes text, GError **error);

/* Each returns NULL for NULL. Given a NULL value, json_object_set_new leaves the member out. */
json_t *cln_schema_json_list(GStrv list);
json_t *cln_schema_json_map(GTree *properties);
