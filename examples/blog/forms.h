/* forms.h: each acts on one posted form and sets the redirect, or refuses and returns FALSE. */
#pragma once

#include "request.h"

gboolean submit_comment(Request *request);
gboolean submit_author(Request *request);
gboolean submit_write(Request *request);
gboolean submit_edit(Request *request);
gboolean submit_delete(Request *request);
