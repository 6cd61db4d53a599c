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
    gboolean is_read_only; /* an edit adds its mutations, and leaves @cells as they are */
    guint first_gap;       /* no element before this one is deleted, which makes its value absent */

    /* NULL until a removal by value needs them. They chain the elements that are equal: from the
     * sort key of a value to its first element, and from each to the next, as an index plus 1. */
    GHashTable *first_equal;
    guint *next_equal;
    ClnArena keys;
    GError *error;
} Elements;

/* Call this when an element moves, or gets a new value. */
static void forget_equals(Elements *elements)
{
    g_clear_pointer(&elements->first_equal, g_hash_table_unref);
    cln_arena_clear(&elements->keys);
}

static void elements_clear(Elements *elements)
{
    forget_equals(elements);
    if (elements->cells)
        cln_reservation_uncount(elements->arena.memory, elements->cells->len * sizeof(ClnColumn));
    g_clear_pointer(&elements->cells, g_array_unref);
    g_clear_error(&elements->error);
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
    ClnReservation *memory = elements->arena.memory;
    if (!cln_reservation_grow_array(memory, elements->cells, 1, &elements->error) ||
        !cln_reservation_ensure(memory, cell->value.len, &elements->error))
        return FALSE;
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
        (Elements){{on_row, NULL, on_element},      g_array_new(FALSE, FALSE, sizeof(ClnColumn)),
                   {.memory = scope->exec->memory}, .is_read_only = TRUE,
                   .first_gap = G_MAXUINT,          .keys.memory = scope->exec->memory};
    g_auto(ClnSlice) slice = {0};
    ClnRange range;
    if (!cln_cql_column_range(writer, column, &range))
        return FALSE;
    cln_slice_init(&slice, writer->target.parent, NULL);
    g_array_append_val(slice.ranges, range);
    slice.reversed = reversed;
    slice.count = count;
    slice.memory = scope->exec->memory;
    ClnRead read = {scope->exec->schema, &slice, &writer->target.key, 1, scope->exec->mode};
    if (!cln_store_read(scope->exec->service->store, &read, &elements->sink, writer->error))
        return FALSE;
    if (!elements->error)
        return TRUE;
    g_propagate_error(writer->error, g_steal_pointer(&elements->error));
    return FALSE;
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

/* Edits that read the list. Each adds its mutations to the write. If a statement has several, each
 * changes the statement's own copy of the list too, for the next one to see. */

/* One statement's assignments to one list in one row. */
typedef struct {
    ClnCqlRowWriter writer;
    const ClnCqlModification *mod;
    const ClnBytes *values; /* one for each assignment of @mod */
    const ClnCqlColumn *column;
    gint32 needed; /* see count_needed */
} ListEdit;

static void overwrite(Elements *list, guint index, const ClnColumn *new)
{
    ClnColumn *old = element_at(list, index);
    if (new->value.data ? cln_column_precedence(new, 0, old, 0) <= 0
                        : new->timestamp < old->timestamp)
        return;
    *old = *new;
    if (new->value.data)
        forget_equals(list);
    else
        list->first_gap = MIN(list->first_gap, index);
}

static gboolean set_at(const ClnCqlRowWriter *writer, Elements *list, guint index, ClnBytes value)
{
    ClnBytes name = cln_arena_copy(writer->scope->arena, element_at(list, index)->name);
    if (!list->is_read_only)
        overwrite(list, index, &(ClnColumn){name, value, writer->timestamp});
    return cln_cql_set_cell(writer, name, value);
}

/* Closes the gaps that deleted elements have left. */
static void drop_deleted(Elements *list)
{
    guint kept = list->first_gap;
    if (kept >= list->cells->len)
        return;
    for (guint i = kept; i < list->cells->len; i++) {
        if (element_at(list, i)->value.data)
            *element_at(list, kept++) = *element_at(list, i);
    }
    g_array_set_size(list->cells, kept);
    list->first_gap = G_MAXUINT;
    forget_equals(list);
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
    drop_deleted(list);
    if (index >= list->cells->len)
        return cln_invalid(writer->error,
                           "the list %s has %u elements, so none at %" G_GINT64_FORMAT,
                           CLN_QUOTE_COLUMN(column), list->cells->len, index);
    return set_at(writer, list, (guint)index, value);
}

static void chain_equals(Elements *list, const ClnType *element_type)
{
    list->first_equal = cln_bytes_table_new();
    list->next_equal = cln_arena_new(&list->keys, guint, list->cells->len);
    for (guint i = list->cells->len; i--;) {
        if (!element_at(list, i)->value.data)
            continue;
        ClnBytes *key = cln_cql_sort_key(element_type, element_at(list, i)->value, &list->keys);
        list->next_equal[i] = GPOINTER_TO_UINT(g_hash_table_lookup(list->first_equal, key));
        g_hash_table_insert(list->first_equal, key, GUINT_TO_POINTER(i + 1));
    }
}

static gboolean remove_by_value(const ClnCqlRowWriter *writer, const ClnType *type, ClnBytes values,
                                Elements *list)
{
    /* Each element of either list gets a sort key, and a place in a hash table. */
    gsize count = list->cells->len + cln_elements_of(type, values).max_count;
    gsize size = count * (CLN_SIZE_IN_HASH_TABLE + 2 * sizeof(ClnBytes)) + list->arena.size;
    if (!cln_reservation_ensure(list->arena.memory, size + 2 * values.len, writer->error))
        return FALSE;
    if (!list->first_equal)
        chain_equals(list, type->parts[0]);
    g_auto(ClnArena) arena = {.memory = list->arena.memory};
    g_autoptr(GHashTable) removed = cln_bytes_table_new();
    ClnElementReader reader = cln_elements_of(type, values);
    for (ClnElement element; cln_elements_next(&reader, &element);) {
        ClnBytes *key = cln_cql_sort_key(element.type, element.value, &arena);
        if (!g_hash_table_add(removed, key))
            continue;
        for (guint next = GPOINTER_TO_UINT(g_hash_table_lookup(list->first_equal, key)); next;
             next = list->next_equal[next - 1]) {
            if (element_at(list, next - 1)->value.data &&
                !set_at(writer, list, next - 1, CLN_ABSENT))
                return FALSE;
        }
    }
    return TRUE;
}

static gboolean remove_all(const ClnCqlRowWriter *writer, const ClnCqlColumn *column,
                           Elements *list)
{
    for (guint i = 0; i < list->cells->len; i++)
        overwrite(list, i, &(ClnColumn){.timestamp = writer->timestamp});
    drop_deleted(list);
    ClnRange all;
    return cln_cql_column_range(writer, column, &all) &&
           cln_cql_delete_cells(writer, all, writer->timestamp);
}

static gboolean extend(const ClnCqlRowWriter *writer, const ClnCqlAssignment *assignment,
                       ClnBytes values, Elements *list)
{
    const GArray *mutations = writer->scope->exec->write->mutations;
    guint first = mutations->len;
    if (!cln_cql_put_in_list(writer, assignment, values) ||
        !cln_reservation_grow_array(list->arena.memory, list->cells, mutations->len - first,
                                    writer->error))
        return FALSE;
    g_autoptr(GArray) added = g_array_new(FALSE, FALSE, sizeof(ClnColumn));
    for (guint i = first; i < mutations->len; i++) {
        const ClnColumn *put = &g_array_index(mutations, ClnMutation, i).put;
        g_array_append_vals(added, &(ClnColumn){put->name, put->value, put->timestamp}, 1);
    }
    drop_deleted(list);
    forget_equals(list);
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

static guint count_assignments(const ListEdit *edit)
{
    const ClnCqlList *assignments = &edit->mod->assignments;
    guint count = 0;
    for (guint i = 0; i < assignments->count; i++)
        count += ((const ClnCqlAssignment *)assignments->items[i])->part.column == edit->column;
    return count;
}

/* @copy gets the first @count elements of @stored, whose names and values it borrows. */
static gboolean copy_elements(const ListEdit *edit, const Elements *stored, guint count,
                              Elements *copy)
{
    ClnReservation *memory = stored->arena.memory;
    *copy = (Elements){.cells = g_array_new(FALSE, FALSE, sizeof(ClnColumn)),
                       .arena.memory = memory,
                       .first_gap = G_MAXUINT,
                       .keys.memory = memory};
    if (!cln_reservation_grow_array(memory, copy->cells, MIN(count, stored->cells->len),
                                    edit->writer.error))
        return FALSE;
    g_array_append_vals(copy->cells, stored->cells->data, MIN(count, stored->cells->len));
    /* Without USING TIMESTAMP, the edits must win against everything that is stored. */
    for (guint i = 0; !edit->writer.is_timestamp_given && i < copy->cells->len; i++)
        element_at(copy, i)->timestamp = G_MININT64;
    return TRUE;
}

static gboolean finish_edit(const ListEdit *edit, Elements *stored)
{
    const ClnCqlRowWriter *writer = &edit->writer;
    const ClnCqlList *assignments = &edit->mod->assignments;
    ClnWrite *write = writer->scope->exec->write;
    guint first = write->mutations->len;
    g_auto(Elements) copy = {0};
    if (count_assignments(edit) > 1 && !copy_elements(edit, stored, (guint)edit->needed, &copy))
        return FALSE;
    for (guint i = 0; i < assignments->count; i++) {
        const ClnCqlAssignment *assignment = assignments->items[i];
        if (assignment->part.column == edit->column && !cln_is_unset(edit->values[i]) &&
            !apply(writer, assignment, edit->values[i], copy.cells ? &copy : stored))
            return FALSE;
    }
    if (!writer->is_timestamp_given)
        cln_write_supersede(write, first);
    return TRUE;
}

/* Finishes @count @edits of one list, which is read once for all of them. */
static gboolean finish_edits(ListEdit *const *edits, guint count, GError **error)
{
    gint32 needed = 0;
    for (guint i = 0; i < count; i++) {
        edits[i]->writer.error = error;
        if (!count_needed(edits[i], &edits[i]->needed))
            return FALSE;
        needed = MAX(needed, edits[i]->needed);
    }
    g_auto(Elements) stored = {0};
    if (!read_elements(&edits[0]->writer, edits[0]->column, FALSE, needed, &stored))
        return FALSE;
    for (guint i = 0; i < count; i++) {
        if (!finish_edit(edits[i], &stored))
            return FALSE;
    }
    return TRUE;
}

/* Orders pointers to edits, so that those of one list are adjacent. */
static gint compare_lists(gconstpointer a, gconstpointer b, gpointer unused G_GNUC_UNUSED)
{
    const ListEdit *first = *(ListEdit *const *)a, *second = *(ListEdit *const *)b;
    guint32 id = first->writer.table->family->id, other_id = second->writer.table->family->id;
    if (id != other_id)
        return id < other_id ? -1 : 1;
    int order = cln_bytes_compare(first->writer.target.key, second->writer.target.key);
    if (!order)
        order = cln_bytes_compare(first->column->cell, second->column->cell);
    return order || first->column->kind == CLN_COLUMN_STATIC
               ? order
               : cln_bytes_compare(first->writer.row, second->writer.row);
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
    ListEdit **edits = (ListEdit **)exec->list_edits.items;
    guint count = exec->list_edits.count;
    /* The sort is stable, so the edits of one list stay in the order of their statements. */
    if (count > 1)
        g_qsort_with_data(edits, (gint)count, sizeof(gpointer), compare_lists, NULL);
    for (guint first = 0, end = 0; first < count; first = end) {
        while (end < count && !compare_lists(&edits[first], &edits[end], NULL))
            end++;
        if (!finish_edits(edits + first, end - first, error))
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
