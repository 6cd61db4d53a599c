/* The input is the lines of an export, after its first. Each is read or refused with a reason, and
 * the columns of one that is read are written and read again unchanged. */
#include "tools/migrate/files/records.h"
#include "base/escape.h"
#include "target.h"

#define START "{\"format\":\"colonnade-export\",\"version\":1}"
#define SCHEMA                                                                                     \
    "{\"schema\":{\"name\":\"K\",\"cf_defs\":[{\"keyspace\":\"K\",\"name\":\"F\"},"                \
    "{\"keyspace\":\"K\",\"name\":\"S\",\"column_type\":\"Super\"},"                               \
    "{\"keyspace\":\"K\",\"name\":\"C\",\"default_validation_class\":\"CounterColumnType\"}]}}"

static void check_round_trip(ClnExportReader *reader, ClnMoveBatch *row)
{
    ClnCapture capture;
    cln_records_print_batch(cln_capture_begin(&capture), row);
    g_autofree char *line = cln_capture_end(&capture);
    g_autoptr(ClnMoveBatch) again = NULL;
    g_assert_true(cln_records_read(reader, cln_bytes_of(line), &again, NULL));
    g_assert_cmpuint(again ? again->columns->len : 0, ==, row->columns->len);
    for (guint i = 0; again && i < row->columns->len; i++) {
        const ClnMoveColumn *a = cln_move_batch_at(row, i), *b = cln_move_batch_at(again, i);
        g_assert_true(cln_move_column_same_parent(a, b) && cln_bytes_equal(a->name, b->name));
        g_assert_true(cln_bytes_equal(a->value, b->value) && a->timestamp == b->timestamp);
        g_assert_true(a->expiry == b->expiry && a->expires_at == b->expires_at);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_auto(ClnExportReader) reader = {&(ClnMoveFilter){0}};
    ClnBytes input = cln_bytes(data, size);
    cln_records_are_sstable(input);
    g_assert_true(cln_records_read(&reader, cln_bytes_of(START), NULL, NULL));
    g_assert_true(cln_records_read(&reader, cln_bytes_of(SCHEMA), NULL, NULL));
    while (input.len) {
        g_autoptr(GError) error = NULL;
        g_autoptr(ClnMoveBatch) row = NULL;
        gboolean is_read = cln_records_read(&reader, take_field(&input, '\n'), &row, &error);
        g_assert_true(is_read == !error);
        g_assert_true(!error || g_utf8_validate(error->message, -1, NULL));
        if (row)
            check_round_trip(&reader, row);
    }
    return 0;
}
