#include "tools/migrate/source/expiry.h"

#include "model/composite.h"
#include "tools/migrate/remote/lookup.h"
#include "tools/migrate/remote/query.h"

enum {
    MAX_PARTS = 16,
    MAX_COLUMNS_PER_QUERY = 32,
    MAX_SKEW_SECONDS = 2, /* allows for rounding, and for the time that a call takes */
};

/* Where CQL shows a Thrift column: the values of the primary key, and the name of a CQL column. */
typedef struct {
    ClnBytes parts[MAX_PARTS]; /* the partition key's values, then the clustering values */
    guint n_key, count;
    ClnBytes column;
} CqlAddress;

typedef gboolean (*CqlLocator)(const ClnMoveFamily *family, const ClnMoveColumn *column,
                               CqlAddress *out);

static gboolean is_inexact(const ClnMoveColumn *column)
{
    return column->expiry == CLN_EXPIRY_UPPER_BOUND;
}

static gboolean add_parts(CqlAddress *address, ClnBytes rest)
{
    while (rest.len >= 3 && rest.len - 3 >= cln_load_be(rest.data, 2) && address->count < MAX_PARTS)
        address->parts[address->count++] = cln_composite_take(&rest);
    return !rest.len;
}

/* Adds @whole as the values of the CQL columns that the family's definition lists in @member. If
 * there are several, @whole is a composite and is split. */
static gboolean add_as(CqlAddress *address, const ClnMoveFamily *family, const char *member,
                       ClnBytes whole)
{
    guint count = cln_json_count(family->def, member), before = address->count;
    if (count > 1)
        return add_parts(address, whole) && address->count - before == count &&
               address->count + 2 <= MAX_PARTS;
    address->parts[address->count++] = whole;
    return TRUE;
}

static gboolean locate_row(const ClnMoveFamily *family, const ClnMoveColumn *column,
                           CqlAddress *out)
{
    out->count = 0;
    gboolean is_valid = add_as(out, family, "cql_key", column->key);
    out->n_key = out->count;
    return is_valid;
}

/* In a compact table, each Thrift column is a CQL row. */
static gboolean locate_cell(const ClnMoveFamily *family, const ClnMoveColumn *column,
                            CqlAddress *out)
{
    const char *value = cln_json_get_string(family->def, "cql_value");
    out->column = cln_bytes_of(value ? value : "value");
    if (!locate_row(family, column, out))
        return FALSE;
    if (!family->is_super)
        return add_as(out, family, "cql_clustering", column->name);
    out->parts[out->count++] = column->super;
    out->parts[out->count++] = column->name;
    return TRUE;
}

/* A Thrift column that is declared in column_metadata is a CQL column of the same name. */
static gboolean locate_declared(const ClnMoveFamily *family, const ClnMoveColumn *column,
                                CqlAddress *out)
{
    out->column = column->name;
    for (guint i = 0; i < cln_json_count(family->def, "column_metadata"); i++) {
        const char *name =
            cln_json_get_string(cln_json_at(family->def, "column_metadata", i), "name");
        if (name && cln_bytes_equal(cln_bytes_of(name), column->name))
            return !family->is_super && locate_row(family, column, out);
    }
    return FALSE;
}

/* Locates a cell of a table that is not compact (see model/table.h). Fails for a collection's
 * element and for a row marker, since TTL() accepts neither. */
static gboolean locate_in_table(const ClnMoveFamily *family, const ClnMoveColumn *column,
                                CqlAddress *out)
{
    gboolean is_static =
        column->name.len >= 2 && cln_load_be(column->name.data, 2) == CLN_STATIC_MARKER;
    if (!locate_row(family, column, out) ||
        !add_parts(out, cln_bytes_after(column->name, is_static ? 2 : 0)) ||
        out->count != out->n_key + cln_json_count(family->def, "cql_clustering") + 1)
        return FALSE;
    out->column = out->parts[--out->count];
    if (is_static)
        out->count = out->n_key;
    return out->column.len > 0;
}

/* Querying. Columns whose addresses differ only in the last part share one query, through IN. */

static gboolean differ_only_in_last_part(const CqlAddress *a, const CqlAddress *b)
{
    for (guint i = 0; a->count == b->count && i + 1 < a->count; i++) {
        if (!cln_bytes_equal(a->parts[i], b->parts[i]))
            return FALSE;
    }
    return a->count == b->count && cln_bytes_equal(a->column, b->column);
}

static const char *part_name(ClnArena *arena, const ClnMoveFamily *family,
                             const CqlAddress *address, guint part)
{
    gboolean is_key = part < address->n_key;
    return cln_query_key_name(arena, family, is_key, is_key ? part : part - address->n_key);
}

static char *write_query(const ClnMoveFamily *family, const CqlAddress *address, guint markers)
{
    g_auto(ClnArena) arena = {0};
    const char *column =
        cln_query_name(&arena, (const char *)cln_arena_copy(&arena, address->column).data);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "SELECT %s, TTL(%s), WRITETIME(%s) FROM %s",
                    part_name(&arena, family, address, address->count - 1), column, column,
                    cln_query_table(&arena, family));
    for (guint i = 0; i < address->count; i++) {
        g_string_append(text, i ? " AND " : " WHERE ");
        g_string_append(text, part_name(&arena, family, address, i));
        g_string_append(text, i + 1 < address->count || markers == 1 ? " = ?" : " IN (?");
    }
    for (guint i = 1; i < markers; i++)
        g_string_append(text, i + 1 < markers ? ", ?" : ", ?)");
    return g_string_free(text, FALSE);
}

typedef struct {
    CqlAddress first;
    ClnMoveColumn *columns[MAX_COLUMNS_PER_QUERY];
    ClnBytes lasts[MAX_COLUMNS_PER_QUERY];
    guint count;
    gboolean *has_missed; /* set if a reply lacks one of the columns */
} TtlQuery;

/* Runs the query for @group, and empties the group. A refusal is not an error: it only means that
 * this server cannot give the TTLs. */
static gboolean query_ttls(ClnRemoteConnection *connection, const ClnMoveFamily *family,
                           TtlQuery *group, GError **error)
{
    guint count = group->count, shared = group->first.count - 1;
    if (!count)
        return TRUE;
    group->count = 0;
    ClnBytes values[MAX_PARTS + MAX_COLUMNS_PER_QUERY];
    memcpy(values, group->first.parts, shared * sizeof *values);
    memcpy(values + shared, group->lasts, count * sizeof *values);
    g_autofree char *text = write_query(family, &group->first, count);
    g_autoptr(GError) cause = NULL;
    g_autoptr(GArray) rows = cln_remote_query(connection, text, values, shared + count, 3, &cause);
    gint64 now = cln_now_in_seconds();
    for (guint at = 0; rows && at < rows->len; at += 3) {
        const ClnBytes *row = &g_array_index(rows, ClnBytes, at);
        for (guint i = 0; i < count && row[1].len == 4 && row[2].len == 8; i++) {
            ClnMoveColumn *column = group->columns[i];
            if (!cln_bytes_equal(row[0], group->lasts[i]) ||
                cln_value_i64(row[2].data) != column->timestamp)
                continue;
            column->expires_at = MIN(column->expires_at, now + cln_value_i32(row[1].data, 0));
            column->expiry = CLN_EXPIRY_EXACT;
        }
    }
    for (guint i = 0; rows && i < count; i++)
        *group->has_missed |= is_inexact(group->columns[i]);
    return !cln_remote_is_transient(cause) || cln_remote_propagate(&cause, error);
}

static gboolean query_all_ttls(ClnRemoteConnection *connection, ClnMoveBatch *batch,
                               CqlLocator locate, gboolean *has_missed, GError **error)
{
    TtlQuery group = {.has_missed = has_missed};
    for (guint i = 0; i < batch->columns->len; i++) {
        ClnMoveColumn *column = cln_move_batch_at(batch, i);
        if (!is_inexact(column))
            continue;
        CqlAddress address = {0};
        if (!locate(batch->family, column, &address))
            continue;
        if (group.count &&
            (group.count == MAX_COLUMNS_PER_QUERY ||
             !differ_only_in_last_part(&group.first, &address)) &&
            !query_ttls(connection, batch->family, &group, error))
            return FALSE;
        group.first = address;
        group.columns[group.count] = column;
        group.lasts[group.count++] = address.parts[address.count - 1];
    }
    return query_ttls(connection, batch->family, &group, error);
}

/* CQL returns nothing for a column that has expired since it was read, and writing it with its
 * whole TTL would bring it back. But CQL also returns nothing for some live columns. So this reads
 * them again through Thrift, and marks those that are gone as expiring now. */
static gboolean expire_missing(ClnRemoteConnection *connection, ClnMoveBatch *batch, GError **error)
{
    g_autoptr(ClnMoveBatch) inexact = cln_move_batch_new(batch->family);
    for (guint i = 0; i < batch->columns->len; i++) {
        if (is_inexact(cln_move_batch_at(batch, i)))
            g_array_append_vals(inexact->columns, cln_move_batch_at(batch, i), 1);
    }
    if (!inexact->columns->len)
        return TRUE;
    gint64 now = cln_now_in_seconds();
    g_autoptr(ClnMoveBatch) found =
        cln_lookup(connection, batch->family, inexact, 0, inexact->columns->len, error);
    for (guint i = 0, at = 0; found && i < batch->columns->len; i++) {
        ClnMoveColumn *column = cln_move_batch_at(batch, i);
        if (!is_inexact(column))
            continue;
        if (!cln_move_batch_at(found, at)->name.data &&
            !cln_move_batch_at(inexact, at)->is_left_out) {
            column->expires_at = now;
            column->expiry = CLN_EXPIRY_EXACT;
        }
        at++;
    }
    return found != NULL;
}

/* Whether the timestamp of @column is the time at which it was written, in microseconds. */
static gboolean is_stamped_by_clock(const ClnMoveColumn *column)
{
    return ABS(column->expires_at - column->ttl - column->timestamp / G_USEC_PER_SEC) <=
           MAX_SKEW_SECONDS;
}

/* Cells of one row that were written in the same microsecond come from one statement. So a row
 * marker or a collection's element expires together with a column that has the same timestamp and
 * TTL. */
static void infer_from_neighbours(ClnMoveBatch *batch, gboolean goes_back)
{
    const ClnMoveColumn *known = NULL;
    for (guint i = 0; i < batch->columns->len; i++) {
        ClnMoveColumn *column =
            cln_move_batch_at(batch, goes_back ? batch->columns->len - 1 - i : i);
        if (is_inexact(column) && known && known->timestamp == column->timestamp &&
            known->ttl == column->ttl && cln_move_column_same_parent(known, column)) {
            column->expires_at = known->expires_at;
            column->expiry = CLN_EXPIRY_EXACT;
        }
        if (column->expiry == CLN_EXPIRY_EXACT && is_stamped_by_clock(column))
            known = column;
    }
}

gboolean cln_expiry_find(ClnRemote *remote, ClnMoveBatch *batch, GError **error)
{
    /* In front of a cluster, Colonnade gives the remaining TTL without being asked. */
    if (remote->endpoint.wants_remaining_ttls || (remote->is_colonnade && !remote->is_embedded)) {
        for (guint i = 0; i < batch->columns->len; i++) {
            if (is_inexact(cln_move_batch_at(batch, i)))
                cln_move_batch_at(batch, i)->expiry = CLN_EXPIRY_EXACT;
        }
        return TRUE;
    }
    g_autoptr(ClnRemoteConnection) connection = cln_remote_borrow(remote);
    gboolean has_missed = FALSE;
    gboolean is_asked =
        batch->family->is_table
            ? query_all_ttls(connection, batch, locate_in_table, &has_missed, error)
            : query_all_ttls(connection, batch, locate_cell, &has_missed, error) &&
                  query_all_ttls(connection, batch, locate_declared, &has_missed, error);
    if (batch->family->is_table && !remote->ignores_timestamps) {
        infer_from_neighbours(batch, FALSE);
        infer_from_neighbours(batch, TRUE);
    }
    return is_asked && (!has_missed || expire_missing(connection, batch, error));
}
