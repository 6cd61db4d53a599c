/* json.h: what schema definitions, exports and state files need beyond Jansson.
 *
 * Keys, names and values are arbitrary bytes. They are written as a JSON string if they are text,
 * and otherwise as {"hex": "00ff"}.
 * Ownership: a returned json_t is a new reference. Threads: any. */
#pragma once

#include <jansson.h>

#include "base/arena.h"

json_t *cln_json_from_bytes(ClnBytes bytes);

/* Decodes @json, which may be NULL. *@out is valid while both @json and @arena are. @what names the
 * value in the error. */
gboolean cln_json_to_bytes(const json_t *json, const char *what, ClnArena *arena, ClnBytes *out,
                           GError **error);

/* Returns FALSE, and leaves *@out alone, if @json is NULL or is not an integer. 9.0 is not one. */
gboolean cln_json_to_integer(const json_t *json, gint64 *out);

/* Returns the string @member of @object, or NULL if there is none. @object may be NULL. */
static inline const char *cln_json_get_string(const json_t *object, const char *member)
{
    return json_string_value(json_object_get(object, member));
}

/* The next three work on the array @member of @object. A missing array counts as empty. */
static inline guint cln_json_count(const json_t *object, const char *member)
{
    return (guint)json_array_size(json_object_get(object, member));
}

static inline json_t *cln_json_at(const json_t *object, const char *member, guint index)
{
    return json_array_get(json_object_get(object, member), index); /* borrowed */
}

void cln_json_append_string(json_t *object, const char *member, const char *text);

/* Parses one JSON object from untrusted @text. Refuses invalid UTF-8, NUL, duplicate members,
 * integers beyond 64 bits, and more than about a million values. */
json_t *cln_json_parse(ClnBytes text, GError **error);

/* Prints @json on one line, without a line end. Control characters and invisible ones are escaped,
 * so the result is safe to show on a terminal. */
void cln_json_print(FILE *out, const json_t *json);
