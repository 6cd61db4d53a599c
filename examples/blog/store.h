/* store.h: wraps the generated Thrift client, and logs each call for the panel.
 *
 * A row is a record; see record.h. A column is a string member, and a super column is an object
 * member. A TimeUUID is in its text form.
 *
 * Errors: after a call fails, reads find nothing and nothing is written until store_reset(). So a
 * caller makes all its calls and then asks store_error() once, as with ferror().
 * Threads: one at a time. Ownership: arguments are copied, and the caller frees results. */
#pragma once

#include <credentials.h>
#include <jansson.h>

#define KEYSPACE "BloggyAppy"

typedef struct {
    const char *name;
    gboolean by_time;     /* CompareWith="TimeUUIDType" */
    const char *shown[8]; /* the fields that anyone may see; store_get() reads only these */
} Family;

typedef enum {
    FORWARD,
    REVERSED,
} Direction;

#define STORE_ERROR (store_error_quark())
GQuark store_error_quark(void);
enum {
    STORE_ERROR_DOWN,
    STORE_ERROR_REFUSED,
};

typedef struct Store Store;

/* Connects when first used, and again whenever the connection has been lost. Borrows
 * @credentials. */
Store *store_new(const char *host, guint16 port, const ClnCredentials *credentials);
void store_free(Store *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Store, store_free)

/* Starts a new request: clears the error, the log of calls and any uncommitted changes. */
void store_reset(Store *store);
const GError *store_error(Store *store);
/* Returns the log of calls since the reset, borrowed, as an array for templates/call.html. */
json_t *store_calls(Store *store);
/* Sets the explanation that the panel shows beside the next call. @lesson must be static. */
void store_explain(Store *store, const char *lesson);

/* get_slice of the columns in family->shown. Returns NULL if the row has none of them. */
json_t *store_get(Store *store, const Family *family, const char *key);
/* multiget_slice of the same columns. Returns key -> row, for the rows that have any. */
json_t *store_get_many(Store *store, const Family *family, GPtrArray *keys);
/* get_slice of up to @count columns from @start. If that is NULL, from the first in @direction. */
json_t *store_slice(Store *store, const Family *family, const char *key, const char *start,
                    Direction direction, int count);
/* get_count */
int store_count(Store *store, const Family *family, const char *key);
/* get_range_slices of the first @count rows. Returns the keys of those that are not deleted. */
GStrv store_keys(Store *store, const Family *family, int count);

/* These collect changes, and store_commit() sends them as one batch_mutate. */
void store_put(Store *store, const Family *family, const char *key, const char *name,
               const char *value);
void store_put_all(Store *store, const Family *family, const char *key, json_t *columns);
void store_put_super(Store *store, const Family *family, const char *key, const char *name,
                     json_t *columns);
void store_delete(Store *store, const Family *family, const char *key, const char *name);
void store_delete_row(Store *store, const Family *family, const char *key);
void store_commit(Store *store);
