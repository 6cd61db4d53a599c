/* status-text.h: puts a status into words and tables, for both the command and the page.
 * Ownership: the caller frees each result. Threads: any. */
#pragma once

#include <jansson.h>

#include "base/text-table.h"

typedef enum {
    CLN_UNIT_COUNT, /* or a rate */
    CLN_UNIT_BYTES,
    CLN_UNIT_SECONDS,
} ClnUnit;

typedef struct {
    char text[32];
} ClnFigureText;

/* Writes @value, or a dash for NAN, and returns that. The macro's result lasts until the end of the
 * enclosing block. */
const char *cln_figure_format(double value, ClnUnit unit, ClnFigureText *out);
#define CLN_FIGURE(value, unit) cln_figure_format((value), (unit), &(ClnFigureText){{0}})

/* The number @member of @object, or NAN. */
double cln_status_number(const json_t *object, const char *member);

/* Returns rows of a topic and a phrase, such as "Cache" and how full it is. */
ClnTextTable *cln_status_summary(const json_t *status);

/* Returns a heading, and a row for each of the busiest and largest families, at most @limit. */
ClnTextTable *cln_status_families(const json_t *status, guint limit);
