/* record.h: helpers for records. A record is a Jansson object that holds a row, a posted form or
 * the data for a template. The blog uses these as ordered maps, and never prints one as JSON.
 *
 * Another client can store any bytes, so names and strings need not be UTF-8. Jansson's usual
 * setters refuse such text, so set members through the functions here. */
#pragma once

#include <glib.h>
#include <jansson.h>

/* Returns the string @name, borrowed, or "" if @record is NULL or has no such string. */
const char *record_text(json_t *record, const char *name);
/* Parses the string @name as a count or as Unix seconds. Returns @fallback unless it is a whole
 * number from 0 to the last second of the year 9999. */
gint64 record_number(json_t *record, const char *name, gint64 fallback);
/* Returns the object @name, borrowed, or NULL if there is no such object. */
json_t *record_child(json_t *record, const char *name);
/* Returns the members that are strings. The caller frees the array, which borrows the strings. */
GPtrArray *record_values(json_t *record);

/* Takes over the reference to @value. */
void record_put(json_t *record, const char *name, json_t *value);
/* Copies @text. NULL is stored as "". */
void record_set(json_t *record, const char *name, const char *text);
/* The same, and then frees @text. */
void record_take(json_t *record, const char *name, char *text);
void record_set_number(json_t *record, const char *name, gint64 number);
void record_set_boolean(json_t *record, const char *name, gboolean value);
/* Returns the object @name, borrowed, after making it if need be. */
json_t *record_open(json_t *record, const char *name);
/* Adds an empty object to the array @name, which is made if need be. Returns it, borrowed. */
json_t *record_append(json_t *record, const char *name);
