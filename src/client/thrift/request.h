/* request.h: encodes a call for either Thrift API from the same description. No sockets.
 *
 * The caller sets fields such as @key and @predicate, and the API's table (protocol/thrift/api.h)
 * decides which of them are sent, and under which ids. For example, get_count has a predicate only
 * in 19.x, and takes the keyspace only in the classic API.
 *
 * Ownership: a request borrows everything that it points to. Threads: any. */
#pragma once

#include "model/query.h"
#include "protocol/thrift/api.h"

/* A SlicePredicate: a list of names, or else a range. All zeros is a range of no columns. */
typedef struct {
    gboolean has_names;
    const ClnBytes *names;
    guint n_names;

    ClnBytes start, finish; /* both included; an empty or absent one is open */
    gboolean is_reversed;
    gint32 count;
} ClnSlicePredicate;

typedef struct {
    ClnBytes column;
    ClnOperator op;
    ClnBytes value;
} ClnIndexExpression;

/* Fields that the method does not take are ignored. Absent bytes are sent as empty, except that an
 * absent super column is left out. */
typedef struct {
    ClnMethodId method;
    /* The keyspace that the call works in, or NULL. If the method has no argument for it, the
     * connection must have chosen it with set_keyspace. */
    const char *keyspace;
    const char *family;
    ClnBytes key, super_column;
    ClnSlicePredicate predicate;
    ClnConsistencyLevel level;

    /* A range of rows, by keys or by tokens as the method requires. */
    ClnBytes start, end;
    gint32 row_count; /* for describe_splits: the rows in each split */
    const ClnIndexExpression *filters;
    guint n_filters;

    /* The keys of a multiget, or the values for a prepared statement. */
    const ClnBytes *items;
    guint n_items;

    /* An argument that is already encoded: a mutation map, a KsDef or a CfDef. */
    ClnBytes encoded;

    const ClnColumn *counter; /* for add */
    const char *text;         /* a CQL statement, or the name of a property */
    gint32 statement_id;
    const char *user, *password;

    /* client.h refuses a reply over 16 MB, so that its caller can ask for less. Set this if that is
     * not possible. The limit is then the 2 GB that a frame can hold. */
    gboolean allows_large_reply;
} ClnThriftRequest;

/* Appends @request as a whole message. @api must have the method, and the method may take only
 * arguments that ClnThriftRequest has fields for. */
void cln_thrift_request_write(const ClnThriftRequest *request, const ClnThriftApi *api,
                              gboolean is_framed, ClnBuffer *out);

/* Builds the mutation map of a batch_mutate. All zeros is an empty one.
 *
 *     cln_mutation_map_begin_row(&map, key, "Users");
 *     cln_mutation_map_add_column(&map, &column);
 *     request.encoded = cln_mutation_map_finish(&map); */
typedef struct {
    gboolean has_counters; /* set by the caller: each column's value is an amount to add */

    /* Private. */
    ClnBuffer bytes;
    gboolean is_in_super;
    struct ClnItemCount {
        gsize at; /* its offset in @bytes */
        guint value;
    } rows, mutations, subcolumns;
} ClnMutationMap;

void cln_mutation_map_clear(ClnMutationMap *map);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnMutationMap, cln_mutation_map_clear)

/* Starts the changes to one row in one family. Each @key may be used once, because the server reads
 * the rows into a map. */
void cln_mutation_map_begin_row(ClnMutationMap *map, ClnBytes key, const char *family);

/* Makes the columns that follow go into the super column @name, until another super column or row
 * begins. */
void cln_mutation_map_begin_super(ClnMutationMap *map, ClnBytes name);

/* The name and the value must not be absent. A counter must have no TTL. */
void cln_mutation_map_add_column(ClnMutationMap *map, const ClnColumn *column);

/* Deletes what @predicate selects in the row, or in its @super_column unless that is absent. A NULL
 * @predicate selects everything. A deletion of counters is sent without @timestamp. */
void cln_mutation_map_add_deletion(ClnMutationMap *map, ClnBytes super_column,
                                   const ClnSlicePredicate *predicate, gint64 timestamp);

/* Returns the map, which must have a row. The next cln_mutation_map_begin_row starts a new map in
 * the same memory. */
ClnBytes cln_mutation_map_finish(ClnMutationMap *map);
