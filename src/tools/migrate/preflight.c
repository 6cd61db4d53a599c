#include "tools/migrate/preflight.h"

#include "config/spelling.h"
#include "tools/migrate/walk.h"

enum {
    NOT_FOUND_ID = 1, /* among the exceptions of describe_keyspace */
};

/* Names */

static gboolean refuse_name(const char *flag, const char *kind, const char *name, GHashTable *known,
                            const char *owner, GError **error)
{
    const char *nearest = NULL;
    guint least = CLN_LIKELY_SLIP + 1;
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, known);
    for (gpointer other; g_hash_table_iter_next(&iter, &other, NULL);) {
        guint distance = cln_spelling_distance(name, other);
        if (distance < least) {
            least = distance;
            nearest = other;
        }
    }
    g_autofree char *hint =
        nearest ? g_strdup_printf("; did you mean %s?", CLN_QUOTE_TEXT(nearest)) : g_strdup("");
    return cln_invalid(error, "%s: %s has no %s %s%s", flag, owner, kind, CLN_QUOTE_TEXT(name),
                       hint);
}

/* The families of a keyspace that is not chosen are not read, and none of them is moved anyway. */
static gboolean can_be_excluded(const char *title, const ClnChoice *choice,
                                const ClnOutline *outline)
{
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, outline->known_keyspaces);
    for (gpointer keyspace; g_hash_table_iter_next(&iter, &keyspace, NULL);) {
        if (cln_title_is_in(title, keyspace) && !cln_choice_has_keyspace(choice, keyspace))
            return TRUE;
    }
    return g_hash_table_contains(outline->known_titles, title);
}

gboolean cln_preflight_names(const ClnChoice *choice, const ClnOutline *source, const char *owner,
                             const ClnOutline *target, GError **error)
{
    for (char **name = choice->keyspaces; name && *name; name++) {
        if (!cln_outline_keyspace(source, *name))
            return refuse_name("--keyspace", "keyspace", *name, source->known_keyspaces, owner,
                               error);
    }
    for (char **title = choice->families; title && *title; title++) {
        if (!g_hash_table_contains(source->known_titles, *title))
            return refuse_name("--family", "family", *title, source->known_titles, owner, error);
    }
    for (char **title = choice->excluded; title && *title; title++) {
        if (!can_be_excluded(*title, choice, source) &&
            !(target && can_be_excluded(*title, choice, target)))
            return refuse_name("--exclude", "family", *title, source->known_titles, owner, error);
    }
    return TRUE;
}

/* Access */

/* Sets *@count to -1 where there may be any number. The first release cannot count them. It says
 * that a keyspace does not exist only to a login that may see every keyspace. */
static gboolean count_hidden_keyspaces(ClnRemoteLink *link, gint32 *count, GError **error)
{
    g_autoptr(GError) cause = NULL;
    ClnValue result;
    cln_remote_begin(link, NULL, "count_hidden_keyspaces");
    if (cln_remote_call(link, CLN_T_I32, &result, &cause)) {
        *count = cln_value_i32(result, 0);
        return TRUE;
    }
    if (!link->is_unknown)
        return cln_remote_pass_on(&cause, error);
    g_clear_error(&cause);
    g_autofree char *nonce = g_uuid_string_random();
    cln_wire_text_field(cln_remote_begin(link, NULL, "describe_keyspace"), 1, nonce);
    cln_remote_call(link, CLN_T_STRUCT, NULL, &cause);
    *count = link->exception_id == NOT_FOUND_ID ? 0 : -1;
    return !cause || cln_error_is(cause, CLN_ERROR_INVALID) || cln_remote_pass_on(&cause, error);
}

/* Cassandra lists all its keyspaces, or none. */
static gboolean check_keyspaces(ClnRemote *remote, const ClnOutline *outline, GError **error)
{
    g_autoptr(ClnRemoteLink) link = cln_remote_borrow(remote);
    gint32 count = 0;
    if (remote->is_colonnade && remote->credentials.user &&
        !count_hidden_keyspaces(link, &count, error))
        return FALSE;
    if (!count)
        return TRUE;
    g_autoptr(GString) text = g_string_new(remote->name);
    if (count < 0)
        g_string_append(text, " may have keyspaces");
    else
        g_string_append_printf(text, " has %d keyspace%s", count, count > 1 ? "s" : "");
    g_string_append_printf(text,
                           " that the user %s may not see; give a --%s-user who sees all, or "
                           "choose with --keyspace",
                           CLN_QUOTE_TEXT(remote->credentials.user), remote->side);
    for (guint i = 0; i < outline->keyspaces->len; i++)
        g_string_append_printf(
            text, "%s%s", i ? ", " : " among ",
            CLN_QUOTE_TEXT(cln_json_text_of(outline->keyspaces->pdata[i], "name")));
    return cln_invalid(error, "%s", text->str);
}

gboolean cln_preflight_access(ClnRemote *remote, const ClnChoice *choice, const ClnOutline *outline,
                              GError **error)
{
    if (cln_choice_is_all(choice) && !check_keyspaces(remote, outline, error))
        return FALSE;
    for (guint i = 0; i < outline->families->len; i++) {
        if (!cln_walk_peek(remote, outline->families->pdata[i], &(gboolean){0}, error))
            return FALSE;
    }
    return TRUE;
}

/* The target. Each check adds a line to @refusals, so that one run names every flag that it needs.
 */

static void check_partitioner(const ClnRemote *target, const ClnOutline *source, GString *refusals)
{
    const char *ours = source->partitioner, *theirs = target->partitioner_name;
    if (!ours || !theirs)
        g_warning("the %s does not tell its partitioner, so the order of rows may change",
                  ours ? "target" : "source");
    else if (!g_str_equal(ours, theirs))
        g_string_append_printf(refusals,
                               "\n  the source has the partitioner %s and the target %s, so the "
                               "order of rows and clients' tokens would change; give the target "
                               "the source's, or give --change-partitioner",
                               CLN_QUOTE_TEXT(ours), CLN_QUOTE_TEXT(theirs));
}

/* A table's comparator ends with its collections, which have no part in its order. */
static char *order_of(const ClnShape *family, const char *member)
{
    char *type = cln_def_type(family->def, member);
    const char *collections = strstr(type, ",ColumnToCollectionType");
    if (collections)
        memcpy(type + (collections - type), ")", sizeof ")");
    return type;
}

static void check_comparators(const ClnShape *family, const ClnShape *twin, GString *refusals)
{
    static const char *const members[] = {"comparator_type", "subcomparator_type"};
    for (gsize i = 0; i < (family->is_super ? 2 : 1); i++) {
        g_autofree char *ours = order_of(family, members[i]), *theirs = order_of(twin, members[i]);
        if (!g_str_equal(ours, theirs))
            g_string_append_printf(refusals,
                                   "\n  %s is sorted by %s, and on the target by %s; give the "
                                   "target the source's comparator, or give --change-comparator",
                                   family->title, CLN_QUOTE_TEXT(ours), CLN_QUOTE_TEXT(theirs));
    }
}

/* Plain bytes say nothing of their meaning, so they contradict no type. */
static void check_types(const ClnShape *family, const ClnShape *twin, GString *refusals)
{
    static const char *const members[][2] = {{"key_validation_class", "keys"},
                                             {"default_validation_class", "values"}};
    for (gsize i = 0; i < G_N_ELEMENTS(members); i++) {
        g_autofree char *ours = cln_def_type(family->def, members[i][0]),
                        *theirs = cln_def_type(twin->def, members[i][0]);
        if (!g_str_equal(ours, theirs) && !g_str_equal(ours, "BytesType") &&
            !g_str_equal(theirs, "BytesType"))
            g_string_append_printf(refusals,
                                   "\n  %s has %s of %s, which the target would read as %s; give "
                                   "the target the source's type, or give --change-types",
                                   family->title, members[i][1], CLN_QUOTE_TEXT(ours),
                                   CLN_QUOTE_TEXT(theirs));
    }
}

/* Any factor but 1, which is the default everywhere, is taken to be meant. */
static void check_copies(const ClnRemote *target, const ClnOutline *source, JsonObject *def,
                         const ClnOutline *present, GString *refusals)
{
    const char *name = cln_json_text_of(def, "name");
    JsonObject *theirs = cln_outline_keyspace(present, name);
    guint copies = cln_def_copies(def),
          nodes = target->host_ids ? g_strv_length(target->host_ids) : 0;
    if (copies > 1 && target->is_embedded && !source->is_embedded)
        g_string_append_printf(refusals,
                               "\n  keyspace %s has %u copies, and the target's embedded store "
                               "keeps one; move to a cluster, or give --one-copy",
                               CLN_QUOTE_TEXT(name), copies);
    else if (copies > 1 && !target->is_embedded && theirs && cln_def_copies(theirs) == 1)
        g_string_append_printf(refusals,
                               "\n  keyspace %s has a replication factor of %u, and of 1 on the "
                               "target; raise it there, or give --one-copy",
                               CLN_QUOTE_TEXT(name), copies);
    else if (copies > 1 && nodes == 1)
        g_string_append_printf(refusals,
                               "\n  keyspace %s has a replication factor of %u, and the target has "
                               "one node; add nodes, or make it there with 1 and give --one-copy",
                               CLN_QUOTE_TEXT(name), copies);
    else if (copies <= 1 && !theirs && nodes > 1)
        g_string_append_printf(refusals,
                               "\n  keyspace %s would be made with one copy on a cluster of %u "
                               "nodes; make it there with more, or give --one-copy",
                               CLN_QUOTE_TEXT(name), nodes);
}

/* Returns why @target cannot take @family, or NULL. @twin may be NULL. */
static const char *find_obstacle(const ClnRemote *target, const ClnShape *family,
                                 const ClnShape *twin)
{
    if (family->is_counter && !target->is_modern)
        return "it holds counters, which the classic API cannot write";
    if (family->is_table && !target->is_modern)
        return "it is a CQL table, which the classic API cannot make";
    if (family->is_table && !target->is_embedded)
        return "it is a CQL table, which Cassandra hides from Thrift; move it with cqlsh's COPY";
    return twin ? cln_shape_find_mismatch(family, twin) : NULL;
}

gboolean cln_preflight_target(ClnRemote *target, ClnOutline *source, ClnOutline *present,
                              const ClnConsent *consent, ClnTally *tally, GError **error)
{
    g_autoptr(GString) refusals = g_string_new(NULL);
    if (!consent->change_partitioner && source->keyspaces->len)
        check_partitioner(target, source, refusals);
    for (guint i = 0; !consent->one_copy && i < source->keyspaces->len; i++)
        check_copies(target, source, source->keyspaces->pdata[i], present, refusals);
    for (guint i = 0; i < source->families->len; i++) {
        ClnShape *family = source->families->pdata[i],
                 *twin = cln_outline_family(present, family->keyspace, family->name);
        family->obstacle = find_obstacle(target, family, twin);
        if (family->obstacle)
            cln_tally_fault(tally, "%s: %s", family->title, family->obstacle);
        if (family->obstacle || !twin)
            continue;
        if (!cln_walk_peek(target, twin, &twin->has_rows, error))
            return FALSE;
        if (!consent->change_comparator)
            check_comparators(family, twin, refusals);
        if (!consent->change_types)
            check_types(family, twin, refusals);
        if (family->default_ttl && family->default_ttl != twin->default_ttl)
            g_warning("%s has a default TTL of %" G_GINT64_FORMAT " s, and of %" G_GINT64_FORMAT
                      " s on the target, which applies to what is written there later",
                      family->title, family->default_ttl, twin->default_ttl);
    }
    return !refusals->len || cln_invalid(error, "nothing was written, because:%s", refusals->str);
}
