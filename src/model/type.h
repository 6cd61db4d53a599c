/* type.h: what names a family accepts, and in which order.
 * Threads: any. Ownership: types are immutable and last as long as the process. */
#pragma once

#include <colonnade/comparator.h>

#include "base/buffer.h"

typedef struct {
    const char *name;       /* "LongType": stored with the data; equal names mean equal orders */
    const char *class_name; /* as describe calls give it, with its Java package */
    const ClnComparator *comparator;
    gboolean is_counter;
    gboolean is_missing; /* see cln_type_missing */
} ClnType;

/* Reads a type as users write it: a built-in with or without "Type" and the Java package, in any
 * letter case, or a plug-in in one of @plugin_dirs (ends with NULL; may be NULL), by its own name
 * or by a Java class name that ends in it. */
const ClnType *cln_type_find(const char *text, const char *const *plugin_dirs, GError **error);

/* The type of the plug-in at @path. For paths that the operator wrote, never a client. */
const ClnType *cln_type_load(const char *path, GError **error);

const ClnType *cln_type_bytes(void);

/* Stands for a stored type whose plug-in was not found. It only has the right names. */
const ClnType *cln_type_missing(const char *name, const char *class_name);

/* Either may be NULL. */
gboolean cln_type_equal(const ClnType *a, const ClnType *b);

/* Returns NULL where @bytes is a value of @type, or a static string that says why not. Empty is
 * a value of every type. */
const char *cln_type_check(const ClnType *type, ClnBytes bytes);

/* Appends the sort key of a checked value. */
void cln_type_append_key(const ClnType *type, ClnBytes value, ClnBuffer *out);

/* Appends a value that has the sort key @key. Returns FALSE where @type cannot tell one. */
gboolean cln_type_restore(const ClnType *type, ClnBytes key, ClnBuffer *out);

/* Orders two checked values. */
int cln_type_compare(const ClnType *type, ClnBytes a, ClnBytes b);
