/* The input is a list of edits of a valid segment of a backup, each an offset (1 byte) and a new
 * byte. The checksums of its headers are made right again. A reader then gives only valid commits,
 * in order, and if the segment is as it was, all of them. */
#include <glib/gstdio.h>

#include "store/embedded/backup/segment-reader.h"
#include "target.h"

enum {
    COMMITS = 2,
};

static void append_header(ClnBuffer *segment, GArray *headers, ClnBlockHeader header)
{
    g_array_append_val(headers, segment->len);
    cln_block_header_encode(header, cln_buffer_extend(segment, CLN_BLOCK_HEADER_SIZE));
}

static void build_segment(ClnBuffer *segment, GArray *headers)
{
    const ClnChange change = {cln_bytes_of("\1key"), CLN_CHANGE_PUT, cln_bytes_of("value")};
    const gsize size = cln_log_record_size((ClnChanges){&change, 1});
    append_header(segment, headers, (ClnBlockHeader){0});
    for (guint64 sequence = 1; sequence <= COMMITS; sequence++) {
        g_auto(ClnBuffer) commit = {0};
        cln_log_record_encode((ClnLogHeader){size, sequence}, (ClnChanges){&change, 1},
                              cln_buffer_extend(&commit, size));
        append_header(segment, headers, (ClnBlockHeader){size, cln_log_record_mark(commit.data)});
        cln_buffer_append(segment, cln_buffer_bytes(&commit));
    }
}

static void edit(ClnBuffer *segment, const GArray *headers, ClnBytes edits)
{
    for (; edits.len >= 2; edits = cln_bytes_after(edits, 2))
        segment->data[edits.data[0] % segment->len] = edits.data[1];
    for (guint i = 0; i < headers->len; i++) {
        guint8 *bytes = segment->data + g_array_index(headers, gsize, i);
        ClnBlockHeader header;
        cln_block_header_decode(bytes, &header);
        cln_block_header_encode(header, bytes);
    }
    /* A last byte cuts the segment short. */
    segment->len -= edits.len ? edits.data[0] % segment->len : 0;
}

/* Returns how many commits it has read, or -1 for an error. */
static gint read_segment(const char *folder, ClnSegmentName name, ClnBytes bytes)
{
    g_autofree char *path = cln_segment_path(folder, name);
    g_autoptr(GArray) segments = g_array_append_val(g_array_new(FALSE, FALSE, sizeof name), name);
    g_assert_true(
        g_file_set_contents_full(path, (const char *)bytes.data, (gssize)bytes.len, 0, 0600, NULL));
    g_auto(ClnSegmentReader) reader = {&(ClnTimeline){1, (char *)folder, segments}};
    gint commits = 0;
    while (!reader.is_at_end && cln_segment_reader_step(&reader, NULL)) {
        if (!reader.commit.data)
            continue;
        g_assert_true(cln_log_record_is_valid(reader.commit));
        g_assert_cmpuint(cln_log_record_header(reader.commit.data).sequence, ==, ++commits);
    }
    g_unlink(path);
    return reader.is_at_end ? commits : -1;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *folder = g_dir_make_tmp("colonnade-fuzz-XXXXXX", NULL);
    g_auto(ClnBuffer) segment = {0};
    g_autoptr(GArray) headers = g_array_new(FALSE, FALSE, sizeof(gsize));
    build_segment(&segment, headers);
    const ClnSegmentName whole = {1, .size = segment.len}, partial = {1};
    edit(&segment, headers, cln_bytes(data, size));
    gint in_whole = read_segment(folder, whole, cln_buffer_bytes(&segment));
    gint in_partial = read_segment(folder, partial, cln_buffer_bytes(&segment));
    g_assert_true(in_whole == COMMITS || (in_whole == -1 && size));
    g_assert_true(in_partial >= 0 && in_partial >= in_whole);
    g_rmdir(folder);
    return 0;
}
