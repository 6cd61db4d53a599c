/* site.h: turns an HTTP request into its reply: routing, the checks on a POST, and error pages. */
#pragma once

#include "guard.h"
#include "store.h"

typedef struct Site Site;

/* Borrows both. */
Site *site_new(Store *store, const Guard *guard);
void site_free(Site *site);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Site, site_free)

/* An HttpHandler, whose data is the Site. */
void site_handle(Http *http, void *data);
