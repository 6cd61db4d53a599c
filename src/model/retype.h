/* retype.h: whether the rows of a family suit new types for its keys and values. One that did not
 * could no longer be written, shown in CQL or copied to another server. */
#pragma once

#include "model/family.h"

/* Whether @after may refuse a key, or a value, that @before took. */
gboolean cln_retype_affects_keys(const ClnFamily *before, const ClnFamily *after);
gboolean cln_retype_affects_values(const ClnFamily *before, const ClnFamily *after);

/* Each refuses the change for the sake of the stored row @key. What the family has refused already
 * is no obstacle. */
gboolean cln_retype_check_key(const ClnFamily *before, const ClnFamily *after, ClnBytes key,
                              GError **error);
gboolean cln_retype_check_value(const ClnFamily *before, const ClnFamily *after, ClnBytes key,
                                ClnBytes name, ClnBytes value, GError **error);
