#include "store/embedded/memtable/memtable.h"

#include "store/embedded/format/row-header.h"

ClnMemtable *cln_memtable_new(void)
{
    ClnMemtable *memtable = g_new0(ClnMemtable, 1);
    memtable->keys.arena = &memtable->arena;
    return memtable;
}

void cln_memtable_free(ClnMemtable *memtable)
{
    if (memtable->ranges)
        g_ptr_array_unref(memtable->ranges);
    cln_arena_clear(&memtable->arena);
    g_free(memtable);
}

static void add_range(ClnMemtable *memtable, ClnVersion *version)
{
    if (!memtable->ranges)
        memtable->ranges = g_ptr_array_new();
    g_ptr_array_add(memtable->ranges, version);
}

static void add_change(ClnMemtable *memtable, ClnBytes key)
{
    ClnVersion *version = cln_arena_take_array(&memtable->arena, ClnVersion, 1);
    *version = (ClnVersion){key, memtable->sequence};
    if (cln_log_change_of(key).kind == CLN_CHANGE_DELETE_RANGE)
        add_range(memtable, version);
    else
        cln_radix_tree_put(&memtable->keys, version, &version->older);
}

void cln_memtable_add(ClnMemtable *memtable, ClnBytes record)
{
    memtable->sequence = cln_log_record_header(record.data).sequence;
    if (!memtable->first_sequence)
        memtable->first_sequence = memtable->sequence;
    ClnBytes keys[CLN_RADIX_MAX_PREFETCHES];
    gsize offset = 0;
    guint count;
    do {
        ClnChange change;
        for (count = 0;
             count < G_N_ELEMENTS(keys) && cln_log_record_next(record, &offset, &change);)
            keys[count++] = change.key;
        cln_radix_tree_prefetch(&memtable->keys, keys, count);
        for (guint i = 0; i < count; i++)
            add_change(memtable, keys[i]);
    } while (count);
}

/* Combining versions */

/* Applies @operands, which are ClnBytes with the newest first, to @base. If they or the row header
 * are malformed, the result is too, and whoever reads the row reports that. */
static ClnChange merge(ClnChange base, ClnBuffer *operands, ClnBuffer *scratch)
{
    ClnBytes *all = (gpointer)operands->data;
    gsize count = operands->len / sizeof *all;
    for (gsize i = 0; i < count / 2; i++) {
        ClnBytes newer = all[i];
        all[i] = all[count - 1 - i];
        all[count - 1 - i] = newer;
    }
    if (!cln_row_header_merge(base.kind == CLN_CHANGE_PUT ? base.value : CLN_ABSENT, all, count,
                              scratch))
        return (ClnChange){base.key, CLN_CHANGE_PUT, CLN_EMPTY};
    return (ClnChange){base.key, base.kind == CLN_CHANGE_MERGE ? base.kind : CLN_CHANGE_PUT,
                       cln_buffer_bytes(scratch)};
}

ClnChange cln_versions_combine(const ClnVersion *const *versions, gsize count, ClnCommits commits,
                               ClnBuffer *scratch)
{
    g_auto(ClnBuffer) operands = {0}; /* all that come after @oldest */
    ClnChange oldest = {0};
    for (gsize i = 0; i < count; i++) {
        for (const ClnVersion *version = versions[i];
             version && version->sequence > commits.after &&
             (!oldest.kind || oldest.kind == CLN_CHANGE_MERGE);
             version = version->older) {
            if (version->sequence > commits.up_to)
                continue;
            if (oldest.kind)
                cln_buffer_append(&operands, cln_bytes(&oldest.value, sizeof oldest.value));
            oldest = cln_log_change_of(version->key);
        }
    }
    if (!operands.len)
        return oldest;
    if (oldest.kind == CLN_CHANGE_MERGE)
        cln_buffer_append(&operands, cln_bytes(&oldest.value, sizeof oldest.value));
    return merge(oldest, &operands, scratch);
}

/* Reading both memtables */

ClnChange cln_memtables_get(const ClnMemtableView *view, ClnBytes key, guint64 sequence,
                            ClnBuffer *scratch)
{
    const ClnVersion *versions[] = {
        cln_radix_tree_get(&view->active->keys, key),
        view->frozen ? cln_radix_tree_get(&view->frozen->keys, key) : NULL,
    };
    return cln_versions_combine(versions, G_N_ELEMENTS(versions), (ClnCommits){0, sequence},
                                scratch);
}

/* An old snapshot sees none of a later memtable's keys, and must not step over them one by one. */
static const ClnMemtable *unless_later(const ClnMemtable *memtable, guint64 sequence)
{
    return memtable && memtable->first_sequence <= sequence ? memtable : NULL;
}

static const ClnVersion *seek_one(const ClnMemtable *memtable, ClnSeek how, ClnBytes key,
                                  ClnBytes prefix)
{
    const ClnVersion *found = memtable ? cln_radix_tree_seek(&memtable->keys, how, key) : NULL;
    return found && cln_bytes_has_prefix(found->key, prefix) ? found : NULL;
}

ClnChange cln_memtables_seek(const ClnMemtableView *view, ClnSeek how, ClnBytes key,
                             ClnBytes prefix, guint64 sequence, ClnBuffer *scratch)
{
    for (;; how = cln_seek_onward(how)) {
        const ClnVersion *versions[] = {
            seek_one(unless_later(view->active, sequence), how, key, prefix),
            seek_one(unless_later(view->frozen, sequence), how, key, prefix)};
        if (!versions[0] && !versions[1])
            return (ClnChange){0};
        int order = versions[0] && versions[1]
                        ? cln_seek_compare(how, versions[0]->key, versions[1]->key)
                        : 0;
        if (order)
            versions[order < 0] = NULL;
        ClnChange change = cln_versions_combine(versions, G_N_ELEMENTS(versions),
                                                (ClnCommits){0, sequence}, scratch);
        if (change.kind)
            return change;
        key = versions[!versions[0]]->key;
    }
}
