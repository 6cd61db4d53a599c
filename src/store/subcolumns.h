/* subcolumns.h: a buffer for the columns of one super column. A store collects them all before it
 * passes them on, because the sink is told their number first, and because they go in forward order
 * even in a reversed slice.
 * Ownership: it copies names and values. All zeros is an empty buffer. Threads: one. */
#pragma once

#include "model/query.h"

typedef struct {
    ClnBuffer columns;      /* of ClnColumn; cln_subcolumns_emit sets their pointers */
    ClnBuffer contents;     /* their names and values */
    ClnReservation *memory; /* where both are counted; may be NULL */
} ClnSubcolumns;

static inline void cln_subcolumns_clear(ClnSubcolumns *subcolumns)
{
    cln_reservation_clear_buffer(subcolumns->memory, &subcolumns->columns);
    cln_reservation_clear_buffer(subcolumns->memory, &subcolumns->contents);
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

/* Fails as cln_reservation_reserve does. */
static inline gboolean cln_subcolumns_add(ClnSubcolumns *subcolumns, const ClnColumn *column,
                                          GError **error)
{
    ClnReservation *memory = subcolumns->memory;
    if (!cln_reservation_reserve(memory, &subcolumns->contents,
                                 column->name.len + column->value.len, error) ||
        !cln_reservation_reserve(memory, &subcolumns->columns, sizeof *column, error))
        return FALSE;
    cln_buffer_append(&subcolumns->contents, column->name);
    cln_buffer_append(&subcolumns->contents, column->value);
    cln_buffer_append(&subcolumns->columns, cln_bytes(column, sizeof *column));
    return TRUE;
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
