/* The import command: from a file to a server. The main thread parses the lines, and worker threads
 * write the batches. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "tools/migrate/files/records.h"
#include "tools/migrate/preflight.h"
#include "tools/migrate/remote/topology.h"
#include "tools/migrate/target/create.h"
#include "tools/migrate/target/writer.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

enum {
    PIECE_SIZE = 256 * 1024,
    SNIFF_SIZE = 4096, /* enough bytes to recognize the kind of a file */
};

/* Lines */

typedef struct {
    int fd;
    const char *name;
    ClnBuffer buffer;
    gsize at; /* the offset of the next line in the buffer */
    gboolean has_ended;
    guint64 line, taken, size;
} ImportInput;

static gboolean read_more(ImportInput *input, GError **error)
{
    ClnBuffer *buffer = &input->buffer;
    if (input->at)
        memmove(buffer->data, buffer->data + input->at, buffer->len -= input->at);
    input->at = 0;
    guint8 *room = cln_buffer_reserve(buffer, PIECE_SIZE);
    gssize got = TEMP_FAILURE_RETRY(read(input->fd, room, PIECE_SIZE));
    if (got < 0)
        return cln_files_fail(error, "read", input->name);
    buffer->len += (gsize)got;
    input->has_ended = !got;
    return TRUE;
}

/* Sets *@out to the next line, which is valid until the next call, or to absent at the end. */
static gboolean next_line(ImportInput *input, ClnBytes *out, GError **error)
{
    input->line++;
    for (gsize searched = 0;;) {
        ClnBytes rest = cln_bytes_after(cln_buffer_bytes(&input->buffer), input->at);
        const guint8 *end = memchr(rest.data + searched, '\n', rest.len - searched);
        searched = end ? (gsize)(end - rest.data) + 1 : rest.len;
        if (searched > (gsize)CLN_MAX_EXPORT_LINE_MB << 20)
            return cln_invalid(error, "it is longer than %d MB", CLN_MAX_EXPORT_LINE_MB);
        if (end || input->has_ended) {
            *out = searched ? cln_bytes(rest.data, searched) : CLN_ABSENT;
            input->at += searched;
            input->taken += searched;
            return TRUE;
        }
        if (!read_more(input, error))
            return FALSE;
    }
}

/* If a file that begins with @start is compressed or is UTF-16, returns advice on how to convert
 * it. Otherwise returns NULL. */
static const char *find_encoding(ClnBytes start)
{
    static const struct {
        const char *magic, *kind;
    } kinds[] = {
        {"\x1F\x8B", "compressed; pipe it through zcat"},
        {"BZh", "compressed; pipe it through bzcat"},
        {"\xFD\x37zXZ", "compressed; pipe it through xzcat"},
        {"\x28\xB5\x2F\xFD", "compressed; pipe it through zstdcat"},
        {"\xFF\xFE", "UTF-16; pipe it through iconv -f UTF-16 -t UTF-8"},
        {"\xFE\xFF", "UTF-16; pipe it through iconv -f UTF-16 -t UTF-8"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (cln_bytes_has_prefix(start, cln_bytes_of(kinds[i].magic)))
            return kinds[i].kind;
    }
    return NULL;
}

static gboolean check_start(ImportInput *input, GError **error)
{
    while (input->buffer.len < SNIFF_SIZE && !input->has_ended) {
        if (!read_more(input, error))
            return FALSE;
    }
    const char *encoding = find_encoding(cln_buffer_bytes(&input->buffer));
    if (encoding)
        return cln_invalid(error, "%s is %s", input->name, encoding);
    if (cln_bytes_has_prefix(cln_buffer_bytes(&input->buffer), cln_bytes_of(BYTE_ORDER_MARK)))
        input->at = strlen(BYTE_ORDER_MARK);
    return !cln_records_are_sstable(cln_buffer_bytes(&input->buffer)) ||
           cln_invalid(error,
                       "%s is the output of sstable2json, which in Cassandra 0.6 omits the "
                       "deletion of rows, so deleted rows would come back; "
                       "start that Cassandra, and use \"colonnade copy\"",
                       input->name);
}

/* Records */

static gboolean write_batch(gpointer writer, ClnMoveBatch *batch, GError **error)
{
    return cln_move_write(writer, batch, error);
}

/* Checks the target and creates what it lacks, once the file's whole schema has been read. Sets
 * *@target to the target's schema, except in a dry run. */
static gboolean prepare(ClnMove *move, const ImportInput *input, ClnMoveSchema *source,
                        ClnMoveSchema **target, GError **error)
{
    ClnRemote *to = &move->to;
    if (!cln_preflight_names(&move->filter, source, input->name, NULL, error) ||
        !cln_identify(to, error))
        return FALSE;
    g_autoptr(ClnMoveSchema) existing = cln_discover_target_schema(to, source, error);
    if (!existing || !cln_preflight_target(move, source, existing, error))
        return FALSE;
    cln_preflight_print(move, source, existing);
    if (!move->is_dry_run)
        *target = cln_move_create_schema(to, source, existing, &move->stats, error);
    return move->is_dry_run || *target;
}

static gboolean import_all(ClnMove *move, ImportInput *input, GError **error)
{
    g_auto(ClnExportReader) reader = {&move->filter};
    g_autoptr(ClnMoveSchema) target = NULL;
    ClnMoveWriter writer = {&move->to, NULL, move->overrides.overwrite_counters};
    gboolean is_prepared = FALSE;
    const ClnMoveSink sink = {write_batch, .data = &writer, .expects_duplicates = TRUE};
    g_autoptr(ClnMovePipeline) pipeline = cln_pipeline_new(&move->limits, sink, &move->stats);
    g_autoptr(GError) bad_line = NULL;
    cln_pipeline_begin(pipeline, input->name, NULL);
    for (ClnBytes line; next_line(input, &line, &bad_line) && line.data;) {
        g_autoptr(ClnMoveBatch) row = NULL;
        if (!cln_records_read(&reader, line, &row, &bad_line))
            break;
        if ((reader.has_rows || reader.has_ended) && !is_prepared) {
            is_prepared = prepare(move, input, reader.schema, &target, error);
            if (!is_prepared)
                return FALSE;
        }
        cln_pipeline_set_fraction(pipeline,
                                  input->size ? (double)input->taken / (double)input->size : -1);
        for (guint i = 0; row && row->family->counterpart && i < row->columns->len; i++) {
            if (!cln_pipeline_push(pipeline, row->family, cln_move_batch_at(row, i), error))
                return FALSE;
        }
    }
    if (!cln_pipeline_drain(pipeline, error))
        return FALSE;
    if (bad_line)
        return cln_invalid(error, "%s, line %" G_GUINT64_FORMAT ": %s", input->name, input->line,
                           bad_line->message);
    if (!reader.has_ended)
        return cln_invalid(
            error, "%s is cut short: it has no last record, after %" G_GUINT64_FORMAT " lines",
            input->name, input->line - 1);
    if (reader.left_out)
        g_warning("the export had left out %" G_GINT64_FORMAT " columns or families",
                  reader.left_out);
    move->stats.problems += (guint64)reader.left_out;
    return TRUE;
}

gboolean cln_move_import(ClnMove *move, GError **error)
{
    const char *path = move->path;
    ImportInput input = {path ? open(path, O_RDONLY | O_CLOEXEC) : STDIN_FILENO,
                         path ? path : "the standard input"};
    struct stat status;
    if (input.fd < 0)
        return cln_files_fail(error, "read", path);
    if (!fstat(input.fd, &status) && S_ISREG(status.st_mode))
        input.size = (guint64)status.st_size;
    gboolean is_done = check_start(&input, error) && import_all(move, &input, error);
    cln_buffer_clear(&input.buffer);
    if (path)
        close(input.fd);
    return is_done;
}
