/* subcolumns.h: a buffer for the columns of one super column. A store collects them all before it
 * passes them on, because the sink is told their number first, and because they go in forward order
 * even in a reversed slice.
 * Ownership: it copies names and values. All zeros is an empty buffer. Threads: one. */
#pragma once

#include "model/query.h"

typedef struct {
    ClnBuffer columns;  /* of ClnColumn; cln_subcolumns_emit sets their pointers */
    ClnBuffer contents; /* their names and values */
} ClnSubcolumns;

static inline void cln_subcolumns_clear(ClnSubcolumns *subcolumns)
{
    cln_buffer_clear(&subcolumns->columns);
    cln_buffer_clear(&subcolumns->contents);
}

static inline void cln_subcolumns_restart(ClnSubcolumns *subcolumns)
{
    subcolumns->columns.len = subcolumns->contents.len = 0;
}

static inline gboolean cln_subcolumns_is_empty(const ClnSubcolumns *subcolumns)
{
    return !subcolumns->columns.len;
}

/* A lower bound on the size of the reply: the names, the values and a timestamp for each column. */
static inline gsize cln_subcolumns_size(const ClnSubcolumns *subcolumns)
{
    return subcolumns->contents.len + subcolumns->columns.len / sizeof(ClnColumn) * sizeof(gint64);
}

/* Returns FALSE if there is no memory to add @column. */
static inline gboolean cln_subcolumns_try_reserve(ClnSubcolumns *subcolumns,
                                                  const ClnColumn *column)
{
    return cln_buffer_try_reserve(&subcolumns->contents, column->name.len + column->value.len) &&
           cln_buffer_try_reserve(&subcolumns->columns, sizeof *column);
}

static inline void cln_subcolumns_add(ClnSubcolumns *subcolumns, const ClnColumn *column)
{
    cln_buffer_append(&subcolumns->contents, column->name);
    cln_buffer_append(&subcolumns->contents, column->value);
    cln_buffer_append(&subcolumns->columns, cln_bytes(column, sizeof *column));
}

/* Passes the columns to @sink as the super column @name. Returns whether the sink wants more. */
static inline gboolean cln_subcolumns_emit(ClnSubcolumns *subcolumns, ClnBytes name,
                                           gboolean came_reversed, ClnSink *sink)
{
    ClnColumn *columns = (ClnColumn *)(void *)subcolumns->columns.data;
    guint count = (guint)(subcolumns->columns.len / sizeof *columns);
    const guint8 *contents = cln_buffer_bytes(&subcolumns->contents).data;
    for (guint i = 0; i < count; i++) {
        columns[i].name.data = contents;
        columns[i].value.data = contents + columns[i].name.len;
        contents += columns[i].name.len + columns[i].value.len;
    }
    gboolean wanted = sink->super(sink, name, count);
    for (guint i = 0; wanted && i < count; i++)
        wanted = sink->column(sink, &columns[came_reversed ? count - 1 - i : i]);
    return wanted;
}
