/* forms.h: one function for each form. It saves what was posted and sets the redirect, or refuses
 * the request and returns FALSE. */
#pragma once

#include "request.h"

gboolean submit_comment(Request *request);
gboolean submit_author(Request *request);
gboolean submit_write(Request *request);
gboolean submit_edit(Request *request);
gboolean submit_delete(Request *request);
