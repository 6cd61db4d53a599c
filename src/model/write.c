#include "model/write.h"

#include <malloc.h>

#include "model/composite.h"
#include "model/elements.h"

enum {
    FEW_MUTATIONS = 8,
    MAX_SPARE_SIZE = 2 * sizeof(ClnMutation) * FEW_MUTATIONS, /* GArray rounds sizes up */
    MAX_SPARE_ARRAYS = 128,
};

/* The writes of a group commit are all freed at once, which overflows the allocator's cache for the
 * thread and takes its shared locks. So each thread keeps some small arrays of mutations. */
static GPtrArray *spare_arrays(void)
{
    static GPrivate key = G_PRIVATE_INIT((GDestroyNotify)g_ptr_array_unref);
    GPtrArray *arrays = g_private_get(&key);
    if (!arrays) {
        arrays = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
        g_private_set(&key, arrays);
    }
    return arrays;
}

void cln_write_init(ClnWrite *write, const ClnSchema *schema)
{
    GPtrArray *spares = spare_arrays();
    GArray *mutations = spares->len
                            ? g_ptr_array_steal_index_fast(spares, spares->len - 1)
                            : g_array_sized_new(FALSE, FALSE, sizeof(ClnMutation), FEW_MUTATIONS);
    *write = (ClnWrite){schema, mutations, .level = CLN_LEVEL_ONE};
}

static void release_array(GArray *mutations)
{
    GPtrArray *spares = spare_arrays();
    if (spares->len < MAX_SPARE_ARRAYS && malloc_usable_size(mutations->data) <= MAX_SPARE_SIZE)
        g_ptr_array_add(spares, g_array_set_size(mutations, 0));
    else
        g_array_unref(mutations);
}

void cln_write_clear(ClnWrite *write)
{
    g_clear_pointer(&write->mutations, release_array);
    g_clear_error(&write->error);
    write->schema = NULL;
}

gboolean cln_check_target(const ClnTarget *target, GError **error)
{
    return cln_check_key(target->parent.family, target->key, error) &&
           cln_check_parent(&target->parent, error);
}

gboolean cln_check_ttl(const ClnFamily *family, gint32 ttl, GError **error)
{
    return (ttl > 0 && ttl <= CLN_MAX_TTL) ||
           cln_family_refuse(family, error, "the TTL is %d; use 1 to %d seconds, or leave it out",
                             ttl, CLN_MAX_TTL);
}

gboolean cln_check_counters(const ClnFamily *family, gboolean wanted, GError **error)
{
    return cln_family_is_counter(family) == wanted ||
           cln_family_refuse(family, error, "%s",
                             wanted ? "it holds no counters: its values are not CounterColumnType"
                                    : "it holds counters, which only the counter calls change");
}

/* Whether every set and map in the valid @value is sorted, and has no duplicate keys. */
static gboolean is_sorted(const ClnType *type, ClnBytes value)
{
    type = cln_type_unreversed(type);
    if (type->kind == CLN_TYPE_SIMPLE)
        return TRUE;
    if (cln_type_has_elements(type)) {
        g_auto(ClnBuffer) sorted = {0};
        cln_elements_sort(type, value, &sorted);
        return cln_bytes_equal(value, cln_buffer_bytes(&sorted));
    }
    ClnComponentReader reader = {type, value};
    for (ClnComponent component; cln_composite_next(&reader, &component);) {
        if (!is_sorted(component.type, component.value))
            return FALSE;
    }
    return TRUE;
}

/* CQL sorts a frozen set or map before it compares it, so it would never find an unsorted one. */
static gboolean check_sorted(const ClnTarget *target, ClnBytes name, ClnBytes value, GError **error)
{
    const ClnFamily *family = target->parent.family;
    if (!cln_family_is_table(family))
        return TRUE;
    return (is_sorted(family->key_type, target->key) && is_sorted(family->comparator, name) &&
            is_sorted(cln_family_value_type(family, name), value)) ||
           cln_family_refuse(family, error,
                             "column %s of row %s has a frozen set or map whose keys are out of "
                             "order or repeated; sort them",
                             CLN_QUOTE(name), CLN_QUOTE(target->key));
}

gboolean cln_write_put(ClnWrite *write, const ClnTarget *target, const ClnColumn *column,
                       GError **error)
{
    const ClnFamily *family = target->parent.family;
    if (!cln_check_counters(family, FALSE, error) ||
        !cln_check_holds_columns(&target->parent, column->name, error) ||
        !cln_check_column_name(family, column->name, error) ||
        !cln_check_value(family, column->name, column->value, error) ||
        !check_sorted(target, column->name, column->value, error))
        return FALSE;
    ClnColumn put = *column;
    if (!put.ttl)
        put.ttl = family->default_ttl;
    cln_write_put_unchecked(write, target, &put);
    return TRUE;
}

void cln_write_put_unchecked(ClnWrite *write, const ClnTarget *target, const ClnColumn *column)
{
    ClnMutation mutation = {CLN_PUT, *target, .put = *column};
    g_array_append_val(write->mutations, mutation);
}

gboolean cln_write_increment(ClnWrite *write, const ClnTarget *target, ClnBytes name, gint64 amount,
                             GError **error)
{
    const ClnFamily *family = target->parent.family;
    if (!cln_check_counters(family, TRUE, error) ||
        !cln_check_holds_columns(&target->parent, name, error) ||
        !cln_check_column_name(family, name, error) ||
        !check_sorted(target, name, CLN_EMPTY, error))
        return FALSE;
    ClnMutation mutation = {CLN_ADD, *target, .add = {name, amount}};
    g_array_append_val(write->mutations, mutation);
    return TRUE;
}

gboolean cln_write_delete_name(ClnWrite *write, const ClnTarget *target, ClnBytes name,
                               gint64 timestamp, GError **error)
{
    if (!cln_check_name(&target->parent, name, error))
        return FALSE;
    cln_write_delete(write, target, (ClnRange){name, name}, timestamp);
    return TRUE;
}

void cln_write_delete(ClnWrite *write, const ClnTarget *target, ClnRange names, gint64 timestamp)
{
    ClnMutation mutation = {CLN_DELETE, *target, .delete = {names, timestamp}};
    g_array_append_val(write->mutations, mutation);
}

void cln_write_supersede(ClnWrite *write, guint first)
{
    for (guint i = first; i < write->mutations->len; i++)
        g_array_index(write->mutations, ClnMutation, i).must_supersede = TRUE;
}

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* Compares bytes as signed, as Java does. */
static int compare_signed(ClnBytes a, ClnBytes b)
{
    for (gsize i = 0; i < a.len && i < b.len; i++) {
        if (a.data[i] != b.data[i])
            return ORDER((gint8)a.data[i], (gint8)b.data[i]);
    }
    return ORDER(a.len, b.len);
}

int cln_column_precedence(const ClnColumn *a, gint64 a_expires, const ClnColumn *b,
                          gint64 b_expires)
{
    int order = ORDER(a->timestamp, b->timestamp);
    if (!order)
        order = compare_signed(a->value, b->value);
    if (!order)
        order = ORDER(a->ttl != 0, b->ttl != 0);
    if (!order)
        order = ORDER(a_expires, b_expires);
    if (!order)
        order = ORDER(a->ttl, b->ttl);
    /* Names can differ and still be one column, as "a" and "A" are under a case-insensitive
     * comparator. The result must not depend on which of them arrived first. */
    return order ? order : cln_bytes_compare(a->name, b->name);
}
