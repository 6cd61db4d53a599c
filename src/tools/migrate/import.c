/* From a file to a server. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "tools/migrate/deliver.h"
#include "tools/migrate/identify.h"
#include "tools/migrate/move.h"
#include "tools/migrate/plan.h"
#include "tools/migrate/provide.h"
#include "tools/migrate/records.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

enum {
    PIECE_SIZE = 256 * 1024,
    TELLING_START = 4096, /* is enough to know a file by */
};

/* Lines */

typedef struct {
    int fd;
    const char *name;
    ClnBuffer buffer;
    gsize at; /* of the next line */
    gboolean has_ended;
    guint64 line, taken, size;
} Input;

static gboolean read_more(Input *input, GError **error)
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

/* *@out is absent at the end. */
static gboolean next_line(Input *input, ClnBytes *out, GError **error)
{
    input->line++;
    for (gsize searched = 0;;) {
        ClnBytes rest = cln_bytes_after(cln_buffer_bytes(&input->buffer), input->at);
        const guint8 *end = memchr(rest.data + searched, '\n', rest.len - searched);
        searched = end ? (gsize)(end - rest.data) + 1 : rest.len;
        if (searched > (gsize)CLN_LONGEST_LINE_MB << 20)
            return cln_invalid(error, "it is longer than %d MB", CLN_LONGEST_LINE_MB);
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

/* Returns what a file that begins with @start is instead of JSON Lines, or NULL. */
static const char *find_wrapping(ClnBytes start)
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

static gboolean check_start(Input *input, GError **error)
{
    while (input->buffer.len < TELLING_START && !input->has_ended) {
        if (!read_more(input, error))
            return FALSE;
    }
    const char *wrapping = find_wrapping(cln_buffer_bytes(&input->buffer));
    if (wrapping)
        return cln_invalid(error, "%s is %s", input->name, wrapping);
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

static gboolean deliver(gpointer delivery, ClnSheaf *sheaf, GError **error)
{
    return cln_deliver(delivery, sheaf, error);
}

/* Comes once the schema is whole. Leaves *@target NULL in a dry run. */
static gboolean prepare(ClnMove *move, const Input *input, ClnOutline *source, ClnOutline **target,
                        GError **error)
{
    ClnRemote *to = &move->to;
    if (!cln_preflight_names(&move->choice, source, input->name, NULL, error) ||
        !cln_identify(to, error))
        return FALSE;
    g_autoptr(ClnOutline) present = cln_survey_target(to, source, error);
    if (!present || !cln_preflight_target(to, source, present, &move->consent, &move->tally, error))
        return FALSE;
    cln_plan_print_server(to);
    cln_plan_print_families(source, present);
    if (!move->is_dry_run)
        *target = cln_provide(to, source, present, &move->tally, error);
    return move->is_dry_run || *target;
}

static gboolean import_all(ClnMove *move, Input *input, GError **error)
{
    g_auto(ClnRecordReader) reader = {&move->choice};
    g_autoptr(ClnOutline) target = NULL;
    ClnDelivery delivery = {&move->to, NULL, move->consent.overwrite_counters};
    gboolean is_prepared = FALSE;
    g_autoptr(ClnPump) pump =
        cln_pump_new(&move->pumping, (ClnOutlet){deliver, .data = &delivery}, &move->tally);
    g_autoptr(GError) bad_line = NULL;
    cln_pump_expect_repeats(pump);
    cln_pump_begin(pump, input->name, NULL);
    for (ClnBytes line; next_line(input, &line, &bad_line) && line.data;) {
        g_autoptr(ClnSheaf) row = NULL;
        if (!cln_records_read(&reader, line, &row, &bad_line))
            break;
        if ((reader.has_rows || reader.has_ended) && !is_prepared) {
            is_prepared = prepare(move, input, reader.outline, &target, error);
            if (!is_prepared)
                return FALSE;
        }
        cln_pump_set_share(pump, input->size ? (double)input->taken / (double)input->size : -1);
        for (guint i = 0; row && row->family->twin && i < row->data->len; i++) {
            if (!cln_pump_feed(pump, row->family, cln_sheaf_at(row, i), error))
                return FALSE;
        }
    }
    if (!cln_pump_drain(pump, error))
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
    move->tally.faults += (guint64)reader.left_out;
    return TRUE;
}

gboolean cln_move_import(ClnMove *move, const char *path, GError **error)
{
    Input input = {path ? open(path, O_RDONLY | O_CLOEXEC) : STDIN_FILENO,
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
