/* panel.h: describes a Thrift call for templates/call.html. Whatever reaches the panel passes
 * through here, so this is where private columns are kept out of it. */
#pragma once

#include "store.h"

void panel_add_argument(JsonObject *call, const char *name, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* @columns is a row as store.h has it, in which a null is a deleted column; or NULL, for a deleted
 * row. Long values, rows and lists of rows are cut short. */
void panel_add_row(JsonObject *call, const Family *family, const char *key, JsonObject *columns);
