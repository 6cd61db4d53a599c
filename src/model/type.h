/* type.h: Cassandra's marshal types, such as LongType or CompositeType(UTF8Type,LongType). A type
 * says which values are valid, and how they sort. Used as a family's comparator, it orders the
 * columns of each row.
 *
 * A type does not compare values directly. It converts a value to a sort key: bytes that memcmp
 * puts in the type's order. type-key.c defines their format.
 * Ownership: types are interned and immutable, and are never freed.
 * Threads: any. */
#pragma once

#include <colonnade/comparator.h>

#include "base/buffer.h"

enum {
    CLN_MAX_TYPE_NAME_LEN = 65535, /* in bytes, both as written and as a full class name */
    CLN_MAX_TYPE_DEPTH = 16,       /* how deeply types may nest */
};

typedef enum {
    CLN_TYPE_SIMPLE,    /* a built-in or a plug-in */
    CLN_TYPE_REVERSED,  /* the values of @base, in descending order */
    CLN_TYPE_COMPOSITE, /* up to @count components, of the types @parts; see composite.h */
    CLN_TYPE_DYNAMIC,   /* each component names its type; @aliases[i] stands for @parts[i] */
    CLN_TYPE_LIST,      /* this and the next four hold elements of @parts; see elements.h */
    CLN_TYPE_SET,
    CLN_TYPE_MAP,
    CLN_TYPE_TUPLE,
    CLN_TYPE_USER, /* a named tuple, whose fields are named by @labels */
    /* Cassandra's ColumnToCollectionType: the last component of a table's cell names, which picks
     * an element of a collection or a field of a user type. The column named @labels[i] has the
     * type @parts[i]. See table.h. */
    CLN_TYPE_CELL_PATH,
} ClnTypeKind;

typedef struct ClnType ClnType;
struct ClnType {
    /* Such as "LongType". It is stored with the data, and equal names mean equal orders. A user
     * type's name may contain control characters. */
    const char *name;
    const char *class_name;          /* with its Java package, as clients are told it */
    const ClnComparator *comparator; /* of a simple type */
    gboolean is_counter;
    gboolean is_missing;  /* see cln_type_missing */
    gboolean is_verbatim; /* its values are their own sort keys */
    gboolean is_exact;    /* cln_type_restore returns every value byte for byte */
    gboolean is_table;    /* a CQL table's comparator: it ends in CLN_TYPE_CELL_PATH */

    ClnTypeKind kind;
    const ClnType *base;
    /* The @count subtypes. For example, a map has its key type and its value type. */
    const ClnType *const *parts;
    const char *aliases; /* of a dynamic composite, sorted by the names of their types */
    const char *const *labels;
    const char *keyspace, *user_name; /* of a user type */
    /* The type of the cell path, where a value is stored as one cell for each element: a set's
     * element type, a map's key type, TimeUUIDType for a list, or ShortType for a user type. */
    const ClnType *element;
    guint count;
    guint depth;    /* 0 for a simple type */
    gsize key_size; /* of a simple type's sort keys, or 0 where that varies */
};

/* Parses a type's name. @text may come from a client, and may be:
 *   - a built-in, in any letter case, with or without the suffix "Type" and the Java package;
 *   - a plug-in in one of @plugin_dirs, by its own name or a Java class name that ends in it;
 *   - ReversedType(T) or T(reversed=true);
 *   - CompositeType(A,B), DynamicCompositeType(a=>A,b=>B), or a collection, tuple or user type.
 * @plugin_dirs ends with NULL, and may be NULL. */
const ClnType *cln_type_find(const char *text, const char *const *plugin_dirs, GError **error);

/* Like cln_type_find, but returns NULL for anything other than a built-in or its reverse, and for a
 * counter. There are few such types, so a client cannot use up memory by naming them. */
const ClnType *cln_type_find_builtin(ClnBytes text);

/* Loads the plug-in at @path, which runs its code. The path must never come from a client. */
const ClnType *cln_type_load(const char *path, GError **error);

/* Returns the built-in type @name, matched as by cln_comparator_builtin, or NULL. */
const ClnType *cln_type_builtin(const char *name);

const ClnType *cln_type_bytes(void);

/* Returns a placeholder for a stored type whose plug-in was not found. It has the right names, but
 * not the right order. */
const ClnType *cln_type_missing(const char *name, const char *class_name);

/* Each builds a type from subtypes. It fails if the result passes the limits above, if a subtype is
 * a counter, or if the memory that is reserved for types is used up. */
const ClnType *cln_type_reversed(const ClnType *base, GError **error);
const ClnType *cln_type_composite(const ClnType *const *parts, guint count, GError **error);
const ClnType *cln_type_dynamic(const char *aliases, const ClnType *const *parts, GError **error);

/* Like those, for any kind but a simple or a dynamic type. It uses the kind, base, parts, count,
 * labels, keyspace and user_name of @like. */
const ClnType *cln_type_make(const ClnType *like, GError **error);

static inline gboolean cln_type_is_collection(const ClnType *type)
{
    return type->kind >= CLN_TYPE_LIST && type->kind <= CLN_TYPE_MAP;
}

static inline gboolean cln_type_has_elements(const ClnType *type)
{
    return type->kind >= CLN_TYPE_LIST && type->kind <= CLN_TYPE_USER;
}

/* Returns the index of @label among the labels of @type, or -1. */
gint cln_type_find_label(const ClnType *type, ClnBytes label);

/* Whether data that was stored under @before keeps its sort keys under @after. That is so if the
 * types are equal, apart from fields added to user types and columns added to or dropped from a
 * table. */
gboolean cln_type_extends(const ClnType *after, const ClnType *before);

/* Whether @type is @inner, or contains it at any depth. */
gboolean cln_type_contains(const ClnType *type, const ClnType *inner);

/* Returns @type with every occurrence of @before replaced by @after. It does not look inside
 * dynamic composites. */
const ClnType *cln_type_replace(const ClnType *type, const ClnType *before, const ClnType *after,
                                GError **error);

/* Strips any ReversedType, which changes the order of values but not their format. */
static inline const ClnType *cln_type_unreversed(const ClnType *type)
{
    while (type->kind == CLN_TYPE_REVERSED)
        type = type->base;
    return type;
}

/* Whether values of @type can be plain text: bytes, a text type, a plug-in, or their reverse. */
gboolean cln_type_may_be_text(const ClnType *type);

/* Compares the types' names. Either type may be NULL. */
gboolean cln_type_equal(const ClnType *a, const ClnType *b);

/* Validates a value. Returns NULL if it is valid, or else a static string that says why not. The
 * empty value is valid for every type. */
const char *cln_type_check(const ClnType *type, ClnBytes bytes);

/* Appends the sort key of a valid value. The key of the empty value is empty, except in a reversed
 * type, where it has to sort last. */
void cln_type_append_key(const ClnType *type, ClnBytes value, ClnBuffer *out);

/* Appends the prefix-free form of the sort key. No such key is a prefix of another, so more bytes
 * may follow it without changing the order. */
void cln_type_append_prefix_free(const ClnType *type, ClnBytes value, ClnBuffer *out);
/* Returns the size of the prefix-free key that @key starts with. */
gsize cln_type_prefix_free_size(const ClnType *type, ClnBytes key);

/* The slow path of cln_type_restore. */
gboolean cln_type_restore_any(const ClnType *type, ClnBytes key, ClnBuffer *out);

/* The inverse of cln_type_append_key: appends a value whose sort key is @key. Returns FALSE if
 * @type has no inverse, which is optional for a plug-in. */
static inline gboolean cln_type_restore(const ClnType *type, ClnBytes key, ClnBuffer *out)
{
    if (!type->key_size || key.len != type->key_size)
        return cln_type_restore_any(type, key, out);
    type->comparator->restore(key.data, key.len, cln_buffer_extend(out, key.len), key.len);
    return TRUE;
}

/* Like cln_type_restore, for the prefix-free key that @key starts with. Returns the size of that
 * key, or 0 on failure. */
gsize cln_type_restore_prefix_free(const ClnType *type, ClnBytes key, ClnBuffer *out);

/* Compares two valid values. */
int cln_type_compare(const ClnType *type, ClnBytes a, ClnBytes b);
