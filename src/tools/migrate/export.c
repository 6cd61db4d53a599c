/* The export command: from a server to a file. Worker threads turn batches into text, and the main
 * thread writes that in order. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/escape.h"
#include "base/files.h"
#include "tools/migrate/files/records.h"
#include "tools/migrate/preflight.h"
#include "tools/migrate/remote/discovery.h"
#include "tools/migrate/remote/topology.h"
#include "tools/migrate/source/expiry.h"
#include "tools/migrate/source/scan.h"

typedef struct {
    ClnMove *move;
    const ClnMoveSchema *schema;
    FILE *out;
    const char *name;
} Export;

static gboolean format_batch(gpointer data, ClnMoveBatch *batch, GError **error)
{
    ClnCapture capture;
    if (!cln_expiry_find(&((Export *)data)->move->from, batch, error))
        return FALSE;
    cln_records_print_batch(cln_capture_begin(&capture), batch);
    batch->text = cln_capture_end(&capture);
    return TRUE;
}

static gboolean output_batch(gpointer data, ClnMoveBatch *batch, GError **error)
{
    const Export *export = data;
    return fputs(batch->text, export->out) >= 0 || cln_files_fail(error, "write", export->name);
}

static gboolean write_all(Export export, GError **error)
{
    ClnMove *move = export.move;
    g_autoptr(ClnMovePipeline) pipeline = cln_pipeline_new(
        &move->limits, (ClnMoveSink){format_batch, output_batch, &export}, &move->stats);
    cln_records_print_start(export.out, export.schema);
    for (guint i = 0; i < export.schema->families->len; i++) {
        if (!cln_move_scan(&move->from, export.schema, i, NULL, pipeline, error))
            return FALSE;
    }
    if (!cln_pipeline_drain(pipeline, error))
        return FALSE;
    cln_records_print_end(export.out, &move->stats);
    return (!fflush(export.out) && !ferror(export.out)) ||
           cln_files_fail(error, "write", export.name);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

/* Creates the file @partial, replacing one that a killed export has left. The file is locked until
 * it is closed, so that a second export to the same path is refused. */
static FILE *create_partial_file(const char *partial, GError **error)
{
    g_autoptr(FILE) earlier = fopen(partial, "r+e");
    if (earlier && flock(fileno(earlier), LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK) {
        g_set_error(error, CLN_ERROR, CLN_ERROR_SYSTEM, "another export is writing %s", partial);
        return NULL;
    }
    if (earlier || errno != ENOENT)
        unlink(partial);
    int fd = open(partial, O_WRONLY | O_CLOEXEC | O_CREAT | O_EXCL, 0600);
    FILE *out = fd < 0 ? NULL : fdopen(fd, "w");
    if (out)
        flock(fd, LOCK_EX); /* unchecked, as some file systems have no locks */
    else
        cln_files_fail(error, "write", partial);
    return out;
}

/* Writes to PATH.partial and then renames that, so an earlier export stays until this one is
 * complete. */
static gboolean replace(ClnMove *move, const ClnMoveSchema *schema, const char *path,
                        GError **error)
{
    g_autofree char *partial = g_strconcat(path, ".partial", NULL),
                    *folder = g_path_get_dirname(path);
    g_autoptr(FILE) out = create_partial_file(partial, error);
    if (!out)
        return FALSE;
    if (write_all((Export){move, schema, out, partial}, error) &&
        (!fsync(fileno(out)) || cln_files_fail(error, "write", partial)) &&
        (!rename(partial, path) || cln_files_fail(error, "replace", path)))
        return cln_files_sync_folder(folder, error);
    unlink(partial);
    return FALSE;
}

gboolean cln_move_export(ClnMove *move, GError **error)
{
    const char *path = move->path;
    ClnRemote *from = &move->from;
    g_autoptr(ClnMoveSchema) schema =
        cln_identify(from, error) ? cln_discover_schema(from, &move->filter, &move->stats, error)
                                  : NULL;
    struct stat status;
    if (!schema || !cln_preflight_names(&move->filter, schema, from->name, NULL, error) ||
        !cln_preflight_access(from, &move->filter, schema, error))
        return FALSE;
    cln_preflight_print(move, schema, NULL);
    if (!path)
        return write_all((Export){move, schema, stdout, "the standard output"}, error);
    g_autofree char *linked =
        g_file_test(path, G_FILE_TEST_IS_SYMLINK) ? realpath(path, NULL) : NULL;
    const char *file = linked ? linked : path;
    if (lstat(file, &status) || S_ISREG(status.st_mode))
        return replace(move, schema, file, error);
    /* A pipe, a device or a dangling symbolic link cannot be replaced, and is written directly. */
    int fd = open(path, O_WRONLY | O_CLOEXEC | O_CREAT | O_TRUNC, 0600);
    g_autoptr(FILE) out = fd < 0 ? NULL : fdopen(fd, "w");
    return out ? write_all((Export){move, schema, out, path}, error)
               : cln_files_fail(error, "write", path);
}
