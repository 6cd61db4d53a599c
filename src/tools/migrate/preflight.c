#include "tools/migrate/preflight.h"

#include "base/escape.h"
#include "config/typos.h"
#include "tools/migrate/source/scan.h"

/* Names */

static gboolean refuse_name(const char *flag, const char *kind, const char *name, GHashTable *known,
                            const char *owner, GError **error)
{
    const char *nearest = NULL;
    guint min_distance = CLN_MAX_TYPO_DISTANCE + 1;
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, known);
    for (gpointer other; g_hash_table_iter_next(&iter, &other, NULL);) {
        guint distance = cln_edit_distance(name, other);
        if (distance < min_distance) {
            min_distance = distance;
            nearest = other;
        }
    }
    g_autofree char *hint =
        nearest ? g_strdup_printf("; did you mean %s?", CLN_QUOTE_TEXT(nearest)) : g_strdup("");
    return cln_invalid(error, "%s: %s has no %s %s%s", flag, owner, kind, CLN_QUOTE_TEXT(name),
                       hint);
}

/* Whether --exclude may name @full_name. Any family of a keyspace that is not chosen is accepted:
 * such a keyspace's families are not listed, and none of them is moved anyway. */
static gboolean can_be_excluded(const char *full_name, const ClnMoveFilter *filter,
                                const ClnMoveSchema *schema)
{
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, schema->known_keyspaces);
    for (gpointer keyspace; g_hash_table_iter_next(&iter, &keyspace, NULL);) {
        if (cln_full_name_is_in(full_name, keyspace) &&
            !cln_move_filter_has_keyspace(filter, keyspace))
            return TRUE;
    }
    return g_hash_table_contains(schema->known_families, full_name);
}

gboolean cln_preflight_names(const ClnMoveFilter *filter, const ClnMoveSchema *source,
                             const char *owner, const ClnMoveSchema *target, GError **error)
{
    for (char **name = filter->keyspaces; name && *name; name++) {
        if (!cln_move_schema_keyspace(source, *name))
            return refuse_name("--keyspace", "keyspace", *name, source->known_keyspaces, owner,
                               error);
    }
    for (char **full_name = filter->families; full_name && *full_name; full_name++) {
        if (!g_hash_table_contains(source->known_families, *full_name))
            return refuse_name("--family", "family", *full_name, source->known_families, owner,
                               error);
    }
    for (char **full_name = filter->excluded; full_name && *full_name; full_name++) {
        if (!can_be_excluded(*full_name, filter, source) &&
            !(target && can_be_excluded(*full_name, filter, target)))
            return refuse_name("--exclude", "family", *full_name, source->known_families, owner,
                               error);
    }
    return TRUE;
}

/* Access */

/* Counts the keyspaces that Colonnade hides from this login, or sets *@count to -1 if that is not
 * known. Colonnade's first release cannot count them. But it answers "not found" for an unknown
 * keyspace only to a login that may see every keyspace, so it is asked for a random name. */
static gboolean count_hidden_keyspaces(ClnRemoteConnection *connection, gint32 *count,
                                       GError **error)
{
    g_autoptr(GError) cause = NULL;
    ClnValue result;
    ClnThriftRequest request = {CLN_METHOD_COUNT_HIDDEN_KEYSPACES};
    if (cln_remote_call(connection, request, &result, &cause)) {
        *count = cln_value_i32(result, 0);
        return TRUE;
    }
    if (!connection->is_unknown_method)
        return cln_remote_propagate(&cause, error);
    g_clear_error(&cause);
    g_autofree char *nonce = g_uuid_string_random();
    request = (ClnThriftRequest){CLN_METHOD_DESCRIBE_KEYSPACE, nonce};
    cln_remote_call(connection, request, NULL, &cause);
    *count = connection->is_not_found ? 0 : -1;
    return !cause || cln_error_is(cause, CLN_ERROR_INVALID) || cln_remote_propagate(&cause, error);
}

/* Refuses a login from which keyspaces are hidden. Only Colonnade hides some: Cassandra lists all
 * its keyspaces, or none. */
static gboolean check_keyspaces(ClnRemote *remote, const ClnMoveSchema *schema, GError **error)
{
    g_autoptr(ClnRemoteConnection) connection = cln_remote_borrow(remote);
    gint32 count = 0;
    if (remote->is_colonnade && remote->credentials.user &&
        !count_hidden_keyspaces(connection, &count, error))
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
    for (guint i = 0; i < schema->keyspaces->len; i++)
        g_string_append_printf(
            text, "%s%s", i ? ", " : " among ",
            CLN_QUOTE_TEXT(cln_json_get_string(schema->keyspaces->pdata[i], "name")));
    return cln_invalid(error, "%s", text->str);
}

gboolean cln_preflight_access(ClnRemote *remote, const ClnMoveFilter *filter,
                              const ClnMoveSchema *schema, GError **error)
{
    if (cln_move_filter_is_all(filter) && !check_keyspaces(remote, schema, error))
        return FALSE;
    for (guint i = 0; i < schema->families->len; i++) {
        if (!cln_move_probe(remote, schema->families->pdata[i], &(gboolean){0}, error))
            return FALSE;
    }
    return TRUE;
}

/* The target. Each check adds a line to @refusals, so that one run names every flag that it needs.
 */

static void check_partitioner(const ClnRemote *target, const ClnMoveSchema *source,
                              GString *refusals)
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

/* Returns the comparator @member of @family. The comparator of a CQL table ends with a list of its
 * collections, which is cut off because it does not affect the order. */
static char *order_of(const ClnMoveFamily *family, const char *member)
{
    char *type = cln_def_type(family->def, member);
    const char *collections = strstr(type, ",ColumnToCollectionType");
    if (collections)
        memcpy(type + (collections - type), ")", sizeof ")");
    return type;
}

static void check_comparators(const ClnMoveFamily *family, const ClnMoveFamily *counterpart,
                              GString *refusals)
{
    static const char *const members[] = {"comparator_type", "subcomparator_type"};
    for (gsize i = 0; i < (family->is_super ? 2 : 1); i++) {
        g_autofree char *ours = order_of(family, members[i]),
                        *theirs = order_of(counterpart, members[i]);
        if (!g_str_equal(ours, theirs))
            g_string_append_printf(refusals,
                                   "\n  %s is sorted by %s, and on the target by %s; give the "
                                   "target the source's comparator, or give --change-comparator",
                                   family->full_name, CLN_QUOTE_TEXT(ours), CLN_QUOTE_TEXT(theirs));
    }
}

/* BytesType says nothing about what the bytes mean, so it is compatible with every type. */
static void check_types(const ClnMoveFamily *family, const ClnMoveFamily *counterpart,
                        GString *refusals)
{
    static const char *const members[][2] = {{"key_validation_class", "keys"},
                                             {"default_validation_class", "values"}};
    for (gsize i = 0; i < G_N_ELEMENTS(members); i++) {
        g_autofree char *ours = cln_def_type(family->def, members[i][0]),
                        *theirs = cln_def_type(counterpart->def, members[i][0]);
        if (!g_str_equal(ours, theirs) && !g_str_equal(ours, "BytesType") &&
            !g_str_equal(theirs, "BytesType"))
            g_string_append_printf(refusals,
                                   "\n  %s has %s of %s, which the target would read as %s; give "
                                   "the target the source's type, or give --change-types",
                                   family->full_name, members[i][1], CLN_QUOTE_TEXT(ours),
                                   CLN_QUOTE_TEXT(theirs));
    }
}

/* Refuses a move that would leave a single replica. A replication factor of 1 is the default
 * everywhere, so it may be an oversight. Any other factor on the target counts as deliberate. */
static void check_replication(const ClnRemote *target, const ClnMoveSchema *source, json_t *def,
                              const ClnMoveSchema *existing, GString *refusals)
{
    const char *name = cln_json_get_string(def, "name");
    json_t *theirs = cln_move_schema_keyspace(existing, name);
    guint factor = cln_def_replication_factor(def),
          nodes = target->host_ids ? g_strv_length(target->host_ids) : 0;
    if (factor > 1 && target->is_embedded && !source->is_embedded)
        g_string_append_printf(refusals,
                               "\n  keyspace %s has %u copies, and the target's embedded store "
                               "keeps one; move to a cluster, or give --one-copy",
                               CLN_QUOTE_TEXT(name), factor);
    else if (factor > 1 && !target->is_embedded && theirs &&
             cln_def_replication_factor(theirs) == 1)
        g_string_append_printf(refusals,
                               "\n  keyspace %s has a replication factor of %u, and of 1 on the "
                               "target; raise it there, or give --one-copy",
                               CLN_QUOTE_TEXT(name), factor);
    else if (factor > 1 && nodes == 1)
        g_string_append_printf(refusals,
                               "\n  keyspace %s has a replication factor of %u, and the target has "
                               "one node; add nodes, or make it there with 1 and give --one-copy",
                               CLN_QUOTE_TEXT(name), factor);
    else if (factor <= 1 && !theirs && nodes > 1)
        g_string_append_printf(refusals,
                               "\n  keyspace %s would be made with one copy on a cluster of %u "
                               "nodes; make it there with more, or give --one-copy",
                               CLN_QUOTE_TEXT(name), nodes);
}

/* Returns why @target cannot take @family, or NULL. @counterpart may be NULL. */
static const char *find_skip_reason(const ClnRemote *target, const ClnMoveFamily *family,
                                    const ClnMoveFamily *counterpart)
{
    if (family->is_counter && !target->is_v19)
        return "it holds counters, which the classic API cannot write";
    if (family->is_table && !target->is_v19)
        return "it is a CQL table, which the classic API cannot make";
    if (family->is_table && !target->is_embedded)
        return "it is a CQL table, which Cassandra hides from Thrift; move it with cqlsh's COPY";
    return counterpart ? cln_move_family_find_mismatch(family, counterpart) : NULL;
}

gboolean cln_preflight_target(ClnMove *move, ClnMoveSchema *source, const ClnMoveSchema *existing,
                              GError **error)
{
    ClnRemote *target = &move->to;
    const ClnMoveOverrides *overrides = &move->overrides;
    g_autoptr(GString) refusals = g_string_new(NULL);
    if (!overrides->change_partitioner && source->keyspaces->len)
        check_partitioner(target, source, refusals);
    for (guint i = 0; !overrides->one_copy && i < source->keyspaces->len; i++)
        check_replication(target, source, source->keyspaces->pdata[i], existing, refusals);
    for (guint i = 0; i < source->families->len; i++) {
        ClnMoveFamily *family = source->families->pdata[i];
        ClnMoveFamily *counterpart =
            cln_move_schema_family(existing, family->keyspace, family->name);
        family->is_missing = !counterpart;
        family->skip_reason = find_skip_reason(target, family, counterpart);
        if (family->skip_reason)
            cln_move_stats_report(&move->stats, "%s: %s", family->full_name, family->skip_reason);
        if (family->skip_reason || !counterpart)
            continue;
        if (!cln_move_probe(target, counterpart, &family->has_rows, error))
            return FALSE;
        if (!overrides->change_comparator)
            check_comparators(family, counterpart, refusals);
        if (!overrides->change_types)
            check_types(family, counterpart, refusals);
        if (family->default_ttl && family->default_ttl != counterpart->default_ttl)
            g_warning("%s has a default TTL of %" G_GINT64_FORMAT " s, and of %" G_GINT64_FORMAT
                      " s on the target, which applies to what is written there later",
                      family->full_name, family->default_ttl, counterpart->default_ttl);
    }
    return !refusals->len || cln_invalid(error, "nothing was written, because:%s", refusals->str);
}

/* Printing the plan */

static const char *describe_kind(const ClnRemote *remote)
{
    if (remote->is_colonnade)
        return remote->is_embedded ? "Colonnade with the embedded store" : "Colonnade on a cluster";
    return remote->is_v19 ? "Cassandra with the 19.x API" : "Cassandra with the classic API";
}

static void print_server(const char *label, const ClnRemote *remote)
{
    g_autofree char *partitioner = cln_escape_plain(
        remote->partitioner_name ? remote->partitioner_name : "an unknown partitioner");
    fprintf(stderr, "%s: %s, %s, %s\n", label, remote->name, describe_kind(remote), partitioner);
}

static void print_replication(guint factor, gboolean is_embedded)
{
    if (factor)
        fprintf(stderr, "replication factor %u", factor);
    else
        fputs("unknown replication", stderr);
    if (factor > 1 && is_embedded)
        fputs(" (one copy is kept)", stderr);
}

static void print_keyspace(json_t *def, const ClnMoveSchema *source, const ClnMoveSchema *existing)
{
    const char *name = cln_json_get_string(def, "name");
    g_autofree char *plain = cln_escape_plain(name);
    fprintf(stderr, "Keyspace %s: ", plain);
    print_replication(cln_def_replication_factor(def), source->is_embedded);
    if (existing) {
        json_t *theirs = cln_move_schema_keyspace(existing, name);
        fputs(theirs ? "; on the target with " : "; new on the target, with ", stderr);
        print_replication(theirs ? cln_def_replication_factor(theirs)
                                 : MAX(cln_def_replication_factor(def), 1),
                          existing->is_embedded);
    }
    fputc('\n', stderr);
}

static const char *describe_counterpart(const ClnMoveFamily *family)
{
    if (family->skip_reason)
        return ": left out";
    if (family->is_missing)
        return ": new on the target";
    return family->has_rows ? ": has rows on the target, none of which is deleted"
                            : ": empty on the target";
}

void cln_preflight_print(const ClnMove *move, const ClnMoveSchema *source,
                         const ClnMoveSchema *existing)
{
    if (move->from.name)
        print_server("Source", &move->from);
    if (move->to.name)
        print_server("Target", &move->to);
    for (guint k = 0; k < source->keyspaces->len; k++) {
        print_keyspace(source->keyspaces->pdata[k], source, existing);
        for (guint i = 0; i < source->families->len; i++) {
            const ClnMoveFamily *family = source->families->pdata[i];
            if (family->keyspace_def == source->keyspaces->pdata[k])
                fprintf(stderr, "  %s%s\n", family->full_name,
                        existing ? describe_counterpart(family) : "");
        }
    }
    if (!source->families->len)
        g_warning("the source has no family that is chosen");
}
