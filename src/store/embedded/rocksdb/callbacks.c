/* Adapts the store's compaction filter and merge operator to RocksDB's C callbacks. */
#include "store/embedded/format/row-header.h"
#include "store/embedded/rocksdb/private.h"

/* The compaction filter */

typedef struct {
    const ClnCompactionFilter *compaction_filter;
    ClnCf cf;
    gpointer state;
    ClnBuffer rewritten;
} FilterAdapter;

/* RocksDB records this name in its files. */
static const char *callback_name(void *data G_GNUC_UNUSED)
{
    return "colonnade";
}

static unsigned char filter_record(void *data, int level G_GNUC_UNUSED, const char *key,
                                   size_t key_len, const char *value, size_t value_len,
                                   char **new_value, size_t *new_len, unsigned char *changed)
{
    FilterAdapter *filter = data;
    filter->rewritten.len = 0;
    ClnFilterDecision decision =
        filter->compaction_filter->decide(filter->state, filter->cf, cln_bytes(key, key_len),
                                          cln_bytes(value, value_len), &filter->rewritten);
    *new_value = (char *)filter->rewritten.data;
    *new_len = filter->rewritten.len;
    *changed = decision == CLN_RECORD_REWRITE;
    return decision == CLN_RECORD_REMOVE;
}

static void filter_free(void *data)
{
    FilterAdapter *filter = data;
    filter->compaction_filter->end(filter->state);
    cln_buffer_clear(&filter->rewritten);
    g_free(filter);
}

static rocksdb_compactionfilter_t *
filter_new(void *pattern, rocksdb_compactionfiltercontext_t *context G_GNUC_UNUSED)
{
    FilterAdapter *filter = g_memdup2(pattern, sizeof *filter);
    filter->state = filter->compaction_filter->begin(filter->compaction_filter->data);
    return rocksdb_compactionfilter_create(filter, filter_free, filter_record, callback_name);
}

/* The merge operator */

static char *full_merge(void *data G_GNUC_UNUSED, const char *key G_GNUC_UNUSED,
                        size_t key_len G_GNUC_UNUSED, const char *value, size_t value_len,
                        const char *const *operands, const size_t *operand_lens, int count,
                        unsigned char *success, size_t *merged_len)
{
    g_autofree ClnBytes *decoded = g_new(ClnBytes, count);
    for (int i = 0; i < count; i++)
        decoded[i] = cln_bytes(operands[i], operand_lens[i]);
    ClnBuffer merged = {0};
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it does not follow g_autofree */
    *success =
        cln_row_header_merge(cln_bytes(value, value_len), decoded, (gsize)count, &merged) != FALSE;
    *merged_len = merged.len;
    return (char *)merged.data;
}

static char *partial_merge(void *data, const char *key, size_t key_len, const char *const *operands,
                           const size_t *operand_lens, int count, unsigned char *success,
                           size_t *merged_len)
{
    return full_merge(data, key, key_len, NULL, 0, operands, operand_lens, count, success,
                      merged_len);
}

static void free_merged(void *data G_GNUC_UNUSED, const char *merged, size_t len G_GNUC_UNUSED)
{
    g_free((char *)merged);
}

static void free_nothing(void *data G_GNUC_UNUSED)
{
}

void cln_db_install_callbacks(rocksdb_options_t *options, const ClnDb *db, ClnCf cf)
{
    FilterAdapter pattern = {&db->compaction_filter, cf};
    /* RocksDB would read every large value from its blob file, to show it to a filter. */
    if (db->compaction_filter.decide && cf != CLN_CF_VALUES)
        rocksdb_options_set_compaction_filter_factory(
            options, rocksdb_compactionfilterfactory_create(g_memdup2(&pattern, sizeof pattern),
                                                            g_free, filter_new, callback_name));
    if (cf == CLN_CF_HEADERS)
        rocksdb_options_set_merge_operator(
            options, rocksdb_mergeoperator_create(NULL, free_nothing, full_merge, partial_merge,
                                                  free_merged, callback_name));
}
