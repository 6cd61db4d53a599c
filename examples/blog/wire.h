/* wire.h: between store.h's JsonObjects and the structs that Thrift generated.
 * The caller owns every result. */
#pragma once

#include <classic_cassandra.h>

#include "store.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClassicColumnParent, g_object_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClassicKeyRange, g_object_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClassicSlicePredicate, g_object_unref)

ClassicColumnParent *wire_parent(const Family *family);
ClassicSlicePredicate *wire_names(const Family *family, const char *const *names);
ClassicSlicePredicate *wire_range(const Family *family, const char *start, Direction direction,
                                  int count);

/* Reads a list of ColumnOrSuperColumn. Raises *@newest to the highest timestamp in it. */
JsonObject *wire_row(const Family *family, GPtrArray *entries, gint64 *newest);

/* Returns a list of Mutation. In @changes a null deletes that column; no @changes, the row. */
GPtrArray *wire_mutations(const Family *family, JsonObject *changes, gint64 timestamp);
