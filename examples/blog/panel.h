/* panel.h: builds the data for the panel beside each page, which shows the Thrift calls that the
 * page made; see templates/call.html. Everything in the panel passes through here, so this is where
 * private columns, such as a commenter's email address, are hidden. */
#pragma once

#include "store.h"

void panel_add_argument(json_t *call, const char *name, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* @columns is a row as store.h describes it, in which a JSON null is a deleted column. It is NULL
 * for a deleted row. Long values, rows and lists of rows are shortened. */
void panel_add_row(json_t *call, const Family *family, const char *key, json_t *columns);
