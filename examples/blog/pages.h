/* pages.h: each fills in the view of one page, or refuses the request and returns FALSE. */
#pragma once

#include "request.h"

enum {
    COMMENTS_PER_PAGE = 20
};

gboolean show_home(Request *request);
gboolean show_tag(Request *request);
gboolean show_feed(Request *request);
gboolean show_post(Request *request);
gboolean show_author(Request *request);

gboolean show_new_author(Request *request);
gboolean show_write(Request *request);
gboolean show_edit(Request *request);
gboolean show_delete(Request *request);

/* Returns the post that the address names, for the caller to free; or NULL, having refused. */
JsonObject *find_post(Request *request);
