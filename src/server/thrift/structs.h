/* structs.h: the Thrift structs that say what to read or to change, turned into the model's.
 * What comes out borrows from the message. */
#pragma once

#include "server/thrift/call.h"

/* A ColumnParent, or the same fields of a ColumnPath, whose column goes to @column. Unchecked. */
gboolean cln_read_parent(ClnCall *call, ClnValue value, ClnParent *parent, GError **error);
gboolean cln_read_path(ClnCall *call, ClnValue value, ClnParent *parent, ClnBytes *column,
                       GError **error);

/* A SlicePredicate, into a slice that selects nothing yet. */
gboolean cln_read_predicate(ClnValue value, ClnSlice *slice, gboolean *is_range, GError **error);

/* A Column that has a value. One that is not @stamped needs no timestamp. Moves *@value past it. */
gboolean cln_read_column(const ClnCall *call, ClnValue *value, const ClnFamily *family,
                         gboolean stamped, ClnColumn *column, GError **error);
