#include "store/embedded/schema/undrop.h"

#include "base/error.h"
#include "base/json.h"
#include "model/change.h"
#include "model/undrop.h"
#include "store/embedded/schema/alter.h"
#include "store/embedded/statistics/estimate.h"

#define NEW_NAME_SUFFIX "_undropped"

/* Listing */

static json_t *describe_drop(ClnTxn *txn, const ClnDrop *drop)
{
    static const char *const causes[] = {[CLN_DROP_FAMILY] = "dropped",
                                         [CLN_DROP_KEYSPACE] = "dropped",
                                         [CLN_DROP_TRUNCATE] = "truncated",
                                         [CLN_DROP_REPLACE] = "replaced"};
    json_t *items = json_array();
    g_autoptr(GPtrArray) families = cln_keyspace_families(drop->keyspace);
    for (guint i = 0; i < families->len; i++) {
        const ClnFamily *family = families->pdata[i];
        ClnFamilySize size = cln_estimate_family(txn, family, NULL, NULL).size;
        json_array_append_new(items, json_pack("{s:s, s:I, s:I}", "name", family->name, "rows",
                                               (json_int_t)size.rows, "data_bytes",
                                               (json_int_t)size.data_bytes));
    }
    return json_pack("{s:I, s:I, s:s, s:s, s:b, s:o}", "number", (json_int_t)drop->number, "time",
                     (json_int_t)drop->time, "cause", causes[drop->cause], "keyspace",
                     drop->keyspace->name, "is_keyspace", drop->cause == CLN_DROP_KEYSPACE,
                     "families", items);
}

static json_t *list_drops(ClnEmbedded *store, GError **error)
{
    json_auto_t *drops = json_array();
    g_auto(ClnTxn) txn = cln_embedded_begin(store, CLN_BLOCKING);
    cln_db_reader_take_snapshot(&txn.reader);
    for (g_auto(ClnDrop) drop = {0}; cln_drop_next(&txn, NULL, &drop);)
        json_array_append_new(drops, describe_drop(&txn, &drop));
    return cln_txn_check(&txn, error) ? json_pack("{s:O, s:I}", "drops", drops, "keep_seconds",
                                                  (json_int_t)store->keep_dropped_seconds)
                                      : NULL;
}

/* Finding */

typedef struct {
    ClnEmbedded *store;
    ClnDrop drop;
    const ClnFamily *family; /* NULL for a whole keyspace */
    gboolean replaces;
    ClnUndrop undrop;
    gboolean is_name_taken; /* set by an attempt that fails for that reason */
} Undrop;

static void undrop_clear(Undrop *undrop)
{
    cln_drop_clear(&undrop->drop);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Undrop, undrop_clear)

static gboolean has_number(const ClnDrop *drop, const char *name)
{
    g_autofree char *number = g_strdup_printf("%u", drop->number);
    return g_str_equal(name, number);
}

/* Returns whether @name means @drop or one of its families, and sets *@family as in Undrop. */
static gboolean is_named(const ClnDrop *drop, const char *name, const ClnFamily **family)
{
    const char *keyspace = drop->keyspace->name;
    g_autoptr(GPtrArray) families = cln_keyspace_families(drop->keyspace);
    *family = drop->cause == CLN_DROP_KEYSPACE ? NULL : families->pdata[0];
    if (has_number(drop, name) || (!*family && g_str_equal(name, keyspace)))
        return TRUE;
    *family = g_str_has_prefix(name, keyspace) && name[strlen(keyspace)] == '.'
                  ? cln_schema_find_family(drop->schema, keyspace, name + strlen(keyspace) + 1)
                  : NULL;
    return *family != NULL;
}

/* Finds the drop that has the number @name, or else the newest that it names. */
static gboolean find_drop(Undrop *undrop, const char *name, GError **error)
{
    ClnEmbedded *store = undrop->store;
    g_auto(ClnTxn) txn = cln_embedded_begin(store, CLN_BLOCKING);
    g_auto(ClnDrop) drop = {0};
    for (const ClnFamily *family = NULL;
         cln_drop_next(&txn, (const char *const *)store->plugin_dirs, &drop);) {
        if (!is_named(&drop, name, &family))
            continue;
        cln_drop_clear(&undrop->drop);
        undrop->drop = drop;
        undrop->family = family;
        drop.schema = NULL;
        if (has_number(&drop, name))
            break;
    }
    return cln_txn_check(&txn, error) &&
           (undrop->drop.schema ||
            cln_invalid(error,
                        "nothing is kept under the name %s; give a number, KEYSPACE or "
                        "KEYSPACE.FAMILY from the list that \"colonnade undrop\" prints",
                        CLN_QUOTE_TEXT(name)));
}

/* Bringing back */

static gboolean refuse_as_taken(Undrop *undrop, const ClnFamily *family, GError **error)
{
    undrop->is_name_taken = TRUE;
    return cln_family_refuse(family, error, "that name is in use; choose another, or --replace it");
}

static ClnSchema *with_undropped(const ClnSchema *current, gpointer data, GError **error)
{
    Undrop *undrop = data;
    const ClnPartitioner *partitioner = undrop->drop.schema->partitioner;
    if (partitioner != current->partitioner)
        return cln_invalid_null(error, "it was stored with %s, and the server now has %s",
                                partitioner->name, current->partitioner->name);
    g_autoptr(ClnSchema) draft = cln_schema_copy(current);
    if (cln_undrop(draft, &undrop->undrop, error))
        return g_steal_pointer(&draft);
    /* What is in the way can only be in a keyspace that exists. */
    undrop->is_name_taken =
        cln_schema_find(current, cln_bytes_of(undrop->undrop.keyspace), NULL) != NULL;
    return NULL;
}

/* A family that is as a truncate or an application's start has left it is replaced without being
 * asked. Writers are fenced out by now, so it stays empty. */
static gboolean finish_undrop(const ClnAlterStep *step, gpointer data, GError **error)
{
    Undrop *undrop = data;
    for (guint i = 0; !undrop->replaces && i < step->replaced->len; i++) {
        const ClnFamily *old = step->replaced->pdata[i];
        const ClnFamily *new = cln_schema_find_family(step->after, old->keyspace, old->name);
        if (!cln_family_equal(old, new) || cln_alter_has_rows(step->txn, old))
            return refuse_as_taken(undrop, old, error);
    }
    cln_drop_remove(step->txn, &undrop->drop, undrop->family);
    return TRUE;
}

static gboolean bring_back_as(Undrop *undrop, const char *keyspace, const char *family,
                              GError **error)
{
    undrop->undrop.keyspace = keyspace;
    undrop->undrop.family = family;
    undrop->is_name_taken = FALSE;
    return cln_alter_locked(undrop->store, with_undropped, finish_undrop, undrop, error);
}

/* Returns a name for the family, or else the keyspace, that is not in use. */
static char *choose_name(const Undrop *undrop)
{
    const ClnSchema *schema = undrop->store->base.schema;
    const char *keyspace = undrop->drop.keyspace->name;
    const char *own = undrop->family ? undrop->family->name : keyspace;
    for (guint n = 1;; n++) {
        g_autofree char *name = n == 1 ? g_strconcat(own, NEW_NAME_SUFFIX, NULL)
                                       : g_strdup_printf("%s" NEW_NAME_SUFFIX "%u", own, n);
        if (undrop->family ? !cln_schema_find_family(schema, keyspace, name)
                           : !cln_schema_find(schema, cln_bytes_of(name), NULL))
            return g_steal_pointer(&name);
    }
}

/* Returns the sentence for the answer. */
static char *try_name(Undrop *undrop, const char *keyspace, const char *family, const char *remark,
                      GError **error)
{
    if (!bring_back_as(undrop, keyspace, family, error))
        return NULL;
    g_autofree char *what = cln_drop_describe(&undrop->drop, undrop->family);
    return family ? g_strdup_printf("brought back %s as \"%s\".\"%s\"%s", what, keyspace, family,
                                    remark)
                  : g_strdup_printf("brought back %s as \"%s\"%s", what, keyspace, remark);
}

static char *use_given_name(Undrop *undrop, const char *name, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(name, ".", undrop->family ? 2 : 1);
    gboolean has_keyspace = !undrop->family || g_strv_length(parts) == 2;
    const char *keyspace = has_keyspace && *parts ? parts[0] : undrop->drop.keyspace->name;
    const char *family = !undrop->family ? NULL : has_keyspace ? parts[1] : name;
    if ((has_keyspace && !cln_change_check_name("a keyspace", *parts ? keyspace : "", error)) ||
        (family && !cln_change_check_name("a column family", family, error)))
        return NULL;
    return try_name(undrop, keyspace, family, "", error);
}

static char *use_own_name(Undrop *undrop, GError **error)
{
    const char *keyspace = undrop->drop.keyspace->name;
    GError *failure = NULL;
    char *done =
        try_name(undrop, keyspace, undrop->family ? undrop->family->name : NULL, "", &failure);
    if (done || !undrop->is_name_taken || undrop->replaces) {
        if (failure)
            g_propagate_error(error, failure);
        return done;
    }
    g_error_free(failure);
    g_autofree char *name = choose_name(undrop);
    return try_name(undrop, undrop->family ? keyspace : name, undrop->family ? name : NULL,
                    ", because its own name is in use", error);
}

static char *bring_back(Undrop *undrop, const char *as, GError **error)
{
    g_autoptr(ClnSchema) wanted = cln_schema_copy(undrop->drop.schema);
    g_autoptr(GPtrArray) families = cln_keyspace_families(undrop->drop.keyspace);
    for (guint i = 0; undrop->family && i < families->len; i++) {
        if (families->pdata[i] != undrop->family)
            cln_schema_remove_family(wanted, families->pdata[i]);
    }
    undrop->undrop = (ClnUndrop){
        cln_schema_find(wanted, cln_bytes_of(undrop->drop.keyspace->name), NULL), !undrop->family};
    return as ? use_given_name(undrop, as, error) : use_own_name(undrop, error);
}

static char *discard(const Undrop *undrop, GError **error)
{
    g_auto(ClnTxn) txn = cln_embedded_begin(undrop->store, CLN_BLOCKING);
    cln_drop_discard(&txn, &undrop->drop, undrop->family);
    if (!cln_txn_commit(&txn, error) || !cln_db_sync(undrop->store->db, error))
        return NULL;
    g_autofree char *what = cln_drop_describe(&undrop->drop, undrop->family);
    return g_strconcat("discarded ", what, NULL);
}

json_t *cln_embedded_undrop(ClnEmbedded *store, const json_t *request, GError **error)
{
    const char *name = cln_json_get_string(request, "name");
    if (!name)
        return list_drops(store, error);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->altering);
    g_auto(Undrop) undrop = {store, .replaces = json_is_true(json_object_get(request, "replace"))};
    if (!find_drop(&undrop, name, error))
        return NULL;
    g_autofree char *done = json_is_true(json_object_get(request, "discard"))
                                ? discard(&undrop, error)
                                : bring_back(&undrop, cln_json_get_string(request, "as"), error);
    return done ? json_pack("{s:s}", "done", done) : NULL;
}
