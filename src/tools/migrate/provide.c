#include "tools/migrate/provide.h"

#include "tools/migrate/query.h"
#include "tools/migrate/xml.h"

/* Changes to the schema */

static gboolean count_versions(ClnRemoteLink *link, guint *count, GError **error)
{
    ClnValue result;
    ClnItems versions;
    cln_remote_begin(link, NULL, "describe_schema_versions");
    if (!cln_remote_call(link, CLN_T_MAP, &result, error) ||
        !cln_value_map(result, CLN_T_LIST, "versions", &versions, error))
        return FALSE;
    for (*count = 0; versions.left--; versions.at = cln_value_skip(versions.at, CLN_T_LIST))
        *count += !cln_bytes_equal(cln_items_take_bytes(&versions), cln_bytes_of("UNREACHABLE"));
    return TRUE;
}

/* Makes the call that is begun, and waits for the nodes of a Cassandra to learn of it. */
static gboolean change(ClnRemoteLink *link, GError **error)
{
    GError *cause = NULL;
    guint versions = 0, failures = 0;
    if (!cln_remote_call(link, CLN_T_STRING, NULL, error))
        return FALSE;
    while (!link->remote->is_colonnade && count_versions(link, &versions, &cause) && versions > 1) {
        g_set_error(&cause, CLN_ERROR, CLN_ERROR_UNAVAILABLE,
                    "the nodes of %s disagree on the schema", link->remote->name);
        if (!cln_remote_back_off(link->remote, &failures, &cause))
            break;
    }
    return !cause || cln_remote_pass_on(&cause, error);
}

static gboolean run(ClnRemoteLink *link, const char *text, GError **error)
{
    g_autoptr(GArray) nothing = cln_remote_query(link, text, NULL, 0, 0, error);
    return nothing != NULL;
}

/* A file may hold any @statement, so only one that begins with @verb is run. */
static gboolean create(ClnRemoteLink *link, const char *verb, const char *statement, GError **error)
{
    if (!statement || !g_str_has_prefix(statement, verb))
        return cln_invalid(error, "its definition is not a statement that begins with \"%s\"",
                           verb);
    g_autofree char *text = g_strconcat(verb, " IF NOT EXISTS ", statement + strlen(verb), NULL);
    return run(link, text, error);
}

static gboolean create_each(ClnRemoteLink *link, const char *verb, JsonObject *def,
                            const char *member, GError **error)
{
    for (guint i = 0; i < cln_json_count(def, member); i++) {
        if (!create(link, verb, cln_json_text(cln_json_at(def, member, i)), error))
            return FALSE;
    }
    return TRUE;
}

/* Keyspaces */

static gboolean add_keyspace(ClnRemoteLink *link, JsonObject *def, GError **error)
{
    g_autoptr(JsonObject) bare = json_object_new();
    g_autoptr(GList) members = json_object_get_members(def);
    for (const GList *member = members; member; member = member->next)
        json_object_set_member(bare, member->data, json_object_dup_member(def, member->data));
    json_object_set_array_member(bare, "cf_defs", json_array_new());
    if (!json_object_has_member(bare, "strategy_class"))
        cln_def_set_copies(bare, MAX(cln_def_copies(def), 1));
    ClnBuffer *out = cln_remote_begin(link, NULL, "system_add_keyspace");
    cln_wire_field(out, CLN_T_STRUCT, 1);
    return cln_defs_write_keyspace(bare, out, error) && change(link, error);
}

static gboolean provide_keyspace(ClnRemoteLink *link, JsonObject *def, const ClnOutline *present,
                                 GError **error)
{
    const char *name = cln_json_text_of(def, "name");
    if ((cln_outline_keyspace(present, name) || add_keyspace(link, def, error)) &&
        create_each(link, "CREATE TYPE", def, "cql_types", error))
        return TRUE;
    g_prefix_error(error, "could not make keyspace %s: ", CLN_QUOTE_TEXT(name));
    return FALSE;
}

/* Families */

static gboolean add_family(ClnRemoteLink *link, const ClnShape *family, GError **error)
{
    ClnBuffer *out = cln_remote_begin(link, family->keyspace, "system_add_column_family");
    cln_wire_field(out, CLN_T_STRUCT, 1);
    return cln_defs_write_family(family->def, out, error) && change(link, error);
}

/* A name that is not the usual one, nor that with the _ that avoids a clash, was chosen in CQL. */
static void rename_column(ClnRemoteLink *link, const ClnShape *family, const char *usual,
                          const char *name)
{
    if (!name || !*name ||
        (g_str_has_prefix(name, usual) && !name[strlen(usual) + strspn(name + strlen(usual), "_")]))
        return;
    g_autoptr(GError) cause = NULL;
    g_autoptr(GString) text = g_string_new("ALTER TABLE ");
    cln_query_append_table(text, family->keyspace, family->name);
    g_string_append_printf(text, " RENAME %s TO ", usual);
    cln_query_append_name(text, cln_bytes_of(name));
    if (!run(link, text->str, &cause))
        g_warning("%s: CQL will call the column %s \"%s\": %s", family->title, CLN_QUOTE_TEXT(name),
                  usual, cause->message);
}

static void rename_columns(ClnRemoteLink *link, const ClnShape *family)
{
    for (gboolean is_key = FALSE; is_key <= TRUE; is_key++) {
        const char *member = is_key ? "cql_key" : "cql_clustering";
        for (guint i = 0; i < cln_json_count(family->def, member); i++) {
            g_autofree char *usual = cln_query_usual_name(is_key, i);
            rename_column(link, family, usual, cln_json_text(cln_json_at(family->def, member, i)));
        }
    }
    rename_column(link, family, "value", cln_json_text_of(family->def, "cql_value"));
}

static gboolean provide_family(ClnRemoteLink *link, const ClnShape *family, gboolean is_missing,
                               GError **error)
{
    const char *statement = cln_json_text_of(family->def, "cql_table");
    gboolean uses_cql = family->is_table || (statement && link->remote->is_embedded);
    if (is_missing && !(uses_cql ? create(link, "CREATE TABLE", statement, error)
                                 : add_family(link, family, error)))
        return FALSE;
    if (is_missing && !uses_cql)
        rename_columns(link, family);
    return create_each(link, "CREATE INDEX", family->def, "cql_indexes", error);
}

/* The whole */

static gboolean ask_for_xml(const ClnRemote *target, const GPtrArray *wanted,
                            const ClnOutline *present, GError **error)
{
    g_autoptr(GPtrArray) missing = g_ptr_array_new();
    for (guint i = 0; i < wanted->len; i++) {
        ClnShape *family = wanted->pdata[i];
        if (!cln_outline_family(present, family->keyspace, family->name))
            g_ptr_array_add(missing, family);
    }
    cln_xml_print_families(missing, stdout);
    fflush(stdout);
    return !missing->len ||
           cln_invalid(error,
                       "%s lacks %u of the families, and the classic API cannot make them; add the "
                       "XML above to its storage-conf.xml",
                       target->name, missing->len);
}

/* Takes a family that the target refuses out of @wanted. */
static gboolean make_missing(ClnRemote *target, const ClnOutline *source, GPtrArray *wanted,
                             const ClnOutline *present, ClnTally *tally, GError **error)
{
    g_autoptr(ClnRemoteLink) link = cln_remote_borrow(target);
    for (guint i = 0; i < source->keyspaces->len; i++) {
        if (!provide_keyspace(link, source->keyspaces->pdata[i], present, error))
            return FALSE;
    }
    for (guint i = 0; i < wanted->len; i++) {
        const ClnShape *family = wanted->pdata[i];
        g_autoptr(GError) cause = NULL;
        if (provide_family(link, family,
                           !cln_outline_family(present, family->keyspace, family->name), &cause))
            continue;
        if (!cln_error_is(cause, CLN_ERROR_INVALID))
            return cln_remote_pass_on(&cause, error);
        cln_tally_fault(tally, "%s: %s", family->title, cause->message);
        g_ptr_array_remove_index(wanted, i--);
    }
    return TRUE;
}

ClnOutline *cln_provide(ClnRemote *target, ClnOutline *source, const ClnOutline *before,
                        ClnTally *tally, GError **error)
{
    g_autoptr(GPtrArray) wanted = g_ptr_array_new();
    for (guint i = 0; i < source->families->len; i++) {
        ClnShape *family = source->families->pdata[i];
        if (!family->obstacle)
            g_ptr_array_add(wanted, family);
    }
    if (!(target->is_modern ? make_missing(target, source, wanted, before, tally, error)
                            : ask_for_xml(target, wanted, before, error)))
        return NULL;

    ClnOutline *after = cln_survey_target(target, source, error);
    for (guint i = 0; after && i < wanted->len; i++) {
        ClnShape *family = wanted->pdata[i];
        const ClnShape *twin = cln_outline_family(after, family->keyspace, family->name);
        const char *mismatch = twin ? cln_shape_find_mismatch(family, twin)
                                    : "the target hides it from Thrift; move it with cqlsh's COPY";
        if (mismatch)
            cln_tally_fault(tally, "%s: %s", family->title, mismatch);
        else
            family->twin = twin;
    }
    return after;
}
