/* demo.h: the authors, posts and comments in demo/. */
#pragma once

#include "store.h"

/* Writes them if the blog has no author and no post. The blog never deletes an author, so that
 * is true only the first time. Returns whether it did; on failure, see store_error(). */
gboolean demo_load(Store *store);
