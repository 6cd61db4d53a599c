/* Families, and all that happens to a store between its writes. */
#include "world.h"

Table *random_table(World *world)
{
    return &world->tables[random_int(world->n_tables)];
}

gint random_key(World *world)
{
    GArray *visits = world->visits;
    if (visits->len && one_in(2))
        return g_array_index(visits, gint, visits->len - (guint)random_size((gint)visits->len));
    gint key = random_int(world->keys.count);
    g_array_append_val(visits, key);
    return key;
}

ClnWaitMode random_wait_mode(void)
{
    return one_in(3) ? CLN_BLOCKING : CLN_NONBLOCKING;
}

NameRange random_range(const Pool *pool)
{
    gint low = random_int(pool->count), high = low + random_size(pool->count - low) - 1;
    return (NameRange){one_in(6) ? NONE : low, one_in(6) ? NONE : high};
}

ClnParent parent_of(const ClnSchema *schema, const Table *table, gint super)
{
    return (ClnParent){family_in(schema, table->name),
                       super == NONE ? CLN_ABSENT : table->supers.at[super]};
}

ClnBytes bound_of(const Pool *pool, gint name)
{
    return name == NONE ? CLN_EMPTY : pool->at[name];
}

gboolean has_typed_columns(const Table *table)
{
    return !table->is_super && !table->is_counter && !table->is_plain &&
           table->names.count >= TYPED_COLUMNS;
}

gint typed_column(const Table *table, gint which)
{
    return (table->names.count - 1) * which / (TYPED_COLUMNS - 1);
}

const ClnType *column_type(const Table *table, gint name)
{
    static const char *const types[TYPED_COLUMNS] = {"LongType", "BytesType", "IntegerType"};
    for (gint i = 0; has_typed_columns(table) && i < TYPED_COLUMNS; i++) {
        if (typed_column(table, i) == name)
            return type_named(types[i]);
    }
    return NULL;
}

static void create_table(World *world, Table *table)
{
    const Shape *shape = &world->shapes[table - world->tables];
    table_clear(table);
    *table = (Table){.name = shape->name,
                     .is_super = shape->supers > 0,
                     .is_counter = shape->kind == COUNTERS,
                     .is_plain = shape->kind == PLAIN || shape->kind == BULK,
                     .default_ttl = shape->kind <= PLAIN && one_in(8) ? 60 : 0,
                     .keys = &world->keys,
                     .supers = pool_of_names(world->arena, MAX(shape->supers, 1))};
    table->names = pool_of_names(world->arena, shape->names);
    table_empty(table);

    ClnFamily *family = family_new(table->name);
    family->comparator = table_pool(table, NONE)->type;
    family->subcomparator = table->is_super ? table->names.type : NULL;
    family->gc_grace = GRACE;
    family->default_ttl = table->default_ttl;
    if (table->is_counter)
        family->value_type = type_named("CounterColumnType");
    for (gint i = 0; has_typed_columns(table) && i < TYPED_COLUMNS; i++) {
        gint name = typed_column(table, i);
        ClnColumnDef *column =
            cln_family_add_column(family, table->names.at[name], column_type(table, name), NULL);
        g_autofree char *index_name = g_strdup_printf("%s_%d", table->name, i);
        if (!one_in(3))
            cln_family_index_column(family, column, index_name);
    }
    TRACE("create %s: %s, %s", table->name, table->supers.type->name, table->names.type->name);
    fixture_put_family(&world->fixture, family);
}

/* One huge timestamp can rule out blind writes for good, so most histories have none. */
static Timing random_timing(void)
{
    return (Timing){PICK(client_clocks), one_in(2) ? 2 : 30, one_in(3)};
}

void world_open(World *world, const char *partitioner, guint memory_mb, gint keys,
                const Shape *shapes)
{
    *world = (World){.arena = g_string_chunk_new(4096),
                     .shapes = shapes,
                     .value_size = 64,
                     .max_value_size = 100000,
                     .rows_per_scan = keys,
                     .timing = random_timing(),
                     .timestamps = g_array_new(FALSE, FALSE, sizeof(gint64)),
                     .visits = g_array_new(FALSE, FALSE, sizeof(gint))};
    fixture_open(&world->fixture, partitioner, memory_mb);
    world->keys = pool_of_keys(world->arena, world->fixture.schema->partitioner, keys);
    while (shapes[world->n_tables].name)
        create_table(world, &world->tables[world->n_tables++]);
}

void world_clear(World *world)
{
    fixture_clear(&world->fixture);
    for (gint i = 0; i < world->n_tables; i++)
        table_clear(&world->tables[i]);
    pool_clear(&world->keys);
    g_array_unref(world->timestamps);
    g_array_unref(world->visits);
    g_string_chunk_free(world->arena);
}

static void alter_table(World *world, Table *table)
{
    if (has_typed_columns(table) && !one_in(4)) {
        gint name = typed_column(table, random_int(TYPED_COLUMNS));
        TRACE("toggle the index of %s on %d", table->name, name);
        fixture_toggle_index(&world->fixture, table->name, table->names.at[name]);
    } else if (world->fixture.keep_dropped_seconds && one_in(2)) {
        TRACE("drop and undrop %s", table->name);
        fixture_drop_family(&world->fixture, table->name);
        fixture_maintain(&world->fixture, (ClnMaintenanceKind)random_below(DISRUPT_COMPACT + 1));
        fixture_undrop(&world->fixture, table->name);
    } else if (one_in(2)) {
        TRACE("truncate %s", table->name);
        fixture_truncate(&world->fixture, table->name);
        table_empty(table);
    } else {
        fixture_drop_family(&world->fixture, table->name);
        create_table(world, table);
    }
}

/* A write that was built before the change is refused if it has a row of the changed family, and
 * then the model does not get it. Any other still takes effect. */
void world_alter(World *world)
{
    g_autoptr(ClnSchema) before = cln_schema_ref(world->fixture.schema);
    g_autoptr(GArray) changes = changes_new();
    g_auto(ClnWrite) earlier = {0};
    random_changes(world, changes);
    build_write(&earlier, before, changes);
    Table *table = random_table(world);
    while (world->shapes[table - world->tables].kind == BULK)
        table = random_table(world);
    alter_table(world, table);
    gboolean is_stale = FALSE;
    for (guint i = 0; i < changes->len; i++)
        is_stale |= g_array_index(changes, Change, i).table == table;
    g_assert_cmpint(store_write(world->fixture.store, &earlier, random_wait_mode()), ==, !is_stale);
    if (!is_stale)
        model_apply_all(changes);
}

void world_disrupt(World *world)
{
    Disruption disruption = random_below(DISRUPTIONS);
    TRACE("%s", disruption_name(disruption));
    fixture_disrupt(&world->fixture, disruption);
}

void world_wait(World *world)
{
    gint64 seconds = one_in(12) ? 3 * GRACE : random_size(10);
    TRACE("wait %" G_GINT64_FORMAT " s", seconds);
    clock_advance(seconds);
    if (seconds < GRACE)
        return;
    /* A large delete suppresses writes until it is finished, however long that takes. */
    check_random_read(world);
    fixture_maintain(&world->fixture, CLN_MAINTENANCE_FINISH_TASKS);
}
