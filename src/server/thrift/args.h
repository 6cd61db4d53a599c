/* args.h: turns the structs in a call's arguments into the data model's types.
 * Ownership: the bytes that come out point into the message. Threads: as for the call. */
#pragma once

#include "server/thrift/call.h"

/* These read a ColumnParent and a ColumnPath, and look up the family. The caller still has to check
 * the super column's name. *@column is absent if the path names none. */
gboolean cln_read_parent(ClnCall *call, ClnValue value, ClnParent *parent, GError **error);
gboolean cln_read_path(ClnCall *call, ClnValue value, ClnParent *parent, ClnBytes *column,
                       GError **error);

/* Reads a SlicePredicate into @slice, which must select nothing yet. A missing one selects every
 * column. @is_range may be NULL. */
gboolean cln_read_predicate(const ClnCall *call, ClnValue value, ClnSlice *slice,
                            gboolean *is_range, GError **error);

/* Reads a Column, which must have a value, and moves *@value past it. */
gboolean cln_read_column(const ClnCall *call, ClnValue *value, const ClnFamily *family,
                         gboolean needs_timestamp, ClnColumn *column, GError **error);
