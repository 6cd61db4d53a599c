/* type-private.h: what type-parser.c needs from type.c, beyond type.h. */
#pragma once

#include "model/type.h"

#define CLN_MARSHAL_PACKAGE "org.apache.cassandra.db.marshal."

/* The class name of each kind that has subtypes, such as "CompositeType". */
extern const char *const cln_type_kind_names[CLN_TYPE_CELL_PATH + 1];

/* Returns the type of a loaded plug-in. Clients are told @class_name. */
const ClnType *cln_type_plugin(const ClnComparator *comparator, const char *class_name,
                               GError **error);
