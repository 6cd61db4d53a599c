/* From a server to a file. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/escape.h"
#include "base/files.h"
#include "tools/migrate/expiry.h"
#include "tools/migrate/identify.h"
#include "tools/migrate/move.h"
#include "tools/migrate/plan.h"
#include "tools/migrate/records.h"
#include "tools/migrate/survey.h"
#include "tools/migrate/walk.h"

typedef struct {
    ClnMove *move;
    const ClnOutline *outline;
    FILE *out;
    const char *name;
} Export;

static gboolean spell(gpointer data, ClnSheaf *sheaf, GError **error)
{
    ClnCapture capture;
    if (!cln_expiry_find(&((Export *)data)->move->from, sheaf, error))
        return FALSE;
    cln_records_print_sheaf(cln_capture_begin(&capture), sheaf);
    sheaf->text = cln_capture_end(&capture);
    return TRUE;
}

static gboolean put(gpointer data, ClnSheaf *sheaf, GError **error)
{
    const Export *export = data;
    return fputs(sheaf->text, export->out) >= 0 || cln_files_fail(error, "write", export->name);
}

static gboolean write_all(Export export, GError **error)
{
    ClnMove *move = export.move;
    g_autoptr(ClnPump) pump =
        cln_pump_new(&move->pumping, (ClnOutlet){spell, put, &export}, &move->tally);
    cln_records_print_start(export.out, export.outline);
    for (guint i = 0; i < export.outline->families->len; i++) {
        if (!cln_walk(&move->from, export.outline, i, NULL, pump, error))
            return FALSE;
    }
    if (!cln_pump_drain(pump, error))
        return FALSE;
    cln_records_print_end(export.out, &move->tally);
    return (!fflush(export.out) && !ferror(export.out)) ||
           cln_files_fail(error, "write", export.name);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

/* Makes the file, in place of any that a killed export has left, and locks it until it is closed.
 */
static FILE *claim(const char *partial, GError **error)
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
        flock(fd, LOCK_EX); /* which some file systems lack */
    else
        cln_files_fail(error, "write", partial);
    return out;
}

/* An earlier export stays until this one is whole. */
static gboolean replace(ClnMove *move, const ClnOutline *outline, const char *path, GError **error)
{
    g_autofree char *partial = g_strconcat(path, ".partial", NULL),
                    *folder = g_path_get_dirname(path);
    g_autoptr(FILE) out = claim(partial, error);
    if (!out)
        return FALSE;
    if (write_all((Export){move, outline, out, partial}, error) &&
        (!fsync(fileno(out)) || cln_files_fail(error, "write", partial)) &&
        (!rename(partial, path) || cln_files_fail(error, "replace", path)))
        return cln_files_sync_folder(folder, error);
    unlink(partial);
    return FALSE;
}

gboolean cln_move_export(ClnMove *move, const char *path, GError **error)
{
    ClnRemote *from = &move->from;
    g_autoptr(ClnOutline) outline =
        cln_identify(from, error) ? cln_survey(from, &move->choice, &move->tally, error) : NULL;
    struct stat status;
    if (!outline || !cln_preflight_names(&move->choice, outline, from->name, NULL, error) ||
        !cln_preflight_access(from, &move->choice, outline, error))
        return FALSE;
    cln_plan_print_server(from);
    cln_plan_print_families(outline, NULL);
    if (!path)
        return write_all((Export){move, outline, stdout, "the standard output"}, error);
    g_autofree char *linked =
        g_file_test(path, G_FILE_TEST_IS_SYMLINK) ? realpath(path, NULL) : NULL;
    const char *file = linked ? linked : path;
    if (lstat(file, &status) || S_ISREG(status.st_mode))
        return replace(move, outline, file, error);
    /* A pipe, a device, or a link to what has no name yet, is written as it is. */
    int fd = open(path, O_WRONLY | O_CLOEXEC | O_CREAT | O_TRUNC, 0600);
    g_autoptr(FILE) out = fd < 0 ? NULL : fdopen(fd, "w");
    return out ? write_all((Export){move, outline, out, path}, error)
               : cln_files_fail(error, "write", path);
}
