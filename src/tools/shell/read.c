/* A range includes its start. So the last item of a full page is held back, to be read again as the
 * first of the next, and whether an item is the very last is known before it is printed. */
#include "tools/shell/read.h"

#include <errno.h>

#include "base/escape.h"
#include "tools/shell/failure.h"
#include "tools/shell/target.h"

enum {
    SMALLEST_PAGE = 2, /* one to take and one to hold back */
    NAMES_PER_PAGE = 500,
    ROWS_PER_PAGE = 100,
    NAMES_PER_SCANNED_ROW = 50,
};

typedef struct {
    ClnShell *shell;
    const ClnTarget *target;
    const ClnView *view;   /* NULL only counts */
    const ClnNotation *as; /* may be NULL */
    gint64 most_names;     /* in each row */
    gint64 row;            /* how many are done, or CLN_ONLY_ROW */
    gint64 names;          /* how many of this row are done */
} Reader;

static gboolean may_go_on(const Reader *reader, GError **error)
{
    if (reader->shell->is_interrupted)
        return cln_shell_fail(error, CLN_SHELL_INTERRUPTED, "interrupted");
    return !ferror(stdout) ||
           cln_shell_refuse(error, "could not print the result: %s", g_strerror(errno));
}

/* After a reply that was too large, halves *@count if that can help. */
static gboolean shrink(const GError *problem, gint32 *count)
{
    if (!g_error_matches(problem, CLN_SHELL_ERROR, CLN_SHELL_TOO_LARGE) || *count <= SMALLEST_PAGE)
        return FALSE;
    *count = MAX(*count / 2, SMALLEST_PAGE);
    return TRUE;
}

static gboolean pass_on(GError **problem, GError **error)
{
    g_propagate_error(error, g_steal_pointer(problem));
    return FALSE;
}

/* One row */

/* Whether a range may go on past @items, of which @count were asked for. */
static gboolean has_more(const Reader *reader, const GArray *items, gint32 count)
{
    return !reader->target->names.names && items->len >= (guint)count &&
           reader->names + count < reader->most_names;
}

static gboolean take_items(Reader *reader, const ClnPlace *place, const GArray *items,
                           gboolean hold_back, GError **error)
{
    /* The server knows of no order or limit for a list of names. */
    gboolean backwards = reader->target->names.names && reader->target->names.reversed;
    guint count = (guint)MIN(items->len - (guint)hold_back, reader->most_names - reader->names);
    for (guint i = 0; i < count; i++, reader->names++) {
        if (!may_go_on(reader, error))
            return FALSE;
        if (!reader->view)
            continue;
        if (!reader->names)
            reader->view->begin_row(place, reader->row);
        reader->view->item(place,
                           &g_array_index(items, ClnItem, backwards ? items->len - 1 - i : i),
                           reader->as, reader->names, !hold_back && i + 1 == count);
    }
    return TRUE;
}

static ClnBytes keep_last_name(const ClnPage *page, ClnBuffer *kept)
{
    cln_buffer_set(kept, g_array_index(page->items, ClnItem, page->items->len - 1).name);
    return cln_buffer_bytes(kept);
}

static gboolean read_row(Reader *reader, const ClnPlace *place, GError **error)
{
    ClnBackend *backend = reader->shell->backend;
    ClnChoice rest = reader->target->names;
    g_auto(ClnBuffer) start = {0};
    for (gint32 count = NAMES_PER_PAGE;;) {
        g_autoptr(ClnPage) page = cln_page_new();
        g_autoptr(GError) problem = NULL;
        count = (gint32)MIN(count, reader->most_names - reader->names);
        if (!backend->slice(backend, place, &rest, count, page, &problem)) {
            if (!rest.names && shrink(problem, &count))
                continue;
            return pass_on(&problem, error);
        }
        gboolean more = has_more(reader, page->items, count);
        if (!take_items(reader, place, page->items, more, error))
            return FALSE;
        if (!more)
            return TRUE;
        *(rest.reversed ? &rest.high : &rest.low) = keep_last_name(page, &start);
    }
}

/* Many rows. One in which nothing is selected, as in a deleted row, is left out. */

static gboolean take_row(Reader *reader, const ClnItem *row, gint32 count, GError **error)
{
    ClnPlace place = reader->target->place;
    place.key = row->name;
    if (!(has_more(reader, row->children, count)
              ? read_row(reader, &place, error)
              : take_items(reader, &place, row->children, FALSE, error)))
        return FALSE;
    if (reader->names && reader->view)
        reader->view->end_row(&place, reader->row, reader->names);
    reader->row += reader->names > 0;
    reader->names = 0;
    return may_go_on(reader, error);
}

static gboolean read_rows(Reader *reader, gint64 limit, GError **error)
{
    ClnBackend *backend = reader->shell->backend;
    const ClnTarget *target = reader->target;
    ClnRows rest = target->rows;
    g_auto(ClnBuffer) start = {0};
    gint32 count = (gint32)MIN(NAMES_PER_SCANNED_ROW, reader->most_names);
    for (gint32 rows = ROWS_PER_PAGE; reader->row < limit;) {
        g_autoptr(ClnPage) page = cln_page_new();
        g_autoptr(GError) problem = NULL;
        if (!backend->scan(backend, &target->place, &rest, rows, &target->names, count, page,
                           &problem)) {
            if (shrink(problem, &count) || shrink(problem, &rows))
                continue;
            return pass_on(&problem, error);
        }
        gboolean more = page->items->len >= (guint)rows;
        for (guint i = 0; i + (guint)more < page->items->len && reader->row < limit; i++) {
            if (!take_row(reader, &g_array_index(page->items, ClnItem, i), count, error))
                return FALSE;
        }
        if (!more)
            break;
        rest.keys.low = keep_last_name(page, &start);
    }
    return TRUE;
}

/* The commands */

static Reader printing(ClnShell *shell, const ClnCommand *command, const ClnTarget *target)
{
    gboolean is_get = command->verb == CLN_VERB_GET && !command->where;
    return (Reader){
        .shell = shell,
        .target = target,
        .view = shell->view,
        .as = command->as,
        .most_names = is_get ? command->limit : command->columns,
        .row = is_get ? CLN_ONLY_ROW : 0,
    };
}

static gboolean abandon(const Reader *reader)
{
    if (reader->names || reader->row > 0)
        reader->view->abandon();
    return FALSE;
}

/* For a get that found nothing. An empty row or range is an answer; a missing name is not. */
static gboolean may_be_empty(const ClnTarget *target, GError **error)
{
    ClnBytes name = cln_target_only_name(target);
    if (target->has_names ? !name.data : !target->place.super_column.data)
        return TRUE;
    ClnCapture capture;
    cln_place_print(cln_capture_begin(&capture), &target->place, name);
    g_autofree char *path = cln_capture_end(&capture);
    return cln_shell_fail(error, CLN_SHELL_NOT_FOUND, "there is no %s %s",
                          name.data ? "column" : "super column", path);
}

gboolean cln_shell_get(ClnShell *shell, const ClnCommand *command, const ClnFamilyInfo *family,
                       GError **error)
{
    g_auto(ClnTarget) target = {0};
    if (!cln_target_resolve_row(command, family, &target, error))
        return FALSE;
    Reader reader = printing(shell, command, &target);
    if (!read_row(&reader, &target.place, error))
        return abandon(&reader);
    if (!reader.names) {
        if (!may_be_empty(&target, error))
            return FALSE;
        shell->view->begin_row(&target.place, CLN_ONLY_ROW);
    }
    shell->view->end_row(&target.place, CLN_ONLY_ROW, reader.names);
    return TRUE;
}

gboolean cln_shell_list(ClnShell *shell, const ClnCommand *command, const ClnFamilyInfo *family,
                        GError **error)
{
    g_auto(ClnTarget) target = {0};
    if (!cln_target_resolve(command, family, &target, error))
        return FALSE;
    Reader reader = printing(shell, command, &target);
    if (!read_rows(&reader, command->limit, error))
        return abandon(&reader);
    shell->view->end_list(reader.row);
    return TRUE;
}

static gboolean count_target(ClnShell *shell, const ClnTarget *target, gint64 *out, GError **error)
{
    gboolean is_row = target->place.key.data && !target->rows.conditions;
    if (is_row && !target->has_names)
        return shell->backend->count(shell->backend, &target->place, out, error);
    Reader reader = {shell, target, .most_names = is_row ? CLN_NO_LIMIT : 1};
    gboolean ok =
        is_row ? read_row(&reader, &target->place, error) : read_rows(&reader, CLN_NO_LIMIT, error);
    *out = is_row ? reader.names : reader.row;
    return ok;
}

gboolean cln_shell_count(ClnShell *shell, const ClnCommand *command, const ClnFamilyInfo *family,
                         GError **error)
{
    g_auto(ClnTarget) target = {0};
    gint64 count;
    if (!cln_target_resolve(command, family, &target, error) ||
        !count_target(shell, &target, &count, error))
        return FALSE;
    shell->view->count(count);
    return TRUE;
}
