/* request.h: what a page or a form is given, and what it leaves for site.c to send. */
#pragma once

#include "http.h"
#include "store.h"

typedef struct {
    Store *store;
    const char *name; /* the slug, tag or author in the address */
    const char *from; /* the TimeUUID where the page starts, or NULL */
    const char *host;
    JsonObject *form; /* the posted fields, as typed; NULL unless this is a post */

    JsonObject *view; /* what the template shows */
    guint status;
    char *redirect;
} Request;

/* Sets the status, and the sentence that tells the visitor why. Returns FALSE. */
gboolean request_refuse(Request *request, guint status, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
