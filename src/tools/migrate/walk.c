#include "tools/migrate/walk.h"

#include "tools/migrate/gauge.h"
#include "tools/migrate/query.h"
#include "tools/migrate/slices.h"

enum {
    GOOD_REPLY = 512 * 1024,
    FEWEST = 2, /* a page begins with what the last one ended in */
    FIRST_COUNT = 32,
    MOST_ROWS = 2048,
    MOST_IN_ROW = 1024, /* of a page of rows */
    MOST_IN_SLICE = 16384,
};

typedef struct {
    ClnRemoteLink *link;
    const ClnShape *family;
    ClnPump *pump;
    ClnGauge gauge;
    guint rows, in_row, in_slice; /* how many to ask for */
    ClnEntries entries;
    ClnBuffer key; /* of the last row that was read */
} Walk;

static const ClnStructSpec row_spec = {
    "KeySlice",
    {[1] = {"key", CLN_T_STRING, TRUE}, {"columns", CLN_T_LIST, TRUE}},
};

static void walk_clear(Walk *walk)
{
    cln_gauge_clear(&walk->gauge);
    cln_entries_clear(&walk->entries);
    cln_buffer_clear(&walk->key);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Walk, walk_clear)

/* The size of a page */

static void fit(guint *count, gsize reply_size, guint most)
{
    gsize fitting = (gsize)*count * GOOD_REPLY / reply_size;
    *count = (guint)CLAMP(fitting, FEWEST, MIN(2 * *count, most));
}

static gboolean shrink(guint *count, guint least)
{
    guint before = *count;
    *count = MAX(before / 4, MIN(least, before));
    return *count < before;
}

/* A page that takes too long may be too large as well. */
static gboolean wants_less(const Walk *walk, const GError *error)
{
    return walk->link->is_too_large || cln_error_is(error, CLN_ERROR_TIMED_OUT);
}

/* Only Colonnade lists super columns without their contents. Cassandra holds each whole anyway. */
static gboolean can_list_supers(const Walk *walk)
{
    const ClnRemote *remote = walk->link->remote;
    return walk->family->is_super && remote->is_colonnade &&
           cln_json_count(walk->family->def, "cql_key") == 1 &&
           cln_json_count(walk->family->def, "cql_clustering") >= 2;
}

static gboolean fail_at(const Walk *walk, const ClnDatum *parent, GError **cause, GError **error)
{
    g_autofree char *place = cln_datum_describe(walk->family, parent);
    g_prefix_error(cause, "could not read on from %s: ", place);
    return cln_remote_pass_on(cause, error);
}

/* Feeds the entries that were read, but for the one called @seen. */
static gboolean feed(Walk *walk, gboolean is_in_super, ClnBytes seen, GError **error)
{
    for (guint i = 0; i < walk->entries.data->len; i++) {
        const ClnDatum *datum = &g_array_index(walk->entries.data, ClnDatum, i);
        if (!(seen.data &&
              cln_bytes_equal(is_in_super ? datum->name : cln_datum_entry(datum), seen)) &&
            !cln_pump_feed(walk->pump, walk->family, datum, error))
            return FALSE;
    }
    return TRUE;
}

/* Within a row */

static void begin_slice(Walk *walk, const ClnDatum *parent, ClnBytes start, guint count)
{
    guint16 id;
    ClnBuffer *out = cln_slices_begin(walk->link, walk->family, parent, &id);
    cln_slices_put_range(out, id, start, count);
    cln_wire_number_field(out, id + 1, CLN_T_I32, walk->link->remote->level);
}

static gboolean ask_slice(Walk *walk, const ClnDatum *parent, ClnBytes start, GError **error)
{
    ClnRemoteLink *link = walk->link;
    GError *cause = NULL;
    ClnValue result;
    for (guint failures = 0;;) {
        begin_slice(walk, parent, start, walk->in_slice);
        link->takes_any_size =
            walk->in_slice == FEWEST && (parent->super.data || !can_list_supers(walk));
        if (cln_remote_try(link, CLN_T_LIST, &result, &cause))
            break;
        if (wants_less(walk, cause) && shrink(&walk->in_slice, FEWEST) && link->is_too_large)
            g_clear_error(&cause);
        else if (!cln_remote_back_off(link->remote, &failures, &cause))
            return fail_at(walk, parent, &cause, error);
    }
    if (!cln_entries_read(&walk->entries, &result, parent, error))
        return FALSE;
    if (walk->entries.count == walk->in_slice)
        fit(&walk->in_slice, link->reply.len, MOST_IN_SLICE);
    return TRUE;
}

/* Reads all that the row has from @start on. The releases that need this hold each row in memory to
 * compact it. */
static gboolean ask_rest(Walk *walk, const ClnDatum *parent, ClnBytes start, GError **error)
{
    GError *cause = NULL;
    ClnValue result;
    begin_slice(walk, parent, start, G_MAXINT32);
    walk->link->takes_any_size = TRUE;
    return cln_remote_call(walk->link, CLN_T_LIST, &result, &cause)
               ? cln_entries_read(&walk->entries, &result, parent, error)
               : fail_at(walk, parent, &cause, error);
}

/* Replaces @name by that of the next super column, or by nothing after the last. */
static gboolean find_super(Walk *walk, ClnBytes key, ClnBuffer *name, gboolean is_seen,
                           GError **error)
{
    const ClnShape *family = walk->family;
    ClnBytes column = cln_bytes_of(cln_json_text(cln_json_at(family->def, "cql_clustering", 0)));
    g_autofree char *type = cln_def_type(family->def, "comparator_type");
    g_autoptr(GString) text = g_string_new("SELECT ");
    cln_query_append_name(text, column);
    g_string_append(text, " FROM ");
    cln_query_append_table(text, family->keyspace, family->name);
    g_string_append(text, " WHERE ");
    cln_query_append_name(text,
                          cln_bytes_of(cln_json_text(cln_json_at(family->def, "cql_key", 0))));
    g_string_append(text, " = ?");
    if (name->len) {
        g_string_append(text, " AND ");
        cln_query_append_name(text, column);
        g_string_append_printf(text, " %s%s ?", g_str_has_prefix(type, "ReversedType") ? "<" : ">",
                               is_seen ? "" : "=");
    }
    g_string_append(text, " LIMIT 1");
    const ClnBytes values[] = {key, cln_buffer_bytes(name)};
    g_autoptr(GArray) rows =
        cln_remote_query(walk->link, text->str, values, name->len ? 2 : 1, 1, error);
    cln_buffer_set(name, rows && rows->len ? g_array_index(rows, ClnBytes, 0) : CLN_EMPTY);
    return rows != NULL;
}

/* Feeds what @parent has from @from on, or after that if it @is_seen. A short slice is not taken
 * for the end, since deletes can cut one of Cassandra's short. */
static gboolean walk_row(Walk *walk, const ClnDatum *parent, ClnBytes from, gboolean is_seen,
                         GError **error)
{
    g_auto(ClnBuffer) start = {0};
    for (cln_buffer_set(&start, from);; is_seen = TRUE) {
        g_autoptr(GError) cause = NULL;
        if (ask_slice(walk, parent, cln_buffer_bytes(&start), &cause)) {
            ClnBytes last = walk->entries.last,
                     seen = is_seen ? cln_buffer_bytes(&start) : CLN_ABSENT;
            if (!feed(walk, parent->super.data != NULL, seen, error))
                return FALSE;
            if (!last.data || (seen.data && cln_bytes_equal(last, seen)))
                return !cln_slices_may_be_short(walk->link->remote, walk->family) ||
                       (ask_rest(walk, parent, cln_buffer_bytes(&start), error) &&
                        feed(walk, FALSE, seen, error));
            cln_buffer_set(&start, last);
            continue;
        }
        if (!walk->link->is_too_large || parent->super.data || !can_list_supers(walk))
            return cln_remote_pass_on(&cause, error);
        if (!find_super(walk, parent->key, &start, is_seen, error))
            return FALSE;
        if (!start.len)
            return TRUE;
        if (!walk_row(walk, &(ClnDatum){parent->key, cln_buffer_bytes(&start)}, CLN_EMPTY, FALSE,
                      error))
            return FALSE;
        walk->in_slice = FEWEST;
    }
}

/* Across rows */

static void begin_rows(ClnRemoteLink *link, const ClnShape *family, ClnBytes start, guint rows,
                       guint in_row)
{
    guint16 id;
    ClnBuffer *out = cln_remote_begin_rows(link, family->keyspace, "get_range_slices", &id);
    cln_slices_put_parent(out, id++, family, CLN_ABSENT);
    cln_slices_put_range(out, id++, CLN_EMPTY, in_row);
    cln_wire_field(out, CLN_T_STRUCT, id++);
    cln_wire_bytes_field(out, 1, start);
    cln_wire_bytes_field(out, 2, CLN_EMPTY);
    cln_wire_number_field(out, 5, CLN_T_I32, rows);
    cln_wire_stop(out);
    cln_wire_number_field(out, id, CLN_T_I32, link->remote->level);
}

/* Only Colonnade lists rows without any of their columns. */
static guint find_least_in_row(const ClnRemote *remote)
{
    return remote->is_colonnade ? 0 : 1;
}

static gboolean ask_rows(Walk *walk, ClnValue *result, GError **error)
{
    ClnRemoteLink *link = walk->link;
    guint least_in_row = find_least_in_row(link->remote);
    GError *cause = NULL;
    for (guint failures = 0;;) {
        begin_rows(link, walk->family, cln_buffer_bytes(&walk->key), walk->rows, walk->in_row);
        link->takes_any_size = walk->rows == FEWEST && walk->in_row == least_in_row;
        if (cln_remote_try(link, CLN_T_LIST, result, &cause))
            return TRUE;
        if (wants_less(walk, cause) &&
            (shrink(&walk->rows, FEWEST) || shrink(&walk->in_row, least_in_row)) &&
            link->is_too_large)
            g_clear_error(&cause);
        else if (!cln_remote_back_off(link->remote, &failures, &cause))
            return fail_at(walk,
                           &(ClnDatum){walk->key.len ? cln_buffer_bytes(&walk->key) : CLN_ABSENT},
                           &cause, error);
    }
}

/* Reads the rows after the last one. A deleted row has no columns, but its key leads on. */
static gboolean walk_page(Walk *walk, gboolean *has_ended, GError **error)
{
    ClnValue result = NULL;
    ClnItems rows;
    if (!ask_rows(walk, &result, error) ||
        !cln_value_list(result, CLN_T_STRUCT, "rows", &rows, error))
        return FALSE;
    /* It has to outlast the calls for its wide rows. */
    g_auto(ClnBuffer) reply = walk->link->reply;
    walk->link->reply = (ClnBuffer){0};
    ClnBytes last = CLN_ABSENT;
    guint count = rows.left, wide = 0;
    for (ClnStruct row; rows.left--;) {
        if (!cln_value_struct(&rows.at, &row_spec, &row, error))
            return FALSE;
        const ClnDatum parent = {cln_value_bytes(row.field[1])};
        if (cln_bytes_equal(parent.key, cln_buffer_bytes(&walk->key)))
            continue;
        last = parent.key;
        if (!cln_entries_read(&walk->entries, &row.field[2], &parent, error) ||
            !feed(walk, FALSE, CLN_ABSENT, error))
            return FALSE;
        if (walk->entries.count >= walk->in_row)
            wide++;
        else if (!cln_slices_may_be_short(walk->link->remote, walk->family))
            continue;
        if (!walk_row(walk, &parent, walk->entries.last, walk->entries.count > 0, error))
            return FALSE;
    }
    *has_ended = !last.data;
    if (*has_ended)
        return TRUE;
    cln_buffer_set(&walk->key, last);
    cln_pump_set_share(walk->pump, cln_gauge_read(&walk->gauge, last));
    if (wide > count / 4 && reply.len < 2 * (gsize)GOOD_REPLY)
        walk->in_row = CLAMP(2 * walk->in_row, 1, MOST_IN_ROW);
    fit(&walk->rows, reply.len, MOST_ROWS);
    return TRUE;
}

/* A ring that is out of order could lead round for ever. Comparing with the key of each page whose
 * number is a power of two finds that. */
static gboolean walk_rows(Walk *walk, GError **error)
{
    g_auto(ClnBuffer) earlier = {0};
    gboolean has_ended = FALSE;
    for (guint64 page = 1; walk_page(walk, &has_ended, error); page++) {
        if (has_ended)
            return TRUE;
        ClnBytes key = cln_buffer_bytes(&walk->key);
        if (cln_bytes_equal(key, cln_buffer_bytes(&earlier)))
            return cln_fail(error, CLN_ERROR_MALFORMED,
                            "%s gives the rows of %s out of order: %s has come again",
                            walk->link->remote->name, walk->family->title, CLN_QUOTE(key));
        if (!(page & (page - 1)))
            cln_buffer_set(&earlier, key);
    }
    return FALSE;
}

gboolean cln_walk(ClnRemote *remote, const ClnOutline *outline, guint place,
                  const ClnBookmark *start, ClnPump *pump, GError **error)
{
    const ClnShape *family = outline->families->pdata[place];
    g_autoptr(ClnRemoteLink) link = cln_remote_borrow(remote);
    g_auto(Walk) walk = {link, family, pump, {link, family}, FIRST_COUNT, FIRST_COUNT, FIRST_COUNT};
    g_autofree char *title =
        g_strdup_printf("%s (%u of %u)", family->title, place + 1, outline->families->len);
    if (start)
        cln_buffer_set(&walk.key, start->key);
    return cln_pump_begin(pump, title, error) &&
           (!start || walk_row(&walk, &(ClnDatum){start->key}, start->entry, FALSE, error)) &&
           walk_rows(&walk, error);
}

gboolean cln_walk_peek(ClnRemote *remote, const ClnShape *family, gboolean *has_rows,
                       GError **error)
{
    g_autoptr(ClnRemoteLink) link = cln_remote_borrow(remote);
    g_autoptr(GError) cause = NULL;
    ClnValue result;
    ClnItems rows = {.left = 1};
    begin_rows(link, family, CLN_EMPTY, 1, find_least_in_row(remote));
    if (cln_remote_try(link, CLN_T_LIST, &result, &cause))
        cln_value_list(result, CLN_T_STRUCT, "rows", &rows, &cause);
    *has_rows = rows.left > 0;
    if (!cause || link->is_too_large || cln_remote_may_pass(cause))
        return TRUE;
    g_prefix_error(&cause, "cannot read %s: ", family->title);
    return cln_remote_pass_on(&cause, error);
}
