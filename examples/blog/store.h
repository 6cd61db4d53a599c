/* store.h: the generated Thrift client, with rows as JsonObjects, and a note of every call.
 *
 * A column is a string member, and a super column is an object member. TimeUUIDs are text.
 *
 * Errors: after a call fails, reads find nothing and nothing is written until store_reset(). So a
 * caller makes all its calls and then asks store_error() once, as with ferror().
 * Threads: one at a time. Ownership: arguments are copied, and results are the caller's. */
#pragma once

#include <credentials.h>
#include <json-glib/json-glib.h>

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

/* Forgets the error, the calls and whatever was not committed. */
void store_reset(Store *store);
const GError *store_error(Store *store);
/* Borrowed: the calls since the reset, for templates/call.html. */
JsonArray *store_calls(Store *store);
/* Says what the next call teaches. @lesson is static. */
void store_explain(Store *store, const char *lesson);

/* get_slice by names. NULL where the row has none of them. */
JsonObject *store_get(Store *store, const Family *family, const char *key);
/* multiget_slice by names: key -> row, without the rows that have none of them. */
JsonObject *store_get_many(Store *store, const Family *family, GPtrArray *keys);
/* get_slice by range: up to @count names from @start on, or from the very end if that is NULL. */
JsonObject *store_slice(Store *store, const Family *family, const char *key, const char *start,
                        Direction direction, int count);
/* get_count */
int store_count(Store *store, const Family *family, const char *key);
/* get_range_slices: those of the first @count rows that are not deleted. */
GStrv store_keys(Store *store, const Family *family, int count);

/* These gather changes, and store_commit() sends them as one batch_mutate. */
void store_put(Store *store, const Family *family, const char *key, const char *name,
               const char *value);
void store_put_all(Store *store, const Family *family, const char *key, JsonObject *columns);
void store_put_super(Store *store, const Family *family, const char *key, const char *name,
                     JsonObject *columns);
void store_delete(Store *store, const Family *family, const char *key, const char *name);
void store_delete_row(Store *store, const Family *family, const char *key);
void store_commit(Store *store);
