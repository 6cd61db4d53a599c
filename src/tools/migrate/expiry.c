#include "tools/migrate/expiry.h"

#include "model/composite.h"
#include "tools/migrate/lookup.h"
#include "tools/migrate/query.h"

enum {
    MOST_PARTS = 16,
    MOST_AT_ONCE = 32,
    MOST_SKEW_SECONDS = 2, /* from rounding, and the time of a call */
};

/* A column as CQL names it. */
typedef struct {
    ClnBytes parts[MOST_PARTS]; /* the key's, then the clustering values */
    guint n_key, count;
    ClnBytes column;
} Address;

typedef gboolean (*Locate)(const ClnShape *family, const ClnDatum *datum, Address *out);

static gboolean is_open(const ClnDatum *datum)
{
    return datum->life == CLN_LIFE_RESTARTED;
}

static gboolean add_parts(Address *address, ClnBytes rest)
{
    while (rest.len >= 3 && rest.len - 3 >= cln_load_be(rest.data, 2) &&
           address->count < MOST_PARTS)
        address->parts[address->count++] = cln_composite_take(&rest);
    return !rest.len;
}

/* Adds @whole as the columns that the family lists in @member. */
static gboolean add_as(Address *address, const ClnShape *family, const char *member, ClnBytes whole)
{
    guint count = cln_json_count(family->def, member), before = address->count;
    if (count > 1)
        return add_parts(address, whole) && address->count - before == count &&
               address->count + 2 <= MOST_PARTS;
    address->parts[address->count++] = whole;
    return TRUE;
}

static gboolean locate_row(const ClnShape *family, const ClnDatum *datum, Address *out)
{
    out->count = 0;
    gboolean is_sound = add_as(out, family, "cql_key", datum->key);
    out->n_key = out->count;
    return is_sound;
}

/* Any column of a family is a row of CQL. */
static gboolean locate_cell(const ClnShape *family, const ClnDatum *datum, Address *out)
{
    const char *value = cln_json_text_of(family->def, "cql_value");
    out->column = cln_bytes_of(value ? value : "value");
    if (!locate_row(family, datum, out))
        return FALSE;
    if (!family->is_super)
        return add_as(out, family, "cql_clustering", datum->name);
    out->parts[out->count++] = datum->super;
    out->parts[out->count++] = datum->name;
    return TRUE;
}

/* One that is described is a column of CQL. */
static gboolean locate_described(const ClnShape *family, const ClnDatum *datum, Address *out)
{
    out->column = datum->name;
    for (guint i = 0; i < cln_json_count(family->def, "column_metadata"); i++) {
        const char *name = cln_json_text_of(
            cln_json_object(cln_json_at(family->def, "column_metadata", i)), "name");
        if (name && cln_bytes_equal(cln_bytes_of(name), datum->name))
            return !family->is_super && locate_row(family, datum, out);
    }
    return FALSE;
}

/* TTL() takes neither an element nor the mark of an INSERT; see model/table.h. */
static gboolean locate_in_table(const ClnShape *family, const ClnDatum *datum, Address *out)
{
    gboolean is_static =
        datum->name.len >= 2 && cln_load_be(datum->name.data, 2) == CLN_STATIC_MARKER;
    if (!locate_row(family, datum, out) ||
        !add_parts(out, cln_bytes_after(datum->name, is_static ? 2 : 0)) ||
        out->count != out->n_key + cln_json_count(family->def, "cql_clustering") + 1)
        return FALSE;
    out->column = out->parts[--out->count];
    if (is_static)
        out->count = out->n_key;
    return out->column.len > 0;
}

/* Asking. Columns that differ only in their last part share a query. */

static gboolean differ_last(const Address *a, const Address *b)
{
    for (guint i = 0; a->count == b->count && i + 1 < a->count; i++) {
        if (!cln_bytes_equal(a->parts[i], b->parts[i]))
            return FALSE;
    }
    return a->count == b->count && cln_bytes_equal(a->column, b->column);
}

static void append_part(GString *text, const ClnShape *family, const Address *address, guint part)
{
    gboolean is_key = part < address->n_key;
    const char *member = is_key ? "cql_key" : "cql_clustering";
    guint place = is_key ? part : part - address->n_key;
    g_autofree char *usual = cln_query_usual_name(is_key, place);
    cln_query_append_name(text,
                          cln_bytes_of(place < cln_json_count(family->def, member)
                                           ? cln_json_text(cln_json_at(family->def, member, place))
                                           : usual));
}

static char *write_query(const ClnShape *family, const Address *address, guint markers)
{
    GString *text = g_string_new("SELECT ");
    append_part(text, family, address, address->count - 1);
    g_string_append(text, ", TTL(");
    cln_query_append_name(text, address->column);
    g_string_append(text, "), WRITETIME(");
    cln_query_append_name(text, address->column);
    g_string_append(text, ") FROM ");
    cln_query_append_table(text, family->keyspace, family->name);
    for (guint i = 0; i < address->count; i++) {
        g_string_append(text, i ? " AND " : " WHERE ");
        append_part(text, family, address, i);
        g_string_append(text, i + 1 < address->count || markers == 1 ? " = ?" : " IN (?");
    }
    for (guint i = 1; i < markers; i++)
        g_string_append(text, i + 1 < markers ? ", ?" : ", ?)");
    return g_string_free(text, FALSE);
}

typedef struct {
    Address first;
    ClnDatum *data[MOST_AT_ONCE];
    ClnBytes lasts[MOST_AT_ONCE];
    guint count;
    gboolean *has_missed; /* is set by an answer that lacks one of them */
} Group;

/* A refusal only means that this server cannot tell. */
static gboolean ask(ClnRemoteLink *link, const ClnShape *family, Group *group, GError **error)
{
    guint count = group->count, shared = group->first.count - 1;
    if (!count)
        return TRUE;
    group->count = 0;
    ClnBytes values[MOST_PARTS + MOST_AT_ONCE];
    memcpy(values, group->first.parts, shared * sizeof *values);
    memcpy(values + shared, group->lasts, count * sizeof *values);
    g_autofree char *text = write_query(family, &group->first, count);
    g_autoptr(GError) cause = NULL;
    g_autoptr(GArray) rows = cln_remote_query(link, text, values, shared + count, 3, &cause);
    gint64 now = cln_now_in_seconds();
    for (guint at = 0; rows && at < rows->len; at += 3) {
        const ClnBytes *row = &g_array_index(rows, ClnBytes, at);
        for (guint i = 0; i < count && row[1].len == 4 && row[2].len == 8; i++) {
            ClnDatum *datum = group->data[i];
            if (!cln_bytes_equal(row[0], group->lasts[i]) ||
                cln_value_i64(row[2].data) != datum->timestamp)
                continue;
            datum->expires = MIN(datum->expires, now + cln_value_i32(row[1].data, 0));
            datum->life = CLN_LIFE_EXACT;
        }
    }
    for (guint i = 0; rows && i < count; i++)
        *group->has_missed |= is_open(group->data[i]);
    return !cln_remote_may_pass(cause) || cln_remote_pass_on(&cause, error);
}

static gboolean ask_all(ClnRemoteLink *link, ClnSheaf *sheaf, Locate locate, gboolean *has_missed,
                        GError **error)
{
    Group group = {.has_missed = has_missed};
    for (guint i = 0; i < sheaf->data->len; i++) {
        ClnDatum *datum = cln_sheaf_at(sheaf, i);
        if (!is_open(datum))
            continue;
        Address address = {0};
        if (!locate(sheaf->family, datum, &address))
            continue;
        if (group.count && (group.count == MOST_AT_ONCE || !differ_last(&group.first, &address)) &&
            !ask(link, sheaf->family, &group, error))
            return FALSE;
        group.first = address;
        group.data[group.count] = datum;
        group.lasts[group.count++] = address.parts[address.count - 1];
    }
    return ask(link, sheaf->family, &group, error);
}

/* CQL has no answer for a column that has expired since it was read, and its whole TTL would bring
 * it back. Nor has it for some that are live, so Thrift is asked which is which. */
static gboolean end_the_gone(ClnRemoteLink *link, ClnSheaf *sheaf, GError **error)
{
    g_autoptr(ClnSheaf) open = cln_sheaf_new(sheaf->family);
    for (guint i = 0; i < sheaf->data->len; i++) {
        if (is_open(cln_sheaf_at(sheaf, i)))
            g_array_append_vals(open->data, cln_sheaf_at(sheaf, i), 1);
    }
    if (!open->data->len)
        return TRUE;
    gint64 now = cln_now_in_seconds();
    g_autoptr(ClnSheaf) found = cln_lookup(link, sheaf->family, open, 0, open->data->len, error);
    for (guint i = 0, at = 0; found && i < sheaf->data->len; i++) {
        ClnDatum *datum = cln_sheaf_at(sheaf, i);
        if (!is_open(datum))
            continue;
        if (!cln_sheaf_at(found, at)->name.data && !cln_sheaf_at(open, at)->is_left_out) {
            datum->expires = now;
            datum->life = CLN_LIFE_EXACT;
        }
        at++;
    }
    return found != NULL;
}

/* Whether @datum was stamped, in microseconds, with the moment at which it was written. */
static gboolean is_stamped_by_clock(const ClnDatum *datum)
{
    return ABS(datum->expires - datum->ttl - datum->timestamp / G_USEC_PER_SEC) <=
           MOST_SKEW_SECONDS;
}

/* Cells of one row that were stamped in the same microsecond come from one statement. So a row
 * marker or an element expires with a column that has its timestamp and its TTL. */
static void follow_neighbours(ClnSheaf *sheaf, gboolean goes_back)
{
    const ClnDatum *known = NULL;
    for (guint i = 0; i < sheaf->data->len; i++) {
        ClnDatum *datum = cln_sheaf_at(sheaf, goes_back ? sheaf->data->len - 1 - i : i);
        if (is_open(datum) && known && known->timestamp == datum->timestamp &&
            known->ttl == datum->ttl && cln_datum_is_beside(known, datum)) {
            datum->expires = known->expires;
            datum->life = CLN_LIFE_EXACT;
        }
        if (datum->life == CLN_LIFE_EXACT && is_stamped_by_clock(datum))
            known = datum;
    }
}

gboolean cln_expiry_find(ClnRemote *remote, ClnSheaf *sheaf, GError **error)
{
    /* In front of a cluster, Colonnade gives the remaining TTL without being asked. */
    if (remote->asks_remaining_ttls || (remote->is_colonnade && !remote->is_embedded)) {
        for (guint i = 0; i < sheaf->data->len; i++) {
            if (is_open(cln_sheaf_at(sheaf, i)))
                cln_sheaf_at(sheaf, i)->life = CLN_LIFE_EXACT;
        }
        return TRUE;
    }
    g_autoptr(ClnRemoteLink) link = cln_remote_borrow(remote);
    gboolean has_missed = FALSE;
    gboolean is_asked = sheaf->family->is_table
                            ? ask_all(link, sheaf, locate_in_table, &has_missed, error)
                            : ask_all(link, sheaf, locate_cell, &has_missed, error) &&
                                  ask_all(link, sheaf, locate_described, &has_missed, error);
    if (sheaf->family->is_table && !remote->ignores_timestamps) {
        follow_neighbours(sheaf, FALSE);
        follow_neighbours(sheaf, TRUE);
    }
    return is_asked && (!has_missed || end_the_gone(link, sheaf, error));
}
