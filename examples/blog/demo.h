/* demo.h: the authors, posts and comments in demo/. */
#pragma once

#include "store.h"

/* Writes them to the store if it has no author and no post. The blog never deletes an author, so
 * this happens only once. Returns whether they were written; after a failure, see store_error(). */
gboolean demo_load(Store *store);
