#include "tools/shell/effect.h"

#include "tools/shell/failure.h"

enum {
    MOST_SURVIVORS = 100, /* of a deleted range, that are looked at */
};

#define REMEDY "; add \"timestamp N\" with a higher one"

/* Returns NULL where that fails. */
static ClnPage *read_back(ClnBackend *backend, const ClnPlace *place, const ClnChoice *names)
{
    g_autoptr(ClnPage) page = cln_page_new();
    g_autoptr(GError) error = NULL;
    if (backend->slice(backend, place, names, MOST_SURVIVORS, page, &error))
        return g_steal_pointer(&page);
    g_prefix_error(&error, "warning: the write was acknowledged, but could not be read back: ");
    cln_shell_report(error);
    return NULL;
}

/* @timestamp is the statement's, which is ahead of the clock where that has stepped back. */
static gboolean check_none_ahead(const GArray *found, gint64 timestamp, GError **error)
{
    gint64 now = MAX(g_get_real_time(), timestamp);
    for (guint i = 0; i < found->len; i++) {
        const ClnItem *item = &g_array_index(found, ClnItem, i);
        if (item->children && !check_none_ahead(item->children, timestamp, error))
            return FALSE;
        if (!item->children && item->timestamp > now)
            return cln_shell_fail(error, CLN_SHELL_NO_EFFECT,
                                  "the statement had no effect on column %s, whose timestamp "
                                  "%" G_GINT64_FORMAT " is ahead of this machine's clock" REMEDY,
                                  CLN_QUOTE(item->name), item->timestamp);
    }
    return TRUE;
}

/* Servers count a TTL from the start of the second in which the write arrives. */
static gboolean may_have_expired(const ClnPlace *place, const ClnItem *column)
{
    gint32 ttl = column->ttl ? column->ttl : place->family->default_ttl;
    return ttl && g_get_real_time() / G_USEC_PER_SEC >= column->timestamp / G_USEC_PER_SEC + ttl;
}

static gboolean check_columns(ClnBackend *backend, const ClnPlace *place, const GArray *columns,
                              GError **error)
{
    const ClnItem *first = &g_array_index(columns, ClnItem, 0);
    g_autoptr(GArray) names = g_array_new(FALSE, FALSE, sizeof(ClnBytes));
    for (guint i = 0; i < columns->len; i++)
        g_array_append_val(names, g_array_index(columns, ClnItem, i).name);
    g_autoptr(ClnPage) page = read_back(backend, place, &(ClnChoice){names});
    if (!page)
        return TRUE;
    /* No read tells an earlier delete with a higher timestamp from one that came just afterwards.
     */
    g_autoptr(GError) doubt = NULL;
    if (page->items->len < columns->len && !may_have_expired(place, first)) {
        g_set_error(&doubt, CLN_SHELL_ERROR, CLN_SHELL_NO_EFFECT,
                    "warning: the row has only %u of the statement's %u columns; the rest were "
                    "deleted or expired at once, or a delete with a higher timestamp hides them",
                    page->items->len, columns->len);
        cln_shell_report(doubt);
    }
    return check_none_ahead(page->items, first->timestamp, error);
}

gboolean cln_effect_check_set(ClnBackend *backend, const ClnPlace *place, const GArray *items,
                              GError **error)
{
    if (!cln_place_holds_super_columns(place))
        return !items->len || check_columns(backend, place, items, error);
    for (guint i = 0; i < items->len; i++) {
        const ClnItem *super = &g_array_index(items, ClnItem, i);
        if (!cln_effect_check_set(backend, &(ClnPlace){place->family, place->key, super->name},
                                  super->children, error))
            return FALSE;
    }
    return TRUE;
}

gboolean cln_effect_check_del(ClnBackend *backend, const ClnPlace *place, const ClnChoice *names,
                              gint64 timestamp, GError **error)
{
    g_autoptr(ClnPage) page = read_back(backend, place, names);
    return !page || check_none_ahead(page->items, timestamp, error);
}
