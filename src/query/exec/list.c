/* Each element of a list is a cell that is named by a TimeUUID, which gives the list its order. */
#include "query/exec/list.h"

#include <stdatomic.h>

#include "base/error.h"
#include "model/elements.h"
#include "model/scalar.h"
#include "model/table.h"

/* An appended element is named by the current time. A prepended one is named by that time mirrored
 * around the start of 2010, so that later prepends sort earlier. Cassandra does the same. */
#define PREPEND_ORIGIN G_GINT64_CONSTANT(1262304000000000)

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

static gboolean on_row(ClnSink *sink G_GNUC_UNUSED, ClnBytes key G_GNUC_UNUSED)
{
    return TRUE;
}

static gboolean on_element(ClnSink *sink, const ClnColumn *cell)
{
    Elements *elements = (Elements *)sink;
    ClnColumn kept = {cln_arena_copy(&elements->arena, cell->name),
                      cln_arena_copy(&elements->arena, cell->value), cell->timestamp};
    g_array_append_val(elements->cells, kept);
    return TRUE;
}

/* Reads up to @count stored elements, from the list's start or, if @reversed, from its end. */
static gboolean read_elements(const ClnCqlRowWriter *writer, const ClnCqlColumn *column,
                              gboolean reversed, gint32 count, Elements *elements)
{
    const ClnCqlScope *scope = writer->scope;
    *elements =
        (Elements){{on_row, NULL, on_element}, g_array_new(FALSE, FALSE, sizeof(ClnColumn))};
    g_auto(ClnSlice) slice = {0};
    ClnRange range;
    if (!cln_cql_column_range(writer, column, &range))
        return FALSE;
    cln_slice_init(&slice, writer->target.parent, NULL);
    g_array_append_val(slice.ranges, range);
    slice.reversed = reversed;
    slice.count = count;
    return cln_store_read(
        scope->exec->service->store,
        &(ClnRead){scope->exec->schema, &slice, &writer->target.key, 1, scope->exec->mode},
        &elements->sink, writer->error);
}

/* Adding elements */

/* The parts that the TimeUUIDs of one assignment's elements share. Each element adds its position
 * to @node. */
typedef struct {
    gint64 tick;
    guint64 node;
} ElementNaming;

static ElementNaming name_by_clock(const ClnCqlRowWriter *writer, gboolean prepends)
{
    gint64 time = cln_store_timestamp(writer->scope->exec->service->store);
    return (ElementNaming){((prepends ? 2 * PREPEND_ORIGIN - time : time) - CLN_UUID_EPOCH) *
                           CLN_TICKS_PER_MICROSECOND};
}

/* Chooses TimeUUIDs that sort after the list's last element, or before its first for a prepend. The
 * clock alone is not enough: it may have stepped back since the server last ran, or the list may
 * come from another server. In that case the tick next to the stored end is used. A serial number
 * keeps writes that use the same tick distinct and in order. */
static gboolean name_beyond_end(const ClnCqlRowWriter *writer, const ClnCqlColumn *column,
                                gboolean prepends, ElementNaming *naming)
{
    static atomic_uint last_serial;
    g_auto(Elements) end = {0};
    if (!read_elements(writer, column, !prepends, 1, &end))
        return FALSE;
    *naming = name_by_clock(writer, prepends);
    ClnBytes uuid = end.cells->len ? cln_table_split_name(writer->table->family->comparator,
                                                          element_at(&end, 0)->name)
                                         .element
                                   : CLN_EMPTY;
    if (uuid.len != UUID_SIZE)
        return TRUE;
    gint64 next = cln_scalar_tick_of(uuid.data) + (prepends ? -1 : 1);
    if (prepends ? naming->tick < next : naming->tick > next)
        return TRUE;
    guint32 serial = ++last_serial;
    *naming = (ElementNaming){next, (guint64)(prepends ? ~serial : serial) << 32};
    return (next >= 0 && next <= CLN_LAST_TICK) ||
           cln_invalid(writer->error,
                       "no TimeUUID is left to name an element at this end of the list %s; set the "
                       "list whole",
                       CLN_QUOTE_COLUMN(column));
}

gboolean cln_cql_put_in_list(const ClnCqlRowWriter *writer, const ClnCqlAssignment *assignment,
                             ClnBytes list)
{
    const ClnCqlColumn *column = assignment->part.column;
    ElementNaming naming;
    if (assignment->op == CLN_CQL_ASSIGN || !list.data)
        naming = name_by_clock(writer, FALSE);
    else if (!name_beyond_end(writer, column, assignment->op == CLN_CQL_PREPEND, &naming))
        return FALSE;
    ClnElementReader reader = cln_elements_of(column->type, list);
    g_auto(ClnBuffer) uuid = {0};
    for (ClnElement element; cln_elements_next(&reader, &element); uuid.len = 0) {
        cln_scalar_time_uuid(naming.tick, (naming.node + reader.count) ^ CLN_LOWEST_NODE, &uuid);
        if (!cln_cql_set_element(writer, column, cln_buffer_bytes(&uuid), element.value))
            return FALSE;
    }
    return TRUE;
}

/* Edits that read the list. Each adds its mutations to the write, and applies them to the copy in
 * @list too, for the next assignment to see. */

/* One statement's assignments to one list in one row. */
typedef struct {
    ClnCqlRowWriter writer;
    const ClnCqlModification *mod;
    const ClnBytes *values; /* one for each assignment of @mod */
    const ClnCqlColumn *column;
} ListEdit;

static gboolean set_at(const ClnCqlRowWriter *writer, const Elements *list, guint index,
                       ClnBytes value)
{
    ClnColumn *old = element_at(list, index);
    ClnColumn new = {cln_arena_copy(writer->scope->arena, old->name), value, writer->timestamp};
    if (value.data ? cln_column_precedence(&new, 0, old, 0) > 0 : new.timestamp >= old->timestamp)
        *old = new;
    return cln_cql_set_cell(writer, new.name, value);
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

static gboolean edit_by_index(const ClnCqlRowWriter *writer, const ClnCqlAssignment *assignment,
                              ClnBytes value, Elements *list)
{
    const ClnCqlColumn *column = assignment->part.column;
    gint64 index = G_MININT64;
    if (!cln_cql_evaluate_number(assignment->part.element, writer->scope, &index, writer->error))
        return FALSE;
    if (index == G_MININT64)
        return !value.data || cln_invalid(writer->error, "the index into %s cannot be unset",
                                          CLN_QUOTE_COLUMN(column));
    if (index < 0)
        return cln_invalid(writer->error, "the index into %s is negative",
                           CLN_QUOTE_COLUMN(column));
    if (index >= list->cells->len)
        return cln_invalid(writer->error,
                           "the list %s has %u elements, so none at %" G_GINT64_FORMAT,
                           CLN_QUOTE_COLUMN(column), list->cells->len, index);
    return set_at(writer, list, (guint)index, value);
}

static gboolean remove_by_value(const ClnCqlRowWriter *writer, const ClnType *type, ClnBytes values,
                                Elements *list)
{
    g_auto(ClnArena) arena = {0};
    g_autoptr(GHashTable) unwanted = cln_bytes_table_new();
    g_auto(ClnBuffer) key = {0};
    ClnElementReader reader = cln_elements_of(type, values);
    for (ClnElement element; cln_elements_next(&reader, &element); key.len = 0) {
        ClnBytes *kept = cln_arena_new(&arena, ClnBytes, 1);
        cln_type_append_key(element.type, element.value, &key);
        *kept = cln_arena_copy(&arena, cln_buffer_bytes(&key));
        g_hash_table_add(unwanted, kept);
    }
    for (guint i = 0; i < list->cells->len; i++, key.len = 0) {
        cln_type_append_key(type->parts[0], element_at(list, i)->value, &key);
        ClnBytes sought = cln_buffer_bytes(&key);
        if (g_hash_table_contains(unwanted, &sought) && !set_at(writer, list, i, CLN_ABSENT))
            return FALSE;
    }
    return TRUE;
}

static gboolean remove_all(const ClnCqlRowWriter *writer, const ClnCqlColumn *column,
                           Elements *list)
{
    for (guint i = 0; i < list->cells->len; i++) {
        if (element_at(list, i)->timestamp <= writer->timestamp)
            element_at(list, i)->value = CLN_ABSENT;
    }
    ClnRange all;
    return cln_cql_column_range(writer, column, &all) &&
           cln_cql_delete_cells(writer, all, writer->timestamp);
}

static gboolean extend(const ClnCqlRowWriter *writer, const ClnCqlAssignment *assignment,
                       ClnBytes values, Elements *list)
{
    const GArray *mutations = writer->scope->exec->write->mutations;
    guint first = mutations->len;
    if (!cln_cql_put_in_list(writer, assignment, values))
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

static gboolean apply(const ClnCqlRowWriter *writer, const ClnCqlAssignment *assignment,
                      ClnBytes value, Elements *list)
{
    const ClnCqlColumn *column = assignment->part.column;
    if (assignment->part.element)
        return edit_by_index(writer, assignment, value, list);
    if (assignment->op == CLN_CQL_SUBTRACT)
        return remove_by_value(writer, column->type, value, list);
    return assignment->op == CLN_CQL_REMOVE ? remove_all(writer, column, list)
                                            : extend(writer, assignment, value, list);
}

/* Works out how many of the first elements @edit can reach, so that taking the head of a long list
 * does not read all of it. Each assignment by index removes one element at most. */
static gboolean count_needed(const ListEdit *edit, gint32 *count)
{
    const ClnCqlList *assignments = &edit->mod->assignments;
    gint64 highest = 0;
    for (guint i = 0; i < assignments->count; i++) {
        const ClnCqlAssignment *assignment = assignments->items[i];
        gint64 index = assignment->part.element ? 0 : G_MAXINT32;
        if (assignment->part.column != edit->column)
            continue;
        if (!cln_cql_evaluate_number(assignment->part.element, edit->writer.scope, &index,
                                     edit->writer.error))
            return FALSE;
        highest = MAX(highest, index);
    }
    *count = (gint32)MIN(highest + assignments->count, G_MAXINT32);
    return TRUE;
}

static gboolean finish_edit(const ListEdit *edit)
{
    const ClnCqlRowWriter *writer = &edit->writer;
    const ClnCqlList *assignments = &edit->mod->assignments;
    ClnWrite *write = writer->scope->exec->write;
    guint first = write->mutations->len;
    g_auto(Elements) list = {0};
    gint32 count;
    if (!count_needed(edit, &count) || !read_elements(writer, edit->column, FALSE, count, &list))
        return FALSE;
    /* Without USING TIMESTAMP, the edits must win against everything that is stored. */
    for (guint i = 0; !writer->is_timestamp_given && i < list.cells->len; i++)
        element_at(&list, i)->timestamp = G_MININT64;
    for (guint i = 0; i < assignments->count; i++) {
        const ClnCqlAssignment *assignment = assignments->items[i];
        if (assignment->part.column != edit->column || cln_is_unset(edit->values[i]))
            continue;
        if (!apply(writer, assignment, edit->values[i], &list))
            return FALSE;
        drop_deleted(&list);
    }
    if (!writer->is_timestamp_given)
        cln_write_supersede(write, first);
    return TRUE;
}

gboolean cln_cql_defer_list_edit(const ClnCqlRowWriter *writer, const ClnCqlModification *mod,
                                 const ClnBytes *values, const ClnCqlColumn *column)
{
    ClnCqlExecution *exec = writer->scope->exec;
    ListEdit *edit = cln_arena_new(&exec->arena, ListEdit, 1);
    *edit = (ListEdit){*writer, mod, values, column};
    cln_cql_list_add(&exec->list_edits, edit, &exec->arena);
    return cln_cql_require_blocking(exec, writer->error) && cln_cql_check_write_size(writer);
}

gboolean cln_cql_finish_list_edits(ClnCqlExecution *exec, GError **error)
{
    for (guint i = 0; i < exec->list_edits.count; i++) {
        ListEdit edit = *(const ListEdit *)exec->list_edits.items[i];
        edit.writer.error = error;
        if (!finish_edit(&edit))
            return FALSE;
    }
    return TRUE;
}

static gboolean modify_locked(gpointer exec, GError **error)
{
    return cln_cql_finish_list_edits(exec, error);
}

gboolean cln_cql_commit_list_edits(ClnCqlExecution *exec, GError **error)
{
    guint count = exec->list_edits.count;
    ClnTarget *targets = cln_arena_new(&exec->arena, ClnTarget, count);
    for (guint i = 0; i < count; i++)
        targets[i] = ((const ListEdit *)exec->list_edits.items[i])->writer.target;
    gboolean is_done = cln_store_read_modify_write(exec->service->store, exec->write, targets,
                                                   count, modify_locked, exec, error);
    cln_write_clear(exec->write);
    return is_done;
}
