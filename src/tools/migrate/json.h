/* json.h: bytes as JSON, and JSON that is read exactly or not at all.
 * Bytes are a string where they are text, and {"hex": "00ff"} where they are not. */
#pragma once

#include <json-glib/json-glib.h>
#include <stdio.h>

#include "base/arena.h"

void cln_json_print_bytes(FILE *out, ClnBytes bytes);
JsonNode *cln_json_of_bytes(ClnBytes bytes);

/* @node may be NULL. *@out lives as long as both it and @arena. @what is for the error. */
gboolean cln_json_read_bytes(JsonNode *node, const char *what, ClnArena *arena, ClnBytes *out,
                             GError **error);

/* Each takes NULL, and returns NULL or FALSE for what is of another type. */
const char *cln_json_text(JsonNode *node);
gboolean cln_json_integer(JsonNode *node, gint64 *out);
JsonArray *cln_json_array(JsonNode *node);
JsonObject *cln_json_object(JsonNode *node);

static inline const char *cln_json_text_of(JsonObject *object, const char *member)
{
    return cln_json_text(json_object_get_member(object, member));
}

/* The length of the array @member, which is 0 where there is none; and one of its elements. */
guint cln_json_count(JsonObject *object, const char *member);

static inline JsonNode *cln_json_at(JsonObject *object, const char *member, guint place)
{
    return json_array_get_element(json_object_get_array_member(object, member), place);
}

/* Adds to the array @member, which is made if it is missing. */
void cln_json_push_text(JsonObject *object, const char *member, const char *text);

/* Returns the object in @text, which the caller frees. @text may be anyone's. */
JsonObject *cln_json_parse(ClnBytes text, GError **error);

/* Returns one line, without its end, which the caller frees. */
char *cln_json_format(JsonObject *object);
