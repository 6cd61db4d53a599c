/* Changes to lists. An element's cell is named by a TimeUUID, which gives the list its order. */
#include "query/exec/list.h"

#include <stdatomic.h>

#include "base/error.h"
#include "model/members.h"
#include "model/scalar.h"
#include "model/table.h"

/* Appending takes the present, and prepending its mirror image in the start of 2010, as in
 * Cassandra. */
#define MIRROR G_GINT64_CONSTANT(1262304000000000)

enum {
    UUID_SIZE = 16,
};

/* Reading */

/* The elements of one list, in order. */
typedef struct {
    ClnSink sink;
    GArray *cells; /* of ClnColumn */
    ClnArena arena;
} Elements;

static void elements_clear(Elements *elements)
{
    g_clear_pointer(&elements->cells, g_array_unref);
    cln_arena_clear(&elements->arena);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Elements, elements_clear)

static ClnColumn *element_at(const Elements *elements, guint index)
{
    return &g_array_index(elements->cells, ClnColumn, index);
}

static gboolean take_row(ClnSink *sink G_GNUC_UNUSED, ClnBytes key G_GNUC_UNUSED)
{
    return TRUE;
}

static gboolean take_element(ClnSink *sink, const ClnColumn *cell)
{
    Elements *elements = (Elements *)sink;
    ClnColumn kept = {cln_arena_keep(&elements->arena, cell->name),
                      cln_arena_keep(&elements->arena, cell->value), cell->timestamp};
    g_array_append_val(elements->cells, kept);
    return TRUE;
}

/* Reads up to @count stored elements, from the list's start or, if @reversed, from its end. */
static gboolean read_elements(const ClnCqlEditor *editor, const ClnCqlColumn *column,
                              gboolean reversed, gint32 count, Elements *elements)
{
    const ClnCqlScope *scope = editor->scope;
    *elements =
        (Elements){{take_row, NULL, take_element}, g_array_new(FALSE, FALSE, sizeof(ClnColumn))};
    g_auto(ClnSlice) slice = {0};
    ClnRange range;
    if (!cln_cql_column_range(editor, column, &range))
        return FALSE;
    cln_slice_init(&slice, editor->target.parent, NULL);
    g_array_append_val(slice.ranges, range);
    slice.reversed = reversed;
    slice.count = count;
    return cln_store_read(
        scope->run->service->store,
        &(ClnRead){scope->schema, &slice, &editor->target.key, 1, scope->run->mode},
        &elements->sink, editor->error);
}

/* Adding elements */

/* What the TimeUUIDs of one assignment's elements share. Each adds its number to the node. */
typedef struct {
    gint64 tick;
    guint64 node;
} Naming;

static Naming name_by_clock(const ClnCqlEditor *editor, gboolean prepends)
{
    gint64 time = cln_store_timestamp(editor->scope->run->service->store);
    return (Naming){((prepends ? 2 * MIRROR - time : time) - CLN_UUID_EPOCH) *
                    CLN_TICKS_PER_MICROSECOND};
}

/* The clock cannot be trusted to name an end of the list: it may have stepped back since the
 * server last ran, or the list may come from another server. The tick next to the stored end is
 * then taken. Writes that take the same one are kept apart, and in order, by a serial number. */
static gboolean name_beyond_end(const ClnCqlEditor *editor, const ClnCqlColumn *column,
                                gboolean prepends, Naming *naming)
{
    static atomic_uint last_serial;
    g_auto(Elements) end = {0};
    if (!read_elements(editor, column, !prepends, 1, &end))
        return FALSE;
    *naming = name_by_clock(editor, prepends);
    ClnBytes uuid = end.cells->len ? cln_table_split_name(editor->table->family->comparator,
                                                          element_at(&end, 0)->name)
                                         .element
                                   : CLN_EMPTY;
    if (uuid.len != UUID_SIZE)
        return TRUE;
    gint64 next = cln_scalar_tick_of(uuid.data) + (prepends ? -1 : 1);
    if (prepends ? naming->tick < next : naming->tick > next)
        return TRUE;
    guint32 serial = ++last_serial;
    *naming = (Naming){next, (guint64)(prepends ? ~serial : serial) << 32};
    return (next >= 0 && next <= CLN_LAST_TICK) ||
           cln_invalid(editor->error,
                       "no TimeUUID is left to name an element at this end of the list %s; set the "
                       "list whole",
                       CLN_QUOTE_COLUMN(column));
}

gboolean cln_cql_put_in_list(const ClnCqlEditor *editor, const ClnCqlAssignment *assignment,
                             ClnBytes list)
{
    const ClnCqlColumn *column = assignment->part.column;
    Naming naming;
    if (assignment->op == CLN_CQL_ASSIGN || !list.data)
        naming = name_by_clock(editor, FALSE);
    else if (!name_beyond_end(editor, column, assignment->op == CLN_CQL_PREPEND, &naming))
        return FALSE;
    ClnMemberReader reader = cln_members_of(column->type, list);
    g_auto(ClnBuffer) uuid = {0};
    for (ClnMember member; cln_members_next(&reader, &member); uuid.len = 0) {
        cln_scalar_time_uuid(naming.tick, (naming.node + reader.count) ^ CLN_LOWEST_NODE, &uuid);
        if (!cln_cql_set_element(editor, column, cln_buffer_bytes(&uuid), member.value))
            return FALSE;
    }
    return TRUE;
}

/* Edits that read the list. Each makes its mutations, and changes @list as they will. */

/* All that one statement does to one list in one row. */
typedef struct {
    ClnCqlEditor editor;
    const ClnCqlChange *change;
    const ClnBytes *values; /* of the change's assignments */
    const ClnCqlColumn *column;
} ListEdit;

static gboolean set_at(const ClnCqlEditor *editor, const Elements *list, guint index,
                       ClnBytes value)
{
    ClnColumn *old = element_at(list, index);
    ClnColumn new = {cln_arena_keep(editor->scope->arena, old->name), value, editor->timestamp};
    if (value.data ? cln_column_precedence(&new, 0, old, 0) > 0 : new.timestamp >= old->timestamp)
        *old = new;
    return cln_cql_set_cell(editor, new.name, value);
}

/* Closes the gaps that deleted elements have left. */
static void drop_deleted(Elements *list)
{
    guint kept = 0;
    for (guint i = 0; i < list->cells->len; i++) {
        if (element_at(list, i)->value.data)
            *element_at(list, kept++) = *element_at(list, i);
    }
    g_array_set_size(list->cells, kept);
}

static gboolean edit_by_index(const ClnCqlEditor *editor, const ClnCqlAssignment *assignment,
                              ClnBytes value, Elements *list)
{
    const ClnCqlColumn *column = assignment->part.column;
    gint64 index = G_MININT64;
    if (!cln_cql_evaluate_number(assignment->part.element, editor->scope, &index, editor->error))
        return FALSE;
    if (index == G_MININT64)
        return !value.data || cln_invalid(editor->error, "the index into %s cannot be unset",
                                          CLN_QUOTE_COLUMN(column));
    if (index < 0)
        return cln_invalid(editor->error, "the index into %s is negative",
                           CLN_QUOTE_COLUMN(column));
    if (index >= list->cells->len)
        return cln_invalid(editor->error,
                           "the list %s has %u elements, so none at %" G_GINT64_FORMAT,
                           CLN_QUOTE_COLUMN(column), list->cells->len, index);
    return set_at(editor, list, (guint)index, value);
}

static gboolean remove_by_value(const ClnCqlEditor *editor, const ClnType *type, ClnBytes values,
                                Elements *list)
{
    g_auto(ClnArena) arena = {0};
    g_autoptr(GHashTable) unwanted = cln_bytes_table_new();
    g_auto(ClnBuffer) key = {0};
    ClnMemberReader reader = cln_members_of(type, values);
    for (ClnMember member; cln_members_next(&reader, &member); key.len = 0) {
        ClnBytes *kept = cln_arena_new(&arena, ClnBytes, 1);
        cln_type_append_key(member.type, member.value, &key);
        *kept = cln_arena_keep(&arena, cln_buffer_bytes(&key));
        g_hash_table_add(unwanted, kept);
    }
    for (guint i = 0; i < list->cells->len; i++, key.len = 0) {
        cln_type_append_key(type->parts[0], element_at(list, i)->value, &key);
        ClnBytes sought = cln_buffer_bytes(&key);
        if (g_hash_table_contains(unwanted, &sought) && !set_at(editor, list, i, CLN_ABSENT))
            return FALSE;
    }
    return TRUE;
}

static gboolean remove_all(const ClnCqlEditor *editor, const ClnCqlColumn *column, Elements *list)
{
    for (guint i = 0; i < list->cells->len; i++) {
        if (element_at(list, i)->timestamp <= editor->timestamp)
            element_at(list, i)->value = CLN_ABSENT;
    }
    ClnRange all;
    return cln_cql_column_range(editor, column, &all) &&
           cln_cql_delete_cells(editor, all, editor->timestamp);
}

static gboolean extend(const ClnCqlEditor *editor, const ClnCqlAssignment *assignment,
                       ClnBytes values, Elements *list)
{
    const GArray *mutations = editor->scope->run->write->mutations;
    guint first = mutations->len;
    if (!cln_cql_put_in_list(editor, assignment, values))
        return FALSE;
    g_autoptr(GArray) added = g_array_new(FALSE, FALSE, sizeof(ClnColumn));
    for (guint i = first; i < mutations->len; i++) {
        const ClnColumn *put = &g_array_index(mutations, ClnMutation, i).put;
        g_array_append_vals(added, &(ClnColumn){put->name, put->value, put->timestamp}, 1);
    }
    g_array_insert_vals(list->cells, assignment->op == CLN_CQL_PREPEND ? 0 : list->cells->len,
                        added->data, added->len);
    return TRUE;
}

static gboolean apply(const ClnCqlEditor *editor, const ClnCqlAssignment *assignment,
                      ClnBytes value, Elements *list)
{
    const ClnCqlColumn *column = assignment->part.column;
    if (assignment->part.element)
        return edit_by_index(editor, assignment, value, list);
    if (assignment->op == CLN_CQL_SUBTRACT)
        return remove_by_value(editor, column->type, value, list);
    return assignment->op == CLN_CQL_REMOVE ? remove_all(editor, column, list)
                                            : extend(editor, assignment, value, list);
}

/* Works out how many of the first elements @edit can reach, so that taking the head of a long list
 * does not read all of it. Each assignment by index removes one element at most. */
static gboolean count_needed(const ListEdit *edit, gint32 *count)
{
    const ClnCqlList *assignments = &edit->change->assignments;
    gint64 highest = 0;
    for (guint i = 0; i < assignments->count; i++) {
        const ClnCqlAssignment *assignment = assignments->items[i];
        gint64 index = assignment->part.element ? 0 : G_MAXINT32;
        if (assignment->part.column != edit->column)
            continue;
        if (!cln_cql_evaluate_number(assignment->part.element, edit->editor.scope, &index,
                                     edit->editor.error))
            return FALSE;
        highest = MAX(highest, index);
    }
    *count = (gint32)MIN(highest + assignments->count, G_MAXINT32);
    return TRUE;
}

static gboolean finish_edit(const ListEdit *edit)
{
    const ClnCqlEditor *editor = &edit->editor;
    const ClnCqlList *assignments = &edit->change->assignments;
    ClnWrite *write = editor->scope->run->write;
    guint first = write->mutations->len;
    g_auto(Elements) list = {0};
    gint32 count;
    if (!count_needed(edit, &count) || !read_elements(editor, edit->column, FALSE, count, &list))
        return FALSE;
    /* Unless the statement names its timestamp, its changes win against all that is stored. */
    for (guint i = 0; !editor->is_timestamp_given && i < list.cells->len; i++)
        element_at(&list, i)->timestamp = G_MININT64;
    for (guint i = 0; i < assignments->count; i++) {
        const ClnCqlAssignment *assignment = assignments->items[i];
        if (assignment->part.column != edit->column || cln_is_unset(edit->values[i]))
            continue;
        if (!apply(editor, assignment, edit->values[i], &list))
            return FALSE;
        drop_deleted(&list);
    }
    if (!editor->is_timestamp_given)
        cln_write_make_win(write, first);
    return TRUE;
}

gboolean cln_cql_defer_list_edit(const ClnCqlEditor *editor, const ClnCqlChange *change,
                                 const ClnBytes *values, const ClnCqlColumn *column)
{
    ClnCqlRun *run = editor->scope->run;
    ListEdit *edit = cln_arena_new(&run->arena, ListEdit, 1);
    *edit = (ListEdit){*editor, change, values, column};
    cln_cql_list_add(&run->list_edits, edit, &run->arena);
    return cln_cql_run_check_may_block(run, editor->error) && cln_cql_check_growth(editor);
}

gboolean cln_cql_finish_list_edits(ClnCqlRun *run, GError **error)
{
    for (guint i = 0; i < run->list_edits.count; i++) {
        ListEdit edit = *(const ListEdit *)run->list_edits.items[i];
        edit.editor.error = error;
        if (!finish_edit(&edit))
            return FALSE;
    }
    return TRUE;
}

static gboolean decide(gpointer run, GError **error)
{
    return cln_cql_finish_list_edits(run, error);
}

gboolean cln_cql_commit_list_edits(ClnCqlRun *run, GError **error)
{
    guint count = run->list_edits.count;
    ClnTarget *targets = cln_arena_new(&run->arena, ClnTarget, count);
    for (guint i = 0; i < count; i++)
        targets[i] = ((const ListEdit *)run->list_edits.items[i])->editor.target;
    gboolean is_done = cln_store_read_modify_write(run->service->store, run->write, targets, count,
                                                   decide, run, error);
    cln_write_clear(run->write);
    cln_native_int(&run->out->bytes, CLN_RESULT_VOID);
    return is_done;
}
