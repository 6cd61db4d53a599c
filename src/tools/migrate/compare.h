/* compare.h: how a column on a target differs from the source's. */
#pragma once

#include "tools/migrate/sheaf.h"

/* Returns the difference between two columns of one name, which the caller frees, or NULL. */
char *cln_compare_columns(const ClnShape *family, const ClnDatum *source, const ClnDatum *target);

/* Whether the other side may lack @datum only because it has expired there by @now. */
gboolean cln_compare_may_have_expired(const ClnDatum *datum, gint64 now);
