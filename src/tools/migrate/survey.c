#include "tools/migrate/survey.h"

#include "tools/migrate/survey-cql.h"
#include "tools/migrate/topology.h"

/* The classic API */

static gboolean read_classic_family(ClnItems *families, JsonObject *def, GError **error)
{
    static const char *const members[][2] = {{"Type", "column_type"},
                                             {"CompareWith", "comparator_type"},
                                             {"CompareSubcolumnsWith", "subcomparator_type"}};
    g_autofree char *name = cln_items_take_text(families);
    ClnItems facts;
    json_object_set_string_member(def, "name", name);
    if (!cln_value_map(families->at, CLN_T_STRING, "a family", &facts, error))
        return FALSE;
    while (facts.left--) {
        g_autofree char *fact = cln_items_take_text(&facts), *text = cln_items_take_text(&facts);
        for (gsize i = 0; i < G_N_ELEMENTS(members); i++) {
            if (g_str_equal(fact, members[i][0]))
                json_object_set_string_member(def, members[i][1], text);
        }
    }
    families->at = facts.at;
    return TRUE;
}

static gboolean read_classic_keyspace(ClnRemoteLink *link, const char *name, ClnOutline *outline,
                                      const ClnChoice *choice, GError **error)
{
    ClnValue result;
    ClnItems families;
    cln_wire_text_field(cln_remote_begin(link, name, "describe_keyspace"), 1, name);
    if (!cln_remote_call(link, CLN_T_MAP, &result, error) ||
        !cln_value_map(result, CLN_T_MAP, "a keyspace", &families, error))
        return FALSE;
    g_autoptr(JsonObject) def = json_object_new();
    JsonArray *defs = json_array_new();
    json_object_set_string_member(def, "name", name);
    json_object_set_array_member(def, "cf_defs", defs);
    while (families.left--) {
        JsonObject *family = json_object_new();
        json_array_add_object_element(defs, family);
        json_object_set_string_member(family, "keyspace", name);
        if (!read_classic_family(&families, family, error))
            return FALSE;
    }
    /* This API has no replication factor, but the ring shows it. Cassandra's own keyspace has no
     * ring. */
    guint copies = 0;
    if (!g_str_equal(name, "system") && !cln_topology_count_replicas(link, name, &copies, error))
        return FALSE;
    if (copies)
        cln_def_set_copies(def, copies);
    return cln_outline_add(outline, def, choice, error);
}

static gboolean read_classic(ClnRemoteLink *link, ClnOutline *outline, const ClnChoice *choice,
                             GError **error)
{
    ClnValue result;
    ClnItems items;
    cln_remote_begin(link, NULL, "describe_keyspaces");
    if (!cln_remote_call(link, CLN_T_SET, &result, error) ||
        !cln_value_list(result, CLN_T_STRING, "keyspaces", &items, error))
        return FALSE;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    while (items.left--)
        g_ptr_array_add(names, cln_items_take_text(&items));
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_hash_table_add(outline->known_keyspaces, g_strdup(name));
        if (cln_choice_has_keyspace(choice, name) &&
            !read_classic_keyspace(link, name, outline, choice, error)) {
            g_prefix_error(error, "cannot read keyspace %s; --keyspace chooses others: ",
                           CLN_QUOTE_TEXT(name));
            return FALSE;
        }
    }
    return TRUE;
}

/* The 19.x API */

static gboolean drop_column(JsonObject *family, const char *name)
{
    for (guint i = 0; i < cln_json_count(family, "column_metadata"); i++) {
        JsonArray *columns = json_object_get_array_member(family, "column_metadata");
        if (!g_strcmp0(cln_json_text_of(json_array_get_object_element(columns, i), "name"), name)) {
            json_array_remove_element(columns, i);
            return TRUE;
        }
    }
    return FALSE;
}

/* Cassandra 3 keeps super columns in a map that has no name. It describes that as a column, and so
 * it does the names under which CQL shows the map. */
static void drop_inner_columns(JsonObject *keyspace)
{
    for (guint i = 0; i < cln_json_count(keyspace, "cf_defs"); i++) {
        JsonObject *family = cln_json_object(cln_json_at(keyspace, "cf_defs", i));
        if (drop_column(family, "")) {
            drop_column(family, "column2");
            drop_column(family, "value");
        }
    }
}

static gboolean read_modern(ClnRemoteLink *link, ClnOutline *outline, const ClnChoice *choice,
                            GError **error)
{
    ClnItems items;
    if (!cln_remote_ask_keyspaces(link, &items, error))
        return FALSE;
    while (items.left--) {
        g_autoptr(JsonObject) def = cln_defs_read_keyspace(&items.at);
        drop_inner_columns(def);
        if (!cln_outline_add(outline, def, choice, error))
            return FALSE;
    }
    return TRUE;
}

ClnOutline *cln_survey(ClnRemote *remote, const ClnChoice *choice, ClnTally *tally, GError **error)
{
    g_autoptr(ClnRemoteLink) link = cln_remote_borrow(remote);
    g_autoptr(ClnOutline) outline = cln_outline_new();
    outline->partitioner = g_strdup(remote->partitioner_name);
    outline->is_embedded = remote->is_embedded;
    gboolean is_read = remote->is_modern ? read_modern(link, outline, choice, error) &&
                                               cln_survey_cql(link, outline, choice, tally, error)
                                         : read_classic(link, outline, choice, error);
    return is_read ? g_steal_pointer(&outline) : NULL;
}

ClnOutline *cln_survey_target(ClnRemote *target, const ClnOutline *source, GError **error)
{
    g_autofree char **names = cln_outline_keyspace_names(source);
    return cln_survey(target, &(ClnChoice){names}, NULL, error);
}
