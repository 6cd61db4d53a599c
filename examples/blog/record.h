/* record.h: forgiving access to JsonObjects, which hold rows, forms and what templates show.
 * Strings are kept as they came, so they need not be UTF-8. */
#pragma once

#include <json-glib/json-glib.h>

/* Declares @name and the JsonNode @value, and visits the members in the order they were added. */
#define RECORD_FOREACH(record, name, value)                                                        \
    JsonObjectIter value##_iter;                                                                   \
    json_object_iter_init_ordered(&value##_iter, record);                                          \
    JsonNode *(value) = NULL;                                                                      \
    for (const char *(name); json_object_iter_next_ordered(&value##_iter, &(name), &(value));)

/* Borrowed. "" where @record is NULL or has no such string. */
const char *record_text(JsonObject *record, const char *name);
/* @fallback unless the text is a whole number from 0 to the year 9999 in seconds. */
gint64 record_number(JsonObject *record, const char *name, gint64 fallback);
/* Borrowed. NULL where there is no such object. */
JsonObject *record_child(JsonObject *record, const char *name);
/* The members that are strings. The array is the caller's, and the strings are borrowed. */
GPtrArray *record_values(JsonObject *record);

void record_set(JsonObject *record, const char *name, const char *text);
/* Frees @text. */
void record_take(JsonObject *record, const char *name, char *text);
void record_set_number(JsonObject *record, const char *name, gint64 number);
/* Returns the object @name, borrowed, after making it if need be. */
JsonObject *record_open(JsonObject *record, const char *name);
/* Adds an empty object to the array @name, which is made if need be. Returns it, borrowed. */
JsonObject *record_append(JsonObject *record, const char *name);
