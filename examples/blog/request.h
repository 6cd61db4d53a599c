/* request.h: the input of a page or form handler, and the output that site.c then sends. */
#pragma once

#include "http.h"
#include "store.h"

typedef struct {
    Store *store;
    const char *name; /* the slug, tag or author in the URL */
    const char *from; /* the TimeUUID where the page starts, or NULL */
    const char *host;
    json_t *form; /* the posted fields, as typed; NULL unless this is a POST */

    json_t *view; /* what the template shows */
    guint status;
    char *redirect;
} Request;

/* Sets the status, and the sentence that tells the visitor why. Returns FALSE. */
gboolean request_refuse(Request *request, guint status, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
