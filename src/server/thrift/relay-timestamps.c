#include "server/thrift/relay-timestamps.h"

#include "base/error.h"
#include "client/cql/clock.h"
#include "protocol/native/rows.h"
#include "server/thrift/relay-probe.h"

enum {
    /* A statement writes one row. A probe reads more only if the statement sets static columns or
     * deletes a range. */
    MAX_ROWS = 100,
};

#define NO_VALUE G_MININT64 /* Cassandra refuses this as a timestamp */

/* The result of a probe. */
typedef struct {
    ClnBytes time;  /* the node's clock; absent if there is no row */
    gint64 *newest; /* the highest timestamp of each probed column, or NO_VALUE */
} ProbeResult;

typedef struct {
    ClnProbe probe;
    ProbeResult before;
} Member;

struct ClnTimestampCheck {
    ClnDriver *driver;
    const ClnRequest *request;
    GArray *members; /* of Member */
    ClnArena arena;
};

void cln_timestamp_check_free(ClnTimestampCheck *check)
{
    g_array_unref(check->members);
    cln_arena_clear(&check->arena);
    g_free(check);
}

/* Returns the request group that holds the *@rows, or NULL. The query is routed to the same
 * replicas as the statement. */
static ClnRequestGroup *select_rows(const ClnTimestampCheck *check, const char *text,
                                    ClnBoundValues bound, ClnQueryOptions options, ClnRows *rows,
                                    GError **error)
{
    g_autoptr(ClnStatement) statement = cln_statement_new(cln_bytes_of(text), NULL);
    g_autoptr(ClnRequestGroup) group = cln_request_group_new(check->driver);
    cln_request_group_add(group,
                          &(ClnRequest){CLN_SEND_QUERY, &(ClnBoundStatement){statement, bound}, 1,
                                        .options = options, .keyspace = check->request->keyspace,
                                        .key = check->request->key, .is_idempotent = TRUE});
    cln_request_group_run(group);
    ClnBytes result;
    return cln_request_group_result(group, 0, &result, error) && cln_rows_open(rows, result, error)
               ? g_steal_pointer(&group)
               : NULL;
}

static gboolean run_probe(ClnTimestampCheck *check, const ClnProbe *probe, ProbeResult *found,
                          GError **error)
{
    ClnRows rows;
    g_autoptr(ClnRequestGroup) group =
        select_rows(check, probe->text, probe->bound,
                    (ClnQueryOptions){CLN_LEVEL_SERIAL, .page_size = MAX_ROWS}, &rows, error);
    if (!group)
        return FALSE;
    if (rows.columns != 1 + probe->count)
        return cln_fail(error, CLN_ERROR_SYSTEM,
                        "a node's answer does not hold the rows asked for");
    *found = (ProbeResult){CLN_ABSENT, cln_arena_new(&check->arena, gint64, probe->count)};
    for (guint i = 0; i < probe->count; i++)
        found->newest[i] = NO_VALUE;
    for (ClnBytes *row = cln_arena_new(&check->arena, ClnBytes, rows.columns);
         cln_rows_next(&rows, row);) {
        found->time = cln_arena_copy(&check->arena, row[0]);
        for (guint i = 0; i < probe->count; i++) {
            ClnBytes value = row[1 + i];
            if (value.len == sizeof(gint64))
                found->newest[i] =
                    MAX(found->newest[i], (gint64)cln_load_be(value.data, value.len));
        }
    }
    return TRUE;
}

/* Before the statement */

static gboolean await_clock(const Member *member, GError **error)
{
    const gint64 *newest = member->before.newest;
    guint latest = 0;
    for (guint i = 1; i < member->probe.count; i++)
        latest = newest[i] > newest[latest] ? i : latest;
    return !member->probe.count || newest[latest] == NO_VALUE ||
           cln_clock_await(member->before.time, cln_bytes_of(member->probe.columns[latest].name),
                           newest[latest], error);
}

static gboolean add_member(ClnTimestampCheck *check, const ClnCqlAst *ast, const char *keyspace,
                           ClnRows table, GError **error)
{
    Member member = {0};
    gboolean has_max_writetime =
        strverscmp(cln_driver_cluster_info(check->driver)->release_version, "5") >= 0;
    if (!cln_probe_build(ast, keyspace, table, has_max_writetime, check->request->statements->bound,
                         &check->arena, &member.probe))
        return TRUE;
    g_autoptr(GError) cause = NULL;
    if (!run_probe(check, &member.probe, &member.before, &cause))
        /* If the probe is invalid, the cluster refuses the statement too, with a better message. */
        return cln_error_is(cause, CLN_ERROR_INVALID) ||
               cln_fail(error, cause->code, "%s", cause->message);
    g_array_append_val(check->members, member);
    /* IF NOT EXISTS overwrites nothing: if the row exists, it is not applied. */
    return ast->if_not_exists || await_clock(&member, error);
}

ClnTimestampCheck *cln_timestamp_check_begin(ClnDriver *driver, const ClnCqlPlan *plan,
                                             const ClnRequest *request, GError **error)
{
    g_autoptr(ClnTimestampCheck) check = g_new0(ClnTimestampCheck, 1);
    *check = (ClnTimestampCheck){driver, request, g_array_new(FALSE, FALSE, sizeof(Member))};
    gboolean is_batch = plan->ast->kind == CLN_CQL_BATCH;
    /* A conditional batch may write only one table. */
    const ClnCqlAst *first = is_batch ? plan->ast->members.items[0] : plan->ast;
    const char *keyspace = cln_cql_keyspace_of(plan, first, NULL);
    if (!keyspace)
        return g_steal_pointer(&check);
    ClnBytes names[] = {cln_bytes_of(keyspace), cln_bytes_of(first->name)};
    ClnRows table;
    g_autoptr(ClnRequestGroup) group =
        select_rows(check, CLN_PROBE_TABLE_QUERY, (ClnBoundValues){names, NULL, 2},
                    (ClnQueryOptions){CLN_LEVEL_ONE}, &table, error);
    if (!group)
        return NULL; /* NOLINT(clang-analyzer-unix.Malloc): it does not follow g_autoptr */
    for (guint i = 0; i < (is_batch ? plan->ast->members.count : 1); i++) {
        const ClnCqlAst *ast = is_batch ? plan->ast->members.items[i] : first;
        if (g_str_equal(ast->name, first->name) &&
            !g_strcmp0(cln_cql_keyspace_of(plan, ast, NULL), keyspace) &&
            !add_member(check, ast, keyspace, table, error))
            return NULL;
    }
    return g_steal_pointer(&check);
}

/* After the statement */

static gboolean is_applied(ClnBytes result, ClnArena *arena)
{
    ClnRows rows;
    if (!cln_rows_open(&rows, result, NULL) || !rows.columns)
        return FALSE;
    ClnBytes *row = cln_arena_new(arena, ClnBytes, rows.columns);
    return cln_rows_next(&rows, row) && row->len == 1 && *row->data;
}

/* Returns the name of a column that is not as the statement should have left it, or NULL. */
static const char *find_unwritten(const Member *member, const ProbeResult *after)
{
    for (guint i = 0; i < member->probe.count; i++) {
        const ClnProbedColumn *column = &member->probe.columns[i];
        /* Adding nothing to a collection, or removing from it, leaves its timestamp as it was. */
        if (!column->is_multi_cell && after->newest[i] <= member->before.newest[i] &&
            !(column->is_removed && after->newest[i] == NO_VALUE))
            return column->name;
    }
    return NULL;
}

/* No SELECT returns the timestamp of a row marker. A marker that has survived a delete shows only
 * as a row that still exists, although none of its columns was written since. */
static gboolean has_outlived_delete(const Member *member, const ProbeResult *after)
{
    for (guint i = 0; i < member->probe.count; i++) {
        if (after->newest[i] > member->before.newest[i])
            return FALSE;
    }
    return member->probe.deletes_row && after->time.data;
}

gboolean cln_timestamp_check_end(ClnTimestampCheck *check, ClnBytes result, GError **error)
{
    if (!is_applied(result, &check->arena))
        return TRUE;
    for (guint i = 0; i < check->members->len; i++) {
        const Member *member = &g_array_index(check->members, Member, i);
        ProbeResult after;
        g_autoptr(GError) cause = NULL;
        if (!run_probe(check, &member->probe, &after, &cause))
            return cln_fail(
                error, CLN_ERROR_TIMED_OUT,
                "the cluster accepted the statement, but its row cannot be read back: %s",
                cause->message);
        if (has_outlived_delete(member, &after))
            return cln_fail(error, CLN_ERROR_TIMED_OUT,
                            "the cluster accepted the delete, but still has the row; it is stamped "
                            "ahead of the cluster's clock, or it was inserted again at once");
        const char *name = find_unwritten(member, &after);
        if (name || (member->probe.makes_row && !after.time.data))
            return cln_fail(error, CLN_ERROR_TIMED_OUT,
                            "the cluster accepted the statement, but does not have its %s%s; a "
                            "delete stamped ahead of the cluster's clock hides it, or it was "
                            "deleted at once",
                            name ? "column " : "row", name ? CLN_QUOTE_TEXT(name) : "");
    }
    return TRUE;
}
