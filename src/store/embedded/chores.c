#include "store/embedded/chores.h"

#include "store/embedded/cursor.h"
#include "store/embedded/edit.h"
#include "store/embedded/index.h"

enum {
    META_SIZE = 2, /* the space and the kind */
    ROWS_AT_ONCE = 128,
    CELLS_AT_ONCE = 4096,
    PAGES_AT_ONCE = 64,
};

typedef struct {
    ClnEmbedded *store;
    const gint *stopping;
    ClnRecord record;
    guint32 id;    /* that the record's key holds */
    ClnBytes rest; /* of the key */
    ClnSchema *schema;
    ClnLockSet locks;
    ClnTxn txn;
    const ClnColumnDef *column; /* whose index is built */
    guint work;                 /* the cells or the pages of this step */
} Chore;

static void chore_clear(Chore *chore)
{
    cln_lock_set_release(&chore->locks);
    cln_txn_end(&chore->txn);
    g_clear_pointer(&chore->schema, cln_schema_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Chore, chore_clear)

/* Returns the one of @families that has the data @id, and sets @column where that is an index. */
static const ClnFamily *find_owner(const GPtrArray *families, guint32 id,
                                   const ClnColumnDef **column)
{
    for (guint f = 0; f < families->len; f++) {
        const ClnFamily *family = families->pdata[f];
        if (family->id == id)
            return family;
        for (guint c = 0; c < family->columns->len; c++) {
            *column = family->columns->pdata[c];
            if ((*column)->index_id == id)
                return family;
        }
    }
    return NULL;
}

/* Returns FALSE where the schema has changed, so that the step must be planned again. */
static gboolean lock_rows(Chore *chore)
{
    cln_embedded_lock(chore->store, &chore->txn, &chore->locks);
    return cln_embedded_check_schema(chore->store, chore->schema, NULL);
}

static void sweep(Chore *chore, const ClnFamily *family)
{
    ClnRow row = {family, chore->rest};
    cln_lock_set_add(&chore->locks, cln_lock_of(&row));
    if (!lock_rows(chore))
        return;
    g_auto(ClnChain) chain = {0};
    g_auto(ClnBuffer) scratch = {0};
    cln_chain_init(&chain, &chore->txn, &chore->store->next_chain);
    cln_chain_open(&chain, row);
    cln_edit_sweep(&chain, &scratch);
    cln_chain_close(&chain);
    if (!chain.head.n_sweeps)
        cln_txn_delete(&chore->txn, chore->record.key);
}

/* Does some of @row, from the path in @from on. Returns whether that was all, and otherwise leaves
 * the path to go on from. */
typedef gboolean (*Visit)(Chore *chore, const ClnRow *row, ClnBuffer *from);

/* Visits the next few rows of @family. The chore's record holds the last row that was begun, and
 * then a path where it is not done. */
static void walk(Chore *chore, const ClnFamily *family, Visit visit)
{
    ClnTxn *txn = &chore->txn;
    ClnBytes done = chore->record.value;
    ClnRow rows[ROWS_AT_ONCE], last = {family, done};
    last.id.len = done.len ? cln_row_id_size(chore->schema->partitioner, done) : 0;
    ClnBytes begun = last.id, path = cln_bytes_after(done, begun.len);
    g_auto(ClnBuffer) key = {0};
    guint count = 0;
    for (ClnRecord found;
         count < G_N_ELEMENTS(rows) &&
         cln_txn_seek(txn, !count && path.len ? CLN_AT_OR_AFTER : CLN_AFTER,
                      cln_key_of_row(&key, CLN_SPACE_HEADS, &last), 1 + CLN_ID_SIZE, &found);) {
        last.id = cln_bytes_keep(txn->arena, cln_bytes_after(found.key, 1 + CLN_ID_SIZE));
        rows[count++] = last;
        cln_lock_set_add(&chore->locks, cln_lock_of(&last));
    }
    if (!lock_rows(chore))
        return;

    g_auto(ClnBuffer) from = {0};
    for (guint i = 0; i < count; i++) {
        cln_buffer_set(&from, cln_bytes_equal(rows[i].id, begun) ? path : CLN_EMPTY);
        if (!visit(chore, &rows[i], &from)) {
            cln_buffer_set(&key, rows[i].id);
            cln_buffer_append(&key, cln_buffer_bytes(&from));
            cln_txn_put(txn, chore->record.key, cln_buffer_bytes(&key));
            return;
        }
    }
    cln_txn_put(txn, chore->record.key, count == G_N_ELEMENTS(rows) ? last.id : CLN_ABSENT);
}

/* Writes keep the index from the moment that it is in the schema, so a build only has to visit each
 * row once. */
static gboolean index_row(Chore *chore, const ClnRow *row, ClnBuffer *from)
{
    g_auto(ClnCursor) cursor = {0};
    ClnCell cell;
    cln_cursor_init(&cursor, &chore->txn, row->family);
    cln_cursor_open(&cursor, row->id);
    if (!cln_family_is_table(row->family)) {
        if (cln_cursor_find(&cursor, cln_buffer_bytes(&chore->column->sort_key), &cell))
            cln_index_update(&chore->txn, row, NULL, &cell);
        return TRUE;
    }
    cln_cursor_seek(&cursor, (ClnSpan){cln_buffer_bytes(from), CLN_ABSENT}, FALSE);
    while (cln_cursor_next(&cursor, &cell)) {
        if (chore->work++ == CELLS_AT_ONCE) {
            cln_buffer_set(from, cell.path);
            return FALSE;
        }
        cln_index_update(&chore->txn, row, NULL, &cell);
    }
    return TRUE;
}

static gboolean purge_row(Chore *chore, const ClnRow *row, ClnBuffer *from)
{
    g_auto(ClnChain) chain = {0};
    cln_chain_init(&chain, &chore->txn, &chore->store->next_chain);
    cln_chain_open(&chain, *row);
    gboolean is_done;
    while (!(is_done = cln_edit_purge(&chain, from)) && ++chore->work < PAGES_AT_ONCE)
        continue;
    cln_chain_close(&chain);
    return is_done;
}

/* The id has left the current schema by now. So a read that still finds it there has an older
 * snapshot, from which compaction removes nothing. */
static void reclaim(Chore *chore)
{
    guint32 from = GUINT32_TO_BE(chore->id), to = GUINT32_TO_BE(chore->id + 1);
    ClnSpan keys = {cln_bytes(&from, sizeof from), cln_bytes(&to, sizeof to)};
    if (!cln_db_delete_range(chore->store->db, chore->rest.data[0], keys, &chore->txn.error))
        return;
    cln_db_compact(chore->store->db, chore->rest.data[0], keys);
    if (!g_atomic_int_get(chore->stopping))
        cln_txn_delete(&chore->txn, chore->record.key);
}

/* Returns FALSE for a chore that has to wait, because its family is retired or lacks a plug-in. */
static gboolean take_step(Chore *chore, ClnMeta kind)
{
    g_autoptr(GPtrArray) served = cln_schema_families(chore->schema);
    const ClnFamily *family = find_owner(served, chore->id, &chore->column);
    if (kind == CLN_META_RECLAIM)
        reclaim(chore);
    else if (family && kind == CLN_META_SWEEP)
        sweep(chore, family);
    else if (family && cln_index_has_types(family))
        walk(chore, family, kind == CLN_META_PURGE ? purge_row : index_row);
    else if (family || find_owner(chore->schema->retired, chore->id, &chore->column))
        return FALSE;
    else
        cln_txn_delete(&chore->txn, chore->record.key);
    return TRUE;
}

/* The schema is fetched under its mutex, since a chore is committed just before its schema is. */
static ClnSchema *settled_schema(ClnEmbedded *store)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->base.schema_mutex);
    return cln_schema_ref(store->base.schema);
}

static gboolean advance_kind(ClnEmbedded *store, ClnMeta kind, const gint *stopping,
                             gboolean *progressed, GError **error)
{
    g_auto(ClnTxn) list = {0};
    g_auto(ClnBuffer) key = {0};
    cln_embedded_begin(store, &list, CLN_BLOCKING);
    cln_key_of_meta(&key, kind);
    for (ClnRecord found;
         !g_atomic_int_get(stopping) && cln_txn_next(&list, &key, META_SIZE, &found);) {
        g_auto(Chore) chore = {store,
                               stopping,
                               found,
                               (guint32)cln_load_be(found.key.data + META_SIZE, CLN_ID_SIZE),
                               cln_bytes_after(found.key, META_SIZE + CLN_ID_SIZE),
                               settled_schema(store)};
        cln_embedded_begin(store, &chore.txn, CLN_BLOCKING);
        *progressed |= take_step(&chore, kind);
        if (!cln_txn_commit(&chore.txn, error))
            return FALSE;
    }
    return cln_txn_check(&list, error);
}

gboolean cln_chores_advance(ClnEmbedded *store, const gint *stopping, gboolean *progressed,
                            GError **error)
{
    *progressed = FALSE;
    return advance_kind(store, CLN_META_SWEEP, stopping, progressed, error) &&
           advance_kind(store, CLN_META_BUILD, stopping, progressed, error) &&
           advance_kind(store, CLN_META_PURGE, stopping, progressed, error) &&
           (*progressed || advance_kind(store, CLN_META_RECLAIM, stopping, progressed, error));
}
