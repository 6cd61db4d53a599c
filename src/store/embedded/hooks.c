#include "store/embedded/db-private.h"

/* The collector, as a compaction filter */

typedef struct {
    const ClnCollector *collector;
    ClnSpace space;
    gpointer state;
    ClnBuffer rewritten;
} Filter;

static const char *hook_name(void *data G_GNUC_UNUSED)
{
    return "colonnade";
}

static unsigned char filter_record(void *data, int level G_GNUC_UNUSED, const char *key,
                                   size_t key_len, const char *value, size_t value_len,
                                   char **new_value, size_t *new_len, unsigned char *changed)
{
    Filter *filter = data;
    filter->rewritten.len = 0;
    ClnFate fate = filter->collector->judge(filter->state, filter->space, cln_bytes(key, key_len),
                                            cln_bytes(value, value_len), &filter->rewritten);
    *new_value = (char *)filter->rewritten.data;
    *new_len = filter->rewritten.len;
    *changed = fate == CLN_REWRITE;
    return fate == CLN_DISCARD;
}

static void filter_free(void *data)
{
    Filter *filter = data;
    filter->collector->end(filter->state);
    cln_buffer_clear(&filter->rewritten);
    g_free(filter);
}

static rocksdb_compactionfilter_t *
filter_new(void *pattern, rocksdb_compactionfiltercontext_t *context G_GNUC_UNUSED)
{
    Filter *filter = g_memdup2(pattern, sizeof *filter);
    filter->state = filter->collector->begin(filter->collector->data);
    return rocksdb_compactionfilter_create(filter, filter_free, filter_record, hook_name);
}

/* Patches, as a merge operator */

static char *merge_onto(void *data, const char *key G_GNUC_UNUSED, size_t key_len G_GNUC_UNUSED,
                        const char *value, size_t value_len, const char *const *operands,
                        const size_t *operand_lens, int count, unsigned char *success,
                        size_t *merged_len)
{
    const ClnDb *db = data;
    g_autofree ClnBytes *patches = g_new(ClnBytes, count);
    for (int i = 0; i < count; i++)
        patches[i] = cln_bytes(operands[i], operand_lens[i]);
    ClnBuffer merged = {0};
    *success = db->merge(cln_bytes(value, value_len), patches, (gsize)count, &merged) != FALSE;
    *merged_len = merged.len;
    return (char *)merged.data;
}

static char *merge_together(void *data, const char *key, size_t key_len,
                            const char *const *operands, const size_t *operand_lens, int count,
                            unsigned char *success, size_t *merged_len)
{
    return merge_onto(data, key, key_len, NULL, 0, operands, operand_lens, count, success,
                      merged_len);
}

static void free_merged(void *data G_GNUC_UNUSED, const char *merged, size_t len G_GNUC_UNUSED)
{
    g_free((char *)merged);
}

static void keep(void *data G_GNUC_UNUSED)
{
}

void cln_hooks_install(rocksdb_options_t *options, const ClnDb *db, ClnSpace space)
{
    Filter pattern = {&db->collector, space};
    rocksdb_options_set_compaction_filter_factory(
        options, rocksdb_compactionfilterfactory_create(g_memdup2(&pattern, sizeof pattern), g_free,
                                                        filter_new, hook_name));
    if (space == CLN_SPACE_HEADS)
        rocksdb_options_set_merge_operator(
            options, rocksdb_mergeoperator_create((void *)db, keep, merge_onto, merge_together,
                                                  free_merged, hook_name));
}
