/* result.h: a sink that keeps all that it is handed. The store fills one and the model another. */
#pragma once

#include "store/embedded/embedded.h"

typedef enum {
    ENTRY_ROW,
    ENTRY_SUPER,
    ENTRY_COLUMN,
    ENTRY_COUNT,
} EntryKind;

typedef struct {
    EntryKind kind;
    ClnColumn column; /* a row and a super column have only the name */
    gint64 number;    /* of a super column's columns, or the count */
} Entry;

typedef struct {
    ClnSink sink;
    GArray *entries; /* of Entry */
    GStringChunk *arena;
    guint room;        /* the sink ends the read once it has this many entries */
    guint room_in_row; /* it skips the rest of a row once it has this many entries of it */
    guint in_row;
} Result;

/* With @counting, asks for the number of each row's entries. */
void result_init(Result *result, gboolean counting);
/* Forgets the entries. */
void result_restart(Result *result);
void result_clear(Result *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Result, result_clear)

static inline const Entry *result_at(const Result *result, guint i)
{
    return &g_array_index(result->entries, Entry, i);
}

/* Borrows the bytes of @entry, and leaves it out if there is no room. */
void result_add(Result *result, Entry entry);
gboolean result_has_row(const Result *result, ClnBytes key);

/* Tries at @mode, then as a blocking call if need be. */
gboolean result_try_read(Result *result, ClnStore *store, const ClnSchema *schema,
                         const ClnSlice *slice, const ClnBytes *keys, gsize n_keys,
                         ClnWaitMode mode, GError **error);
/* The same, but fails the test on an error. */
void result_read(Result *result, ClnStore *store, const ClnSchema *schema, const ClnSlice *slice,
                 const ClnBytes *keys, gsize n_keys, ClnWaitMode mode);

/* Fails the test at the first difference. The timestamps of counters are the store's business. */
void result_check(const Result *actual, const Result *expected, const ClnFamily *family,
                  const char *what);
