#include "store/embedded/txn.h"

#include "base/error.h"
#include "base/ordered.h"
#include "store/embedded/db-private.h"

/* The work that a quick step may do, in bytes handled: about a millisecond. */
enum {
    QUICK_ALLOWANCE = 512 * 1024,
    COST_OF_LOOKUP = 4096,
    COST_OF_CHANGE = 512,
};

typedef struct ClnIterator {
    rocksdb_iterator_t *rocks;
    rocksdb_readoptions_t *options;
    ClnBuffer prefix; /* with the space */
    ClnBuffer past;   /* the least key after those with the prefix */
    ClnBuffer key;    /* where it stands, with the space; empty if nowhere */
} Iterator;

/* The tree's keys are Changes, compared by their first member. */
typedef struct {
    ClnBytes key;
    ClnBytes value; /* absent for a delete */
} Change;

typedef struct {
    Change *change;
    gboolean is_new;
    ClnBytes value;
} Undo;

typedef struct {
    ClnSpace space;
    guint32 id;
} Drop;

/* A key as RocksDB takes it. */
#define STORED(key) (const char *)(key).data + 1, (key).len - 1

void cln_txn_begin(ClnTxn *txn, ClnDb *db, gint64 now, ClnPace pace)
{
    *txn = (ClnTxn){
        .db = db,
        .now = now,
        .arena = g_string_chunk_new(1024),
        .pace = pace,
        .allowance = QUICK_ALLOWANCE,
        .read = rocksdb_readoptions_create(),
    };
}

void cln_txn_freeze(ClnTxn *txn)
{
    txn->snapshot = rocksdb_create_snapshot(txn->db->rocks);
    rocksdb_readoptions_set_snapshot(txn->read, txn->snapshot);
}

static void iterator_free(Iterator *iterator)
{
    g_clear_pointer(&iterator->rocks, rocksdb_iter_destroy);
    rocksdb_readoptions_destroy(iterator->options);
    cln_buffer_clear(&iterator->prefix);
    cln_buffer_clear(&iterator->past);
    cln_buffer_clear(&iterator->key);
    g_free(iterator);
}

void cln_txn_end(ClnTxn *txn)
{
    if (!txn->db)
        return;
    for (ClnSpace space = 0; space < CLN_SPACES; space++)
        g_clear_pointer(&txn->iterators[space], iterator_free);
    if (txn->snapshot)
        rocksdb_release_snapshot(txn->db->rocks, txn->snapshot);
    rocksdb_readoptions_destroy(txn->read);
    g_clear_pointer(&txn->changes, g_tree_unref);
    g_clear_pointer(&txn->undo, g_array_unref);
    g_clear_pointer(&txn->drops, g_array_unref);
    g_string_chunk_free(txn->arena);
    g_clear_error(&txn->error);
    txn->db = NULL;
}

/* Failures */

gboolean cln_txn_check(ClnTxn *txn, GError **error)
{
    if (!txn->error)
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&txn->error));
    return FALSE;
}

void cln_txn_report_damage(ClnTxn *txn, const ClnFamily *family, const char *what)
{
    if (!txn->error)
        g_set_error(&txn->error, CLN_ERROR, CLN_ERROR_SYSTEM,
                    "keyspace \"%s\", column family \"%s\": a stored %s cannot be read",
                    family->keyspace, family->name, what);
}

/* Returns whether the transaction may go on. */
static gboolean spend(ClnTxn *txn, gsize cost)
{
    txn->allowance -= (gssize)cost;
    if (txn->allowance < 0 && txn->pace == CLN_QUICK && !txn->error)
        g_set_error_literal(&txn->error, CLN_ERROR, CLN_ERROR_WOULD_WAIT, "too much work");
    return !txn->error;
}

/* Lookups */

gboolean cln_txn_get(ClnTxn *txn, ClnBytes key, ClnBuffer *value)
{
    if (!spend(txn, COST_OF_LOOKUP))
        return FALSE;
    const Change *change = txn->changes ? g_tree_lookup(txn->changes, &key) : NULL;
    if (change) {
        cln_buffer_set(value, change->value);
        return change->value.data && spend(txn, value->len);
    }
    char *status = NULL;
    rocksdb_pinnableslice_t *found = rocksdb_get_pinned_cf(
        txn->db->rocks, txn->read, txn->db->spaces[key.data[0]], STORED(key), &status);
    if (!cln_db_check(status, "read", &txn->error) || !found)
        return FALSE;
    gsize len = 0;
    const char *data = rocksdb_pinnableslice_value(found, &len);
    cln_buffer_set(value, cln_bytes(data, len));
    rocksdb_pinnableslice_destroy(found);
    return spend(txn, len);
}

/* The bounds keep RocksDB from wading through its own delete markers beyond them. */
static Iterator *iterator_within(ClnTxn *txn, ClnBytes prefix)
{
    Iterator *iterator = txn->iterators[prefix.data[0]];
    if (!iterator) {
        iterator = txn->iterators[prefix.data[0]] = g_new0(Iterator, 1);
        iterator->options = rocksdb_readoptions_create();
        rocksdb_readoptions_set_snapshot(iterator->options, txn->snapshot);
    } else if (cln_bytes_equal(prefix, cln_buffer_bytes(&iterator->prefix))) {
        return iterator;
    }
    g_clear_pointer(&iterator->rocks, rocksdb_iter_destroy);
    iterator->key.len = 0;
    cln_buffer_set(&iterator->prefix, prefix);
    cln_buffer_set(&iterator->past, prefix);
    cln_ordered_skip_past(&iterator->past);
    rocksdb_readoptions_set_iterate_lower_bound(iterator->options, STORED(iterator->prefix));
    rocksdb_readoptions_set_iterate_upper_bound(iterator->options, STORED(iterator->past));
    iterator->rocks = rocksdb_create_iterator_cf(txn->db->rocks, iterator->options,
                                                 txn->db->spaces[prefix.data[0]]);
    return iterator;
}

/* Notes where @iterator has come to, and returns whether that is @key. */
static gboolean arrive(Iterator *iterator, ClnBytes key)
{
    iterator->key.len = 0;
    if (!rocksdb_iter_valid(iterator->rocks))
        return FALSE;
    gsize len = 0;
    const char *data = rocksdb_iter_key(iterator->rocks, &len);
    cln_buffer_append_byte(&iterator->key, key.data[0]);
    cln_buffer_append(&iterator->key, cln_bytes(data, len));
    return cln_bytes_equal(cln_buffer_bytes(&iterator->key), key);
}

static gboolean seek_stored(ClnTxn *txn, Iterator *iterator, ClnSeek how, ClnBytes key,
                            ClnRecord *found)
{
    gboolean at_key = cln_bytes_equal(cln_buffer_bytes(&iterator->key), key);
    if (!at_key) {
        (how == CLN_BEFORE ? rocksdb_iter_seek_for_prev : rocksdb_iter_seek)(iterator->rocks,
                                                                             STORED(key));
        at_key = arrive(iterator, key);
    }
    if (at_key && how != CLN_AT_OR_AFTER) {
        (how == CLN_BEFORE ? rocksdb_iter_prev : rocksdb_iter_next)(iterator->rocks);
        arrive(iterator, key);
    }
    if (!iterator->key.len) {
        char *status = NULL;
        rocksdb_iter_get_error(iterator->rocks, &status);
        cln_db_check(status, "read", &txn->error);
        return FALSE;
    }
    found->key = cln_buffer_bytes(&iterator->key);
    found->value.data = (const guint8 *)rocksdb_iter_value(iterator->rocks, &found->value.len);
    return TRUE;
}

static const Change *seek_changed(const ClnTxn *txn, ClnSeek how, ClnBytes key, ClnBytes prefix)
{
    if (!txn->changes)
        return NULL;
    GTreeNode *node =
        (how == CLN_AFTER ? g_tree_upper_bound : g_tree_lower_bound)(txn->changes, &key);
    if (how == CLN_BEFORE)
        node = node ? g_tree_node_previous(node) : g_tree_node_last(txn->changes);
    const Change *change = node ? g_tree_node_value(node) : NULL;
    return change && cln_bytes_has_prefix(change->key, prefix) ? change : NULL;
}

gboolean cln_txn_seek(ClnTxn *txn, ClnSeek how, ClnBytes key, gsize shared, ClnRecord *found)
{
    ClnBytes prefix = cln_bytes(key.data, shared);
    while (spend(txn, COST_OF_LOOKUP)) {
        gboolean stored = seek_stored(txn, iterator_within(txn, prefix), how, key, found);
        const Change *change = seek_changed(txn, how, key, prefix);
        int order = change && stored ? cln_bytes_compare(found->key, change->key) : 0;
        if (!change || (how == CLN_BEFORE ? order > 0 : order < 0))
            return stored && spend(txn, found->value.len);
        if (change->value.data) {
            *found = (ClnRecord){change->key, change->value};
            return spend(txn, found->value.len);
        }
        key = change->key;
        how = how == CLN_BEFORE ? CLN_BEFORE : CLN_AFTER;
    }
    return FALSE;
}

/* Changes */

static int compare_keys(gconstpointer a, gconstpointer b, gpointer unused G_GNUC_UNUSED)
{
    return cln_bytes_compare(*(const ClnBytes *)a, *(const ClnBytes *)b);
}

void cln_txn_put(ClnTxn *txn, ClnBytes key, ClnBytes value)
{
    if (!spend(txn, COST_OF_CHANGE + value.len))
        return;
    if (!txn->changes) {
        txn->changes = g_tree_new_full(compare_keys, NULL, g_free, NULL);
        txn->undo = g_array_new(FALSE, FALSE, sizeof(Undo));
    }
    Undo undo = {g_tree_lookup(txn->changes, &key)};
    if (!undo.change) {
        undo = (Undo){g_new0(Change, 1), .is_new = TRUE};
        undo.change->key = cln_bytes_keep(txn->arena, key);
        g_tree_insert(txn->changes, undo.change, undo.change);
    }
    undo.value = undo.change->value;
    undo.change->value = cln_bytes_keep(txn->arena, value);
    g_array_append_val(txn->undo, undo);
}

void cln_txn_delete(ClnTxn *txn, ClnBytes key)
{
    cln_txn_put(txn, key, CLN_ABSENT);
}

void cln_txn_drop(ClnTxn *txn, ClnSpace space, guint32 id)
{
    if (!txn->drops)
        txn->drops = g_array_new(FALSE, FALSE, sizeof(Drop));
    g_array_append_vals(txn->drops, &(Drop){space, id}, 1);
}

gboolean cln_txn_step(ClnTxn *txn, GError **error)
{
    for (guint i = txn->error && txn->undo ? txn->undo->len : 0; i--;) {
        const Undo *undo = &g_array_index(txn->undo, Undo, i);
        undo->change->value = undo->value;
        if (undo->is_new)
            g_tree_remove(txn->changes, undo->change);
    }
    if (txn->undo)
        g_array_set_size(txn->undo, 0);
    txn->allowance = QUICK_ALLOWANCE;
    return cln_txn_check(txn, error);
}

static rocksdb_writebatch_t *make_batch(const ClnTxn *txn)
{
    rocksdb_writebatch_t *batch = rocksdb_writebatch_create();
    for (GTreeNode *node = txn->changes ? g_tree_node_first(txn->changes) : NULL; node;
         node = g_tree_node_next(node)) {
        const Change *change = g_tree_node_value(node);
        rocksdb_column_family_handle_t *space = txn->db->spaces[change->key.data[0]];
        if (change->value.data)
            rocksdb_writebatch_put_cf(batch, space, STORED(change->key),
                                      (const char *)change->value.data, change->value.len);
        else
            rocksdb_writebatch_delete_cf(batch, space, STORED(change->key));
    }
    for (guint i = 0; txn->drops && i < txn->drops->len; i++) {
        const Drop *drop = &g_array_index(txn->drops, Drop, i);
        guint32 from = GUINT32_TO_BE(drop->id), to = GUINT32_TO_BE(drop->id + 1);
        rocksdb_writebatch_delete_range_cf(batch, txn->db->spaces[drop->space], (char *)&from,
                                           sizeof from, (char *)&to, sizeof to);
    }
    return batch;
}

gboolean cln_txn_commit(ClnTxn *txn, GError **error)
{
    if (!cln_txn_check(txn, error))
        return FALSE;
    const ClnDb *db = txn->db;
    rocksdb_writebatch_t *batch = make_batch(txn);
    char *status = NULL;
    if (rocksdb_writebatch_count(batch))
        rocksdb_write(db->rocks, txn->pace == CLN_QUICK ? db->quick_write : db->patient_write,
                      batch, &status);
    rocksdb_writebatch_destroy(batch);
    return cln_db_check(status, "write", error);
}
