/* RocksDB's threads call back after it was opened, and before it is closed. */
#include <rocksdb/c.h>

#include "order.h"

static char closing;

void rocksdb_close(rocksdb_t *db)
{
    REAL(rocksdb_close)(db);
    __tsan_acquire(&closing);
}

/* Compaction filters. Storing a callback releases, and loading it acquires. */

typedef rocksdb_compactionfilter_t *(*NewFilter)(void *, rocksdb_compactionfiltercontext_t *);

static _Atomic(NewFilter) new_filter;
static _Thread_local GDestroyNotify free_filter;

static rocksdb_compactionfilter_t *new_after_open(void *state,
                                                  rocksdb_compactionfiltercontext_t *context)
{
    return atomic_load(&new_filter)(state, context);
}

static void free_before_close(void *state)
{
    free_filter(state);
    __tsan_release(&closing);
}

rocksdb_compactionfilterfactory_t *
rocksdb_compactionfilterfactory_create(void *state, void (*destructor)(void *),
                                       NewFilter create_compaction_filter,
                                       const char *(*name)(void *))
{
    atomic_store(&new_filter, create_compaction_filter);
    return REAL(rocksdb_compactionfilterfactory_create)(state, destructor, new_after_open, name);
}

rocksdb_compactionfilter_t *rocksdb_compactionfilter_create(
    void *state, void (*destructor)(void *),
    unsigned char (*filter)(void *, int, const char *, size_t, const char *, size_t, char **,
                            size_t *, unsigned char *),
    const char *(*name)(void *))
{
    free_filter = destructor;
    return REAL(rocksdb_compactionfilter_create)(state, free_before_close, filter, name);
}

/* Merges */

typedef char *(*FullMerge)(void *, const char *, size_t, const char *, size_t, const char *const *,
                           const size_t *, int, unsigned char *, size_t *);
typedef char *(*PartialMerge)(void *, const char *, size_t, const char *const *, const size_t *,
                              int, unsigned char *, size_t *);

static _Atomic(FullMerge) merge_fully;
static _Atomic(PartialMerge) merge_partly;

static char *fully_while_open(void *state, const char *key, size_t key_len, const char *value,
                              size_t value_len, const char *const *operands, const size_t *lens,
                              int count, unsigned char *success, size_t *len)
{
    char *merged = atomic_load(&merge_fully)(state, key, key_len, value, value_len, operands, lens,
                                             count, success, len);
    __tsan_release(&closing);
    return merged;
}

static char *partly_while_open(void *state, const char *key, size_t key_len,
                               const char *const *operands, const size_t *lens, int count,
                               unsigned char *success, size_t *len)
{
    char *merged =
        atomic_load(&merge_partly)(state, key, key_len, operands, lens, count, success, len);
    __tsan_release(&closing);
    return merged;
}

rocksdb_mergeoperator_t *rocksdb_mergeoperator_create(
    void *state, void (*destructor)(void *), FullMerge full_merge, PartialMerge partial_merge,
    void (*delete_value)(void *, const char *, size_t), const char *(*name)(void *))
{
    atomic_store(&merge_fully, full_merge);
    atomic_store(&merge_partly, partial_merge);
    return REAL(rocksdb_mergeoperator_create)(state, destructor, fully_while_open,
                                              partly_while_open, delete_value, name);
}
