#include "numbered.h"

#include "pool.h"

void numbered_open(Fixture *fixture, gint32 grace)
{
    fixture_open(fixture, "Random", MIN_MEMORY_MB);
    ClnFamily *family = family_new(NUMBERED);
    family->gc_grace = grace;
    cln_family_add_column(family, BYTES("\0\0\0\0"), cln_type_bytes(), NULL);
    fixture_put_family(fixture, family);
}

/* Writing */

static ClnBytes number(Batch *batch, guint32 value)
{
    value = GUINT32_TO_BE(value);
    return cln_bytes_copy(batch->arena, cln_bytes(&value, sizeof value));
}

static ClnTarget target_of(Batch *batch, guint row)
{
    const ClnSchema *schema = batch->fixture->schema;
    if (!batch->arena) {
        batch->arena = g_string_chunk_new(4096);
        cln_write_init(&batch->write, schema);
    }
    return (ClnTarget){{family_in(schema, NUMBERED)}, number(batch, row)};
}

void batch_put(Batch *batch, Block block, gsize value_size, gint64 timestamp, gint32 ttl)
{
    for (guint row = block.first_row; row < block.end_row; row++) {
        ClnTarget target = target_of(batch, row);
        for (guint i = block.first; i < block.end; i++) {
            ClnColumn column = {number(batch, i), random_noise(value_size), timestamp, ttl};
            g_assert_true(cln_write_put(&batch->write, &target, &column, NULL));
        }
    }
}

void batch_delete(Batch *batch, Block block, gint64 timestamp)
{
    for (guint row = block.first_row; row < block.end_row; row++) {
        ClnTarget target = target_of(batch, row);
        ClnRange names = {block.first ? number(batch, block.first) : CLN_EMPTY,
                          block.end == ALL_COLUMNS ? CLN_EMPTY : number(batch, block.end - 1)};
        cln_write_delete(&batch->write, &target, names, timestamp);
    }
}

void batch_commit(Batch *batch)
{
    g_assert_true(store_write(batch->fixture->store, &batch->write, CLN_BLOCKING));
    cln_write_clear(&batch->write);
    g_clear_pointer(&batch->arena, g_string_chunk_free);
}

void put_block(const Fixture *fixture, Block block, gsize value_size, gint64 timestamp, gint32 ttl)
{
    Batch batch = {fixture};
    batch_put(&batch, block, value_size, timestamp, ttl);
    batch_commit(&batch);
}

void delete_block(const Fixture *fixture, Block block, gint64 timestamp)
{
    Batch batch = {fixture};
    batch_delete(&batch, block, timestamp);
    batch_commit(&batch);
}

/* Reading */

gint64 first_column(const Fixture *fixture, guint row, gboolean reversed)
{
    g_auto(ClnSlice) slice = {0};
    g_auto(Result) result = {0};
    result_init(&result, FALSE);
    cln_slice_init(&slice, (ClnParent){family_in(fixture->schema, NUMBERED)}, NULL);
    cln_slice_set_order(&slice, reversed, 1, NULL);
    cln_slice_add_all(&slice);
    row = GUINT32_TO_BE(row);
    ClnBytes key = cln_bytes(&row, sizeof row);
    result_read(&result, fixture->store, fixture->schema, &slice, &key, 1, CLN_BLOCKING);
    return result.entries->len > 1
               ? (gint64)cln_load_be(result_at(&result, 1)->column.name.data, sizeof row)
               : -1;
}

guint count_all(const Fixture *fixture, EntryKind kind)
{
    g_auto(ClnScan) scan = {0};
    g_auto(Result) result = {0};
    result_init(&result, FALSE);
    cln_scan_init(&scan, fixture->schema, (ClnParent){family_in(fixture->schema, NUMBERED)}, NULL);
    cln_slice_add_all(&scan.slice);
    g_assert_true(cln_store_scan(fixture->store, &scan, &result.sink, NULL));
    guint count = 0;
    for (guint i = 0; i < result.entries->len; i++)
        count += result_at(&result, i)->kind == kind;
    return count;
}

/* Counting bytes */

static gint64 io_counter(const char *label)
{
    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents("/proc/self/io", &text, NULL, NULL));
    return g_ascii_strtoll(strstr(text, label) + strlen(label), NULL, 10);
}

gint64 bytes_written(void)
{
    return io_counter("wchar: ");
}

gint64 bytes_read(void)
{
    return io_counter("rchar: ");
}
