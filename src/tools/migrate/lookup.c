/* Narrow rows are read whole, many to a call, and then narrow super columns. What that leaves open
 * is asked for by name. */
#include "tools/migrate/lookup.h"

#include "tools/migrate/slices.h"

enum {
    NARROW = 128, /* columns */
    MOST_KEYS = 128,
    MOST_NAMES = 1024,
};

typedef struct {
    ClnRemoteLink *link;
    ClnSheaf *sheaf;
    ClnDatum *wanted;
    guint count;
    ClnSheaf *found;
    GHashTable *places;  /* the wanted, by key and names */
    GHashTable *settled; /* the keys of rows that were read whole */
    ClnEntries entries;
    gboolean may_be_respelt; /* the last entries hold a counter that was not wanted */
} Lookup;

static void lookup_clear(Lookup *lookup)
{
    g_clear_pointer(&lookup->found, cln_sheaf_free);
    g_hash_table_unref(lookup->places);
    g_hash_table_unref(lookup->settled);
    cln_entries_clear(&lookup->entries);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Lookup, lookup_clear)

static guint hash_place(gconstpointer item)
{
    const ClnDatum *datum = item;
    return (cln_bytes_hash(datum->key) * 1000003 + cln_bytes_hash(datum->super)) * 1000003 +
           cln_bytes_hash(datum->name);
}

static gboolean equal_places(gconstpointer a, gconstpointer b)
{
    return cln_datum_is_beside(a, b) &&
           cln_bytes_equal(((const ClnDatum *)a)->name, ((const ClnDatum *)b)->name);
}

/* A comparator may take two spellings for one name, and a counter that is missed for that would be
 * added to again. Whatever answers for the name @only, unless that is NULL, is taken for it. */
static gboolean take_entries(Lookup *lookup, ClnValue *value, const ClnDatum *parent,
                             const ClnDatum *only, GError **error)
{
    gboolean is_counter = lookup->found->family->is_counter;
    lookup->may_be_respelt = FALSE;
    if (!cln_entries_read(&lookup->entries, value, parent, error))
        return FALSE;
    for (guint i = 0; i < lookup->entries.data->len; i++) {
        const ClnDatum *datum = &g_array_index(lookup->entries.data, ClnDatum, i);
        const ClnDatum *wanted =
            g_hash_table_lookup(lookup->places, is_counter && only ? only : datum);
        lookup->may_be_respelt |= is_counter && !wanted;
        if (!wanted)
            continue;
        *cln_sheaf_at(lookup->found, (guint)(wanted - lookup->wanted)) =
            (ClnDatum){wanted->key,      wanted->super,
                       wanted->name,     cln_arena_keep(&lookup->found->arena, datum->value),
                       datum->timestamp, datum->expires,
                       datum->life};
    }
    return TRUE;
}

/* Reads the next narrow rows from *@at on, and moves that past them. */
static gboolean read_rows(Lookup *lookup, guint *at, GError **error)
{
    ClnRemoteLink *link = lookup->link;
    const ClnDatum *wanted = lookup->wanted;
    guint16 id;
    guint keys = 0, widest = 0;
    ClnBuffer *out =
        cln_remote_begin_rows(link, lookup->found->family->keyspace, "multiget_slice", &id);
    cln_wire_field(out, CLN_T_LIST, id++);
    gsize count_at = cln_wire_list(out, CLN_T_STRING, 0);
    while (*at < lookup->count && keys < MOST_KEYS) {
        guint first = *at;
        while (*at < lookup->count && cln_bytes_equal(wanted[*at].key, wanted[first].key))
            ++*at;
        if (*at - first > NARROW)
            continue;
        cln_wire_bytes(out, wanted[first].key);
        widest = MAX(widest, *at - first);
        keys++;
    }
    if (keys < 2)
        return TRUE;
    cln_wire_set_count(out, count_at, keys);
    cln_slices_put_parent(out, id++, lookup->found->family, CLN_ABSENT);
    cln_slices_put_range(out, id++, CLN_EMPTY, widest + 1);
    cln_wire_number_field(out, id, CLN_T_I32, link->remote->level);
    ClnValue result;
    ClnItems rows;
    if (!cln_remote_try(link, CLN_T_MAP, &result, NULL))
        return TRUE; /* smaller calls succeed, or name the cause */
    if (!cln_value_map(result, CLN_T_LIST, "rows", &rows, error))
        return FALSE;
    while (rows.left--) {
        const ClnDatum parent = {cln_items_take_bytes(&rows)};
        if (!take_entries(lookup, &rows.at, &parent, NULL, error))
            return FALSE;
        if (lookup->entries.count > widest || lookup->may_be_respelt ||
            cln_slices_may_be_short(link->remote, lookup->found->family))
            continue;
        ClnBytes *key = cln_arena_new(&lookup->found->arena, ClnBytes, 1);
        *key = cln_arena_keep(&lookup->found->arena, parent.key);
        g_hash_table_add(lookup->settled, key);
    }
    return TRUE;
}

/* Begins a get_slice of the entries @names of @parent. */
static void begin_names(Lookup *lookup, const ClnDatum *parent, const ClnBytes *names, guint count)
{
    guint16 id;
    ClnBuffer *out = cln_slices_begin(lookup->link, lookup->found->family, parent, &id);
    cln_wire_field(out, CLN_T_STRUCT, id);
    cln_wire_field(out, CLN_T_LIST, 1);
    cln_wire_list(out, CLN_T_STRING, count);
    for (guint i = 0; i < count; i++)
        cln_wire_bytes(out, names[i]);
    cln_wire_stop(out);
    cln_wire_number_field(out, id + 1, CLN_T_I32, lookup->link->remote->level);
}

static gboolean is_open(const Lookup *lookup, guint at)
{
    return !cln_sheaf_at(lookup->found, at)->name.data && !lookup->wanted[at].is_left_out &&
           !g_hash_table_contains(lookup->settled, &lookup->wanted[at].key);
}

/* Reads the next narrow super columns of the row at *@at, and moves that past them. */
static gboolean read_supers(Lookup *lookup, guint *at, GError **error)
{
    ClnRemoteLink *link = lookup->link;
    const ClnDatum *wanted = lookup->wanted, row = {wanted[*at].key};
    ClnBytes names[MOST_KEYS];
    guint count = 0;
    while (*at < lookup->count && count < MOST_KEYS && cln_bytes_equal(wanted[*at].key, row.key)) {
        guint first = *at;
        while (*at < lookup->count && cln_datum_is_beside(&wanted[first], &wanted[*at]))
            ++*at;
        if (*at - first <= NARROW && is_open(lookup, first))
            names[count++] = wanted[first].super;
    }
    if (count < 2)
        return TRUE;
    ClnValue result;
    begin_names(lookup, &row, names, count);
    return !cln_remote_try(link, CLN_T_LIST, &result, NULL) ||
           take_entries(lookup, &result, &row, NULL, error);
}

/* The @count from @first on are beside each other. */
static gboolean read_names(Lookup *lookup, ClnDatum *first, guint count, GError **error)
{
    ClnRemoteLink *link = lookup->link;
    g_autoptr(GError) cause = NULL;
    ClnValue result;
    ClnBytes names[MOST_NAMES] = {0};
    for (guint i = 0; i < count; i++)
        names[i] = first[i].name;
    begin_names(lookup, first, names, count);
    link->takes_any_size = count == 1;
    if (cln_remote_call(link, CLN_T_LIST, &result, &cause)) {
        if (!take_entries(lookup, &result, first, count == 1 ? first : NULL, error))
            return FALSE;
        if (!lookup->may_be_respelt)
            return TRUE;
    }
    if (count > 1 && (!cause || cln_error_is(cause, CLN_ERROR_INVALID)))
        return read_names(lookup, first, count / 2, error) &&
               read_names(lookup, first + count / 2, count - count / 2, error);
    if (cln_error_is(cause, CLN_ERROR_INVALID) && cln_sheaf_refuse(lookup->sheaf, first, cause))
        return TRUE;
    g_autofree char *place = cln_datum_describe(lookup->found->family, first);
    g_prefix_error(&cause, "could not look for %s: ", place);
    return cln_remote_pass_on(&cause, error);
}

ClnSheaf *cln_lookup(ClnRemoteLink *link, const ClnShape *family, ClnSheaf *sheaf, guint first,
                     guint count, GError **error)
{
    ClnDatum *wanted = cln_sheaf_at(sheaf, first);
    g_auto(Lookup) lookup = {link,
                             sheaf,
                             wanted,
                             count,
                             cln_sheaf_new(family),
                             g_hash_table_new(hash_place, equal_places),
                             cln_bytes_table_new()};
    g_array_set_size(lookup.found->data, count);
    for (guint i = count; i--;) {
        gboolean is_repeated = g_hash_table_contains(lookup.places, &wanted[i]);
        *cln_sheaf_at(lookup.found, i) = is_repeated ? wanted[i] : (ClnDatum){0};
        if (!is_repeated && !wanted[i].is_left_out)
            g_hash_table_add(lookup.places, (gpointer)&wanted[i]);
    }
    for (guint at = 0; at < count;) {
        if (!read_rows(&lookup, &at, error))
            return NULL;
    }
    for (guint at = 0; family->is_super && at < count;) {
        if (!read_supers(&lookup, &at, error))
            return NULL;
    }
    for (guint at = 0, end; at < count; at = end) {
        end = at + 1;
        if (!is_open(&lookup, at))
            continue;
        while (end < MIN(count, at + MOST_NAMES) && !wanted[end].is_left_out &&
               cln_datum_is_beside(&wanted[at], &wanted[end]))
            end++;
        if (!read_names(&lookup, &wanted[at], end - at, error))
            return NULL;
    }
    return g_steal_pointer(&lookup.found);
}
