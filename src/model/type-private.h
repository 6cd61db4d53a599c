/* type-private.h: what the parser of type names needs beyond type.h. */
#pragma once

#include "model/type.h"

#define CLN_MARSHAL_PACKAGE "org.apache.cassandra.db.marshal."

/* Returns NULL where no built-in has @name, which is spelled as for cln_comparator_builtin. */
const ClnType *cln_type_builtin(const char *name);

const ClnType *cln_type_plugin(const ClnComparator *comparator, const char *class_name,
                               GError **error);
