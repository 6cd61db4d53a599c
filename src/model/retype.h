/* retype.h: checks a family's stored rows when its key type or a value type changes. A row that is
 * invalid under the new types could no longer be written, shown in CQL or copied to another server.
 * Threads: any. */
#pragma once

#include "model/family.h"

/* Whether @after may refuse a key, or a value, that @before accepted. If so, check every row. A
 * column that gets metadata for the first time does not count. */
gboolean cln_retype_affects_keys(const ClnFamily *before, const ClnFamily *after);
gboolean cln_retype_affects_values(const ClnFamily *before, const ClnFamily *after);

/* Each fails if the stored row @key prevents the change. A key or a value that was already invalid
 * under @before does not prevent it. */
gboolean cln_retype_check_key(const ClnFamily *before, const ClnFamily *after, ClnBytes key,
                              GError **error);
gboolean cln_retype_check_value(const ClnFamily *before, const ClnFamily *after, ClnBytes key,
                                ClnBytes name, ClnBytes value, GError **error);
