#include "tools/shell/read-back.h"

#include "tools/shell/error.h"

enum {
    MAX_READ_BACK = 100, /* columns that are checked in a deleted range */
};

#define ADVICE "; add \"timestamp N\" with a higher one"

/* Returns NULL, after a warning, if the read fails. */
static ClnShellPage *read_back(ClnShellBackend *backend, const ClnShellParent *parent,
                               const ClnShellSelection *names)
{
    g_autoptr(ClnShellPage) page = cln_shell_page_new();
    g_autoptr(GError) error = NULL;
    if (cln_backend_slice(backend, parent, names, MAX_READ_BACK, page, &error))
        return g_steal_pointer(&page);
    g_prefix_error(&error, "warning: the write was acknowledged, but could not be read back: ");
    cln_shell_report(error);
    return NULL;
}

/* Fails if a column's timestamp is in the future. The statement's own @timestamp does not count as
 * that, although it is ahead of the clock if the clock has been set back. */
static gboolean check_none_ahead(const GArray *found, gint64 timestamp, GError **error)
{
    gint64 now = MAX(g_get_real_time(), timestamp);
    for (guint i = 0; i < found->len; i++) {
        const ClnShellItem *item = &g_array_index(found, ClnShellItem, i);
        if (item->children && !check_none_ahead(item->children, timestamp, error))
            return FALSE;
        if (!item->children && item->timestamp > now)
            return cln_shell_fail(error, CLN_SHELL_NO_EFFECT,
                                  "the statement had no effect on column %s, whose timestamp "
                                  "%" G_GINT64_FORMAT " is ahead of this machine's clock" ADVICE,
                                  CLN_QUOTE(item->name), item->timestamp);
    }
    return TRUE;
}

/* Servers count a TTL from the start of the second in which the write arrives. */
static gboolean may_have_expired(const ClnShellParent *parent, const ClnShellItem *column)
{
    gint32 ttl = column->ttl ? column->ttl : parent->family->default_ttl;
    return ttl && g_get_real_time() / G_USEC_PER_SEC >= column->timestamp / G_USEC_PER_SEC + ttl;
}

static gboolean check_columns(ClnShellBackend *backend, const ClnShellParent *parent,
                              const GArray *columns, GError **error)
{
    const ClnShellItem *first = &g_array_index(columns, ClnShellItem, 0);
    g_autoptr(GArray) names = g_array_new(FALSE, FALSE, sizeof(ClnBytes));
    for (guint i = 0; i < columns->len; i++)
        g_array_append_val(names, g_array_index(columns, ClnShellItem, i).name);
    g_autoptr(ClnShellPage) page = read_back(backend, parent, &(ClnShellSelection){names});
    if (!page)
        return TRUE;
    /* A missing column is only a warning. A read cannot tell an earlier tombstone with a higher
     * timestamp from a delete that came just after the write. */
    g_autoptr(GError) warning = NULL;
    if (page->items->len < columns->len && !may_have_expired(parent, first)) {
        g_set_error(&warning, CLN_SHELL_ERROR, CLN_SHELL_NO_EFFECT,
                    "warning: the row has only %u of the statement's %u columns; the rest were "
                    "deleted or expired at once, or a delete with a higher timestamp hides them",
                    page->items->len, columns->len);
        cln_shell_report(warning);
    }
    return check_none_ahead(page->items, first->timestamp, error);
}

gboolean cln_shell_read_back_set(ClnShellBackend *backend, const ClnShellParent *parent,
                                 const GArray *items, GError **error)
{
    if (!cln_shell_parent_holds_super_columns(parent))
        return !items->len || check_columns(backend, parent, items, error);
    for (guint i = 0; i < items->len; i++) {
        const ClnShellItem *super = &g_array_index(items, ClnShellItem, i);
        if (!cln_shell_read_back_set(backend,
                                     &(ClnShellParent){parent->family, parent->key, super->name},
                                     super->children, error))
            return FALSE;
    }
    return TRUE;
}

gboolean cln_shell_read_back_del(ClnShellBackend *backend, const ClnShellParent *parent,
                                 const ClnShellSelection *names, gint64 timestamp, GError **error)
{
    g_autoptr(ClnShellPage) page = read_back(backend, parent, names);
    return !page || check_none_ahead(page->items, timestamp, error);
}
