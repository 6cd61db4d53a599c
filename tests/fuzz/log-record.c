/* The input is the changes of one record of the commit log, which gets a right header and checksum.
 * If it is valid, a memtable can take it, and encoding its changes again gives the same bytes. */
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "store/embedded/memtable/memtable.h"
#include "target.h"

static void check_valid(ClnBytes record)
{
    ClnMemtableView view = {cln_memtable_new()};
    cln_memtable_add(view.active, record);
    g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(ClnChange));
    g_auto(ClnBuffer) scratch = {0};
    ClnChange change;
    for (gsize offset = 0; cln_log_record_next(record, &offset, &change);) {
        g_array_append_val(changes, change);
        g_assert_true(cln_memtables_get(&view, change.key, 1, &scratch).kind ||
                      change.kind == CLN_CHANGE_DELETE_RANGE);
    }
    cln_memtable_free(view.active);

    ClnChanges all = {(gpointer)changes->data, changes->len};
    g_assert_cmpuint(cln_log_record_size(all), ==, record.len);
    cln_log_record_encode(cln_log_record_header(record.data), all,
                          cln_buffer_reserve(&scratch, record.len));
    g_assert_cmpmem(scratch.data + scratch.len, record.len, record.data, record.len);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    gsize len = CLN_LOG_HEADER_SIZE + size;
    g_autofree guint8 *record = g_malloc0(len);
    cln_put_be(record + 8, len, 8);
    cln_put_be(record + 16, 1, 8);
    if (size)
        memcpy(record + CLN_LOG_HEADER_SIZE, data, size);
    cln_put_be(record, XXH3_64bits(record + 8, len - 8), 8);
    if (cln_log_record_is_valid(cln_bytes(record, len)))
        check_valid(cln_bytes(record, len));
    record[len - 1] ^= 1;
    g_assert_false(cln_log_record_is_valid(cln_bytes(record, len)));
    return 0;
}
