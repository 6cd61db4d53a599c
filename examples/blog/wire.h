/* wire.h: converts between the rows of store.h and the structs that Thrift generated.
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
json_t *wire_row(const Family *family, GPtrArray *entries, gint64 *newest);

/* Returns a list of Mutation. A JSON null in @changes deletes that column. If @changes is NULL, the
 * whole row is deleted. */
GPtrArray *wire_mutations(const Family *family, json_t *changes, gint64 timestamp);
