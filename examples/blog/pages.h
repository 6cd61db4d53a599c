/* pages.h: one function for each page. It fills in the request's view, or refuses the request and
 * returns FALSE. */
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

/* Returns the post that the URL names, for the caller to free. If there is none, refuses the
 * request and returns NULL. */
json_t *find_post(Request *request);
