/* The statements get, list and count.
 *
 * Thrift ranges include their start. So the last item of a full page is held back, and read again
 * as the first item of the next page. This also tells the printer which item is the very last. */

#include <errno.h>

#include "base/escape.h"
#include "tools/shell/error.h"
#include "tools/shell/statements.h"

enum {
    MIN_PAGE_SIZE = 2, /* one item to print and one to hold back */
    NAMES_PER_PAGE = 500,
    ROWS_PER_PAGE = 100,
    NAMES_PER_SCANNED_ROW = 50,
};

typedef struct {
    ClnShell *shell;
    const ClnShellTarget *target;
    const ClnShellPrinter *printer; /* NULL to count without printing */
    const ClnType *as;              /* may be NULL */
    gint64 max_names;               /* the limit for each row */
    gint64 row;                     /* rows finished, or CLN_ONLY_ROW */
    gint64 names;                   /* names finished in the current row */
} ReadState;

static gboolean check_can_continue(const ReadState *state, GError **error)
{
    if (state->shell->is_interrupted)
        return cln_shell_fail(error, CLN_SHELL_INTERRUPTED, "interrupted");
    return !ferror(stdout) ||
           cln_shell_refuse(error, "could not print the result: %s", g_strerror(errno));
}

/* Returns FALSE if *@count cannot be made smaller. */
static gboolean halve(gint32 *count)
{
    if (*count <= MIN_PAGE_SIZE)
        return FALSE;
    *count = MAX(*count / 2, MIN_PAGE_SIZE);
    return TRUE;
}

/* While the reply would be too large, changes @request to ask for fewer names, then fewer rows. */
static gboolean read_page(ClnShell *shell, ClnThriftRequest *request, ClnShellPage *out,
                          GError **error)
{
    ClnSlicePredicate *slice = &request->predicate;
    GError *problem = NULL;
    while (!cln_backend_read(shell, request, out, &problem)) {
        gboolean is_too_large = g_error_matches(problem, CLN_SHELL_ERROR, CLN_SHELL_TOO_LARGE);
        if (!is_too_large ||
            !((!slice->has_names && halve(&slice->count)) || halve(&request->row_count))) {
            g_propagate_error(error, problem);
            return FALSE;
        }
        g_clear_error(&problem);
    }
    return TRUE;
}

/* One row */

/* Whether another page is needed after @items, for which @count items were requested. */
static gboolean has_more(const ReadState *state, const GArray *items, gint32 count)
{
    return !state->target->slice.has_names && items->len >= (guint)count &&
           state->names + count < state->max_names;
}

static gboolean print_items(ReadState *state, const ClnShellParent *parent, const GArray *items,
                            gboolean hold_back, GError **error)
{
    /* For a list of names the server ignores direction and limit, so both are applied here. */
    gboolean backwards = state->target->slice.has_names && state->target->slice.is_reversed;
    guint count = (guint)MIN(items->len - (guint)hold_back, state->max_names - state->names);
    for (guint i = 0; i < count; i++, state->names++) {
        if (!check_can_continue(state, error))
            return FALSE;
        if (!state->printer)
            continue;
        if (!state->names)
            state->printer->begin_row(parent, state->row);
        state->printer->item(
            parent, &g_array_index(items, ClnShellItem, backwards ? items->len - 1 - i : i),
            state->as, state->names, !hold_back && i + 1 == count);
    }
    return TRUE;
}

static ClnBytes keep_last_name(const ClnShellPage *page, ClnBuffer *kept)
{
    cln_buffer_set(kept, g_array_index(page->items, ClnShellItem, page->items->len - 1).name);
    return cln_buffer_bytes(kept);
}

static gboolean read_row(ReadState *state, const ClnShellParent *parent, GError **error)
{
    ClnThriftRequest request = cln_backend_request(state->shell, CLN_METHOD_GET_SLICE, parent);
    ClnSlicePredicate *rest = &request.predicate;
    *rest = state->target->slice;
    g_auto(ClnBuffer) start = {0};
    for (rest->count = NAMES_PER_PAGE;;) {
        g_auto(ClnShellPage) page = {0};
        rest->count = (gint32)MIN(rest->count, state->max_names - state->names);
        if (!read_page(state->shell, &request, &page, error))
            return FALSE;
        gboolean more = has_more(state, page.items, rest->count);
        if (!print_items(state, parent, page.items, more, error))
            return FALSE;
        if (!more)
            return TRUE;
        rest->start = keep_last_name(&page, &start);
    }
}

/* Many rows. A row with no selected columns, such as a deleted one, is left out. */

static gboolean print_row(ReadState *state, const ClnShellItem *row, gint32 count, GError **error)
{
    ClnShellParent parent = state->target->parent;
    parent.key = row->name;
    if (!(has_more(state, row->children, count)
              ? read_row(state, &parent, error)
              : print_items(state, &parent, row->children, FALSE, error)))
        return FALSE;
    if (state->names && state->printer)
        state->printer->end_row(&parent, state->row, state->names);
    state->row += state->names > 0;
    state->names = 0;
    return check_can_continue(state, error);
}

static ClnThriftRequest request_rows(const ReadState *state)
{
    const ClnShellTarget *target = state->target;
    ClnThriftRequest request =
        cln_backend_request(state->shell, CLN_METHOD_GET_RANGE_SLICES, &target->parent);
    request.predicate = target->slice;
    request.predicate.count = (gint32)MIN(NAMES_PER_SCANNED_ROW, state->max_names);
    request.start = target->first_key;
    request.end = target->last_key;
    request.row_count = ROWS_PER_PAGE;
    if (target->conditions) {
        request.filters = (const ClnIndexExpression *)target->conditions->data;
        request.n_filters = target->conditions->len;
    }
    return request;
}

static gboolean read_rows(ReadState *state, gint64 limit, GError **error)
{
    ClnThriftRequest request = request_rows(state);
    g_auto(ClnBuffer) start = {0};
    while (state->row < limit) {
        g_auto(ClnShellPage) page = {0};
        if (!read_page(state->shell, &request, &page, error))
            return FALSE;
        gboolean more = page.items->len >= (guint)request.row_count;
        for (guint i = 0; i + (guint)more < page.items->len && state->row < limit; i++) {
            const ClnShellItem *row = &g_array_index(page.items, ClnShellItem, i);
            if (!print_row(state, row, request.predicate.count, error))
                return FALSE;
        }
        if (!more)
            break;
        request.start = keep_last_name(&page, &start);
    }
    return TRUE;
}

/* The commands */

static gboolean abandon(const ReadState *state)
{
    if (state->printer->abandon && (state->names || state->row > 0))
        state->printer->abandon();
    return FALSE;
}

/* Called when get found nothing. That is fine for a row, a list or a range, but it is an error if
 * the path names one column or super column. */
static gboolean check_may_be_empty(const ClnShellTarget *target, GError **error)
{
    ClnBytes name = cln_shell_target_only_name(target);
    if (target->has_slice ? !name.data : !target->parent.super_column.data)
        return TRUE;
    ClnCapture capture;
    cln_shell_parent_print(cln_capture_begin(&capture), &target->parent, name);
    g_autofree char *path = cln_capture_end(&capture);
    return cln_shell_fail(error, CLN_SHELL_NOT_FOUND, "there is no %s %s",
                          name.data ? "column" : "super column", path);
}

gboolean cln_shell_get(ClnShell *shell, const ClnShellCommand *command,
                       const ClnShellTarget *target, GError **error)
{
    ReadState state = {shell, target, shell->printer, command->as, command->limit, CLN_ONLY_ROW};
    if (!read_row(&state, &target->parent, error))
        return abandon(&state);
    if (!state.names) {
        if (!check_may_be_empty(target, error))
            return FALSE;
        shell->printer->begin_row(&target->parent, CLN_ONLY_ROW);
    }
    shell->printer->end_row(&target->parent, CLN_ONLY_ROW, state.names);
    return TRUE;
}

gboolean cln_shell_list(ClnShell *shell, const ClnShellCommand *command,
                        const ClnShellTarget *target, GError **error)
{
    ReadState state = {shell, target, shell->printer, command->as, command->columns};
    if (!read_rows(&state, command->limit, error))
        return abandon(&state);
    shell->printer->end_list(state.row);
    return TRUE;
}

static gboolean count_on_server(ClnShell *shell, const ClnShellParent *parent, GError **error)
{
    ClnThriftRequest request = cln_backend_request(shell, CLN_METHOD_GET_COUNT, parent);
    request.predicate.count = G_MAXINT32;
    ClnValue result;
    if (!cln_backend_call(shell, request, &result, error))
        return FALSE;
    shell->printer->count(cln_value_i32(result, 0));
    return TRUE;
}

gboolean cln_shell_count(ClnShell *shell, const ClnShellCommand *command G_GNUC_UNUSED,
                         const ClnShellTarget *target, GError **error)
{
    gboolean is_row = target->parent.key.data && !target->conditions;
    if (is_row && !target->has_slice)
        return count_on_server(shell, &target->parent, error);
    ReadState state = {shell, target, .max_names = is_row ? CLN_NO_LIMIT : 1};
    gboolean ok =
        is_row ? read_row(&state, &target->parent, error) : read_rows(&state, CLN_NO_LIMIT, error);
    if (ok)
        shell->printer->count(is_row ? state.names : state.row);
    return ok;
}
