/* The order of a scrub: all checksums, and then each family's rows, orphaned pages and indexes. */
#include "store/embedded/scrub/private.h"

/* A family */

/* Returns FALSE if the current family has been dropped, so that @snapshot may lack some of it. */
static gboolean take_snapshot(const ClnScrub *scrub, ClnTxn *snapshot)
{
    g_autoptr(ClnSchema) current = NULL;
    *snapshot = cln_txn_begin(scrub->store->db, cln_scrub_now(scrub), CLN_BLOCKING);
    snapshot->partitioner = scrub->partitioner;
    cln_db_reader_take_snapshot(&snapshot->reader);
    cln_store_refresh_schema(&scrub->store->base, &current);
    return cln_schema_find_by_id(current, scrub->family->id) != NULL;
}

/* Returns whether the scrub knows all page groups and values of the rows, which it does not if a
 * record could not be read. */
static gboolean scrub_rows(ClnScrub *scrub, ClnTxn *snapshot)
{
    gboolean knows_all_serials = TRUE;
    g_auto(ClnBuffer) key = {0};
    gsize prefix_len = cln_key_start(&key, CLN_CF_HEADERS, scrub->family->id).len;
    for (ClnRecord found; cln_txn_next(snapshot, &key, prefix_len, &found) &&
                          cln_scrub_advance(scrub, found.value.len, &snapshot->error);) {
        guint64 page_group = cln_scrub_row(scrub, snapshot, found);
        if (page_group && !cln_serial_set_add(scrub->serials, page_group))
            cln_txn_report_damage(snapshot, scrub->family, "row, whose pages another row has too,");
        if (!cln_scrub_check(scrub, cln_bytes_after(found.key, prefix_len),
                             g_steal_pointer(&snapshot->error)))
            knows_all_serials = FALSE;
    }
    return cln_scrub_check(scrub, CLN_ABSENT, g_steal_pointer(&snapshot->error)) &&
           knows_all_serials;
}

static void scrub_family(ClnScrub *scrub)
{
    g_auto(ClnTxn) snapshot = {0};
    g_hash_table_remove_all(scrub->serials);
    guint64 unrepairable = scrub->unrepairable;
    if (!take_snapshot(scrub, &snapshot))
        return;
    if (scrub_rows(scrub, &snapshot))
        cln_scrub_orphans(scrub, &snapshot);
    cln_scrub_check(scrub, CLN_ABSENT, g_steal_pointer(&snapshot.error));

    /* Indexes are compared with the rows as they are after their repairs. */
    gboolean are_rows_sound = scrub->unrepairable == unrepairable;
    cln_txn_end(&snapshot);
    if (are_rows_sound && take_snapshot(scrub, &snapshot))
        cln_scrub_indexes(scrub, &snapshot);
    cln_scrub_check(scrub, CLN_ABSENT, g_steal_pointer(&snapshot.error));
}

/* The whole store */

static gboolean count_verified(gpointer data, gsize bytes, GError **error)
{
    return cln_scrub_advance(data, bytes, error);
}

/* Records durably that the data needs no scrub when it is next opened. */
static gboolean set_scrubbed(ClnEmbedded *store, GError **error)
{
    g_auto(ClnTxn) txn = cln_embedded_begin(store, CLN_BLOCKING);
    g_auto(ClnBuffer) key = {0};
    cln_txn_delete(&txn, cln_key_of_meta(&key, CLN_META_NEEDS_SCRUB));
    return cln_txn_commit(&txn, error) && cln_db_sync(store->db, error);
}

gboolean cln_embedded_scrub(ClnEmbedded *store, const ClnScrubRequest *request,
                            GCancellable *cancellable, GError **error)
{
    g_autoptr(ClnSchema) schema = NULL;
    cln_store_refresh_schema(&store->base, &schema);
    g_autoptr(GHashTable) serials = cln_serial_set_new();
    ClnScrub scrub = {store,
                      request,
                      cancellable,
                      .partitioner = schema->partitioner,
                      .serials = serials,
                      .reported_at = g_get_monotonic_time()};

    GError *damage = NULL;
    g_autofree char *size = g_format_size(cln_db_disk_bytes(store->db));
    cln_scrub_begin_stage(&scrub, "verifying the checksums of %s in compressed files", size);
    cln_db_verify(store->db, count_verified, &scrub, &damage);
    cln_scrub_check(&scrub, CLN_ABSENT, damage);

    g_autoptr(GPtrArray) families = cln_schema_stored_families(schema);
    for (guint i = 0; i < families->len && !scrub.is_stopped; i++) {
        scrub.family = families->pdata[i];
        cln_scrub_begin_stage(&scrub, "checking %s.%s, family %u of %u", scrub.family->keyspace,
                              scrub.family->name, i + 1, families->len);
        scrub_family(&scrub);
    }
    g_free(scrub.stage);
    scrub.family = NULL;

    GError *failure = NULL;
    if (request->repairs && !scrub.is_stopped && !scrub.unrepairable)
        set_scrubbed(store, &failure);
    cln_scrub_check(&scrub, CLN_ABSENT, failure);
    return cln_scrub_conclude(&scrub, error);
}
