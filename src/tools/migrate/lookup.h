/* lookup.h: what a server has in the place of given columns, whatever its order of rows. */
#pragma once

#include "tools/migrate/link.h"
#include "tools/migrate/sheaf.h"

/* Returns a sheaf of @family with one datum for each of the @count in @sheaf from @first on, whose
 * name is absent where the server has none. One that is wanted again later is given back as it is.
 * One that is left out is not looked for. One that the server refuses to look for is a fault in
 * @sheaf. The caller frees the result. */
ClnSheaf *cln_lookup(ClnRemoteLink *link, const ClnShape *family, ClnSheaf *sheaf, guint first,
                     guint count, GError **error);
