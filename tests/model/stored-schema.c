/* The two stored forms of a schema: the embedded store's catalog, and a cluster table's metadata.
 * stored-schema.catalog and the metadata below are what version 0.1.0 writes for the schema here.
 */
#include "model/schema-fields.h"
#include "model/schema-json.h"
#include "store/cluster/table-metadata.h"
#include "store/embedded/catalog/json.h"

#define MARSHAL "org.apache.cassandra.db.marshal."
#define NEXT_ID 4000000000u

/* Version 0.1.0 writes U+001F with no escape, which is not valid JSON. */
#define ODD_TEXT "\"\\/\n\x01\x1b\x1f\x7f\u00e9\U0001F600"

static const ClnType *type(const char *name)
{
    const ClnType *found = cln_type_find(name, NULL, NULL);
    g_assert_nonnull(found);
    return found;
}

static GTree *map_of(const char *key, const char *value)
{
    GTree *map = cln_properties_new();
    cln_properties_set(map, key, value);
    return map;
}

/* A family that uses each field of the table metadata. */
static ClnFamily *new_declared_family(void)
{
    ClnFamily *family = cln_family_new("K", "Users");
    family->key_type = type("UUIDType");
    family->value_type = type("UTF8Type");
    cln_family_add_column(family, cln_bytes("\0\xff", 2), type("DateType"), NULL);
    ClnColumnDef *age = cln_family_add_column(family, cln_bytes_of("age"), type("LongType"), NULL);
    cln_family_index_column(family, age, NULL);
    family->options = g_bytes_new("\0\1\2\xff", 4);
    family->comment = g_strdup("from the file");
    family->gc_grace = 5;
    family->default_ttl = 60;
    family->declared = cln_family_copy(family);
    g_free(family->comment);
    family->comment = g_strdup("from a client");
    family->default_ttl = 90;
    return family;
}

static ClnFamily *new_super_family(void)
{
    ClnFamily *family = cln_family_new("K", "Super");
    family->comparator = type("ReversedType(TimeUUIDType)");
    family->subcomparator = type("AsciiType");
    return family;
}

/* A family that has every field set, although no client could make one like it. */
static ClnFamily *new_full_family(void)
{
    ClnFamily *family = new_declared_family();
    family->id = NEXT_ID - 1;
    family->subcomparator = cln_type_bytes();
    family->value_type = cln_type_missing("RhymeType", "com.example.RhymeType");
    family->properties = map_of(ODD_TEXT, ODD_TEXT);
    family->aliases =
        (ClnAliases){g_strsplit("id", " ", -1), g_strsplit("day hour", " ", -1), g_strdup("")};
    family->dropped = g_strsplit("old older", " ", -1);
    ClnColumnDef *age = cln_family_column(family, cln_bytes_of("age"));
    age->index_id = 7;
    age->kind = CLN_COLUMN_CLUSTERING;
    age->position = 2;
    age->is_multi_cell = age->indexes_keys = TRUE;
    return family;
}

static ClnSchema *new_schema(void)
{
    ClnSchema *schema = cln_schema_new();
    g_strlcpy(schema->version, "0b9d5c0e-6f0a-4c57-9a53-2f6f3c1d8e11", sizeof schema->version);
    ClnKeyspace *keyspace = cln_schema_add_keyspace(schema, "K", NULL);
    keyspace->replication_factor = 3;
    keyspace->declared = TRUE;
    keyspace->replication = map_of("class", "SimpleStrategy");
    keyspace->durable_writes = FALSE;
    g_ptr_array_add(keyspace->types, (gpointer)type("UserType(K,70,78:Int32Type)"));
    cln_schema_put_family(schema, new_full_family());
    cln_schema_add_keyspace(schema, "Empty", NULL);
    cln_schema_put_retired(schema, new_super_family());
    return schema;
}

/* The catalog */

static char *released_catalog(void)
{
    char *text = NULL;
    g_assert_true(g_file_get_contents(
        g_test_get_filename(G_TEST_DIST, "tests/model/stored-schema.catalog", NULL), &text, NULL,
        NULL));
    return text;
}

/* Parses and frees the @text of a record. It must have @member with @value, which is removed. */
static json_t *parse_without(char *text, const char *member, json_t *value)
{
    json_t *object = json_loads(text, 0, NULL);
    g_assert_true(json_equal(json_object_get(object, member), value));
    json_object_del(object, member);
    json_decref(value);
    g_free(text);
    return object;
}

static json_t *nest_families(const ClnSchema *schema, GPtrArray *families, gboolean are_retired)
{
    json_t *array = json_array();
    for (guint i = 0; i < families->len; i++) {
        char *text = cln_catalog_encode_family(families->pdata[i],
                                               !cln_schema_serves(schema, families->pdata[i]));
        json_array_append_new(array, are_retired
                                         ? parse_without(text, "retired", json_true())
                                         : parse_without(text, "position", json_integer(i + 1)));
    }
    g_ptr_array_unref(families);
    return array;
}

/* The released catalog is the root, with all other records nested in it. The order of the members
 * is not part of the format. */
static void assert_encodes_as_released(const ClnSchema *schema)
{
    g_autofree char *root = cln_catalog_encode_root(schema, NEXT_ID),
                    *released = released_catalog();
    json_auto_t *written = json_loads(root, 0, NULL);
    json_t *nested = json_array();
    g_autoptr(GPtrArray) keyspaces = cln_schema_keyspaces(schema);
    for (guint i = 0; i < keyspaces->len; i++) {
        const ClnKeyspace *keyspace = keyspaces->pdata[i];
        json_t *object =
            parse_without(cln_catalog_encode_keyspace(keyspace), "position", json_integer(i + 1));
        json_object_set_new(object, "families",
                            nest_families(schema, cln_keyspace_families(keyspace), FALSE));
        json_array_append_new(nested, object);
    }
    json_object_set_new(written, "keyspaces", nested);
    json_object_set_new(written, "retired",
                        nest_families(schema, cln_schema_retired_families(schema, NULL), TRUE));
    json_auto_t *expected = cln_schema_json_parse(cln_bytes_of(released), NULL);
    g_autofree char *text = json_dumps(written, JSON_COMPACT);
    if (!json_equal(written, expected))
        g_test_fail_printf("the catalog is %s", text);
}

static void test_catalog_is_written(void)
{
    g_autoptr(ClnSchema) schema = new_schema();
    assert_encodes_as_released(schema);
}

static void test_catalog_is_read(void)
{
    g_autofree char *released = released_catalog();
    g_assert_nonnull(strchr(released, 0x1f));
    guint32 next_id = 0;
    g_autoptr(ClnSchema) schema =
        cln_catalog_decode_root(cln_bytes_of(released), NULL, &next_id, NULL);
    g_assert_cmpuint(next_id, ==, NEXT_ID);
    g_assert_cmpstr(
        cln_properties_get(cln_schema_find_family(schema, "K", "Users")->properties, ODD_TEXT), ==,
        ODD_TEXT);
    assert_encodes_as_released(schema);
}

static void test_copy_has_every_field(void)
{
    g_autoptr(ClnSchema) schema = new_schema(), copy = cln_schema_copy(schema);
    g_strlcpy(copy->version, schema->version, sizeof copy->version);
    cln_schema_put_family(copy, cln_family_copy(cln_schema_find_family(schema, "K", "Users")));
    assert_encodes_as_released(copy);
}

/* Fails for a new field until the schema above uses it, so that its stored form gets pinned too. */
static void test_every_field_is_used(void)
{
    g_autoptr(ClnSchema) schema = new_schema();
    const ClnFamily *family = cln_schema_find_family(schema, "K", "Users");
    const struct {
        const ClnSchemaField *fields;
        gconstpointer used, unused;
    } structs[] = {
        {cln_keyspace_fields, cln_schema_find(schema, cln_bytes_of("K"), NULL),
         cln_schema_find(schema, cln_bytes_of("Empty"), NULL)},
        {cln_family_fields, family, &(ClnFamily){0}},
        {cln_column_fields, cln_family_column(family, cln_bytes_of("age")),
         &(ClnColumnDef){.type = NULL}},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(structs); i++) {
        for (const ClnSchemaField *field = structs[i].fields; field->name; field++) {
            if (cln_schema_field_equal(field, structs[i].used, structs[i].unused))
                g_test_fail_printf("no test sets the field %s", field->name);
        }
    }
}

/* Table metadata */

#define USERS                                                                                      \
    "\"comparator\":\"" MARSHAL "BytesType\","                                                     \
    "\"key\":\"" MARSHAL "UUIDType\","                                                             \
    "\"value\":\"" MARSHAL "UTF8Type\","                                                           \
    "\"column 00ff\":\"" MARSHAL "DateType\","                                                     \
    "\"column 616765\":\"" MARSHAL "LongType\","                                                   \
    "\"index 616765\":\"Users_age_idx\",\"options\":\"AAEC/w==\""

static const char users_comment[] =
    "from a client\nColonnade format 1: {\"family\":{" USERS "},\"declared\":{" USERS
    ",\"comment\":\"from the file\",\"gc_grace\":\"5\",\"default_ttl\":\"60\"}}";

static const char super_comment[] =
    "Colonnade format 1: {\"family\":{"
    "\"comparator\":\"" MARSHAL "ReversedType(" MARSHAL "TimeUUIDType)\","
    "\"subcomparator\":\"" MARSHAL "AsciiType\","
    "\"key\":\"" MARSHAL "BytesType\",\"value\":\"" MARSHAL "BytesType\"}}";

static ClnFamily *read_metadata(const char *comment, GError **error)
{
    return cln_table_metadata_read(&(ClnLayout){"K", "Users", .comment = comment}, NULL, error);
}

static void assert_metadata(const ClnFamily *family, const char *comment)
{
    g_autofree char *written = cln_table_metadata_write(family);
    g_assert_cmpstr(written, ==, comment);

    g_autoptr(ClnFamily) read = read_metadata(comment, NULL);
    read->comment = cln_table_metadata_strip(&(ClnLayout){.comment = comment});
    g_autofree char *again = cln_table_metadata_write(read);
    g_assert_cmpstr(again, ==, comment);

    /* A client's change keeps the declared definition that the table has. */
    g_clear_pointer(&read->declared, cln_family_unref);
    g_autofree char *rewritten = cln_table_metadata_rewrite(&(ClnLayout){.comment = comment}, read);
    g_assert_cmpstr(rewritten, ==, comment);
}

static void test_metadata(void)
{
    g_autoptr(ClnFamily) users = new_declared_family(), super = new_super_family();
    assert_metadata(users, users_comment);
    assert_metadata(super, super_comment);
}

static void test_metadata_with_control_characters(void)
{
    g_autoptr(ClnFamily) family = read_metadata("Colonnade format 1: {\"family\":{\"column "
                                                "61\":\"LongType\",\"index 61\":\"\x1f\\u001b\"}}",
                                                NULL);
    g_assert_cmpstr(cln_family_column(family, cln_bytes_of("a"))->index_name, ==, "\x1f\x1b");
}

static void test_metadata_with_unnamed_index(void)
{
    g_autoptr(ClnFamily) family = read_metadata(
        "Colonnade format 1: {\"family\":{\"column 61\":\"LongType\",\"index 61\":\"\"}}", NULL);
    g_assert_cmpstr(cln_family_column(family, cln_bytes_of("a"))->index_name, ==, "Users_a_idx");
}

static void test_damaged_metadata(void)
{
    static const char *const damaged[] = {
        "2: {\"family\": {}}",
        "1: [",
        "1: []",
        "1: {}",
        "1: {\"family\": 5}",
        "1: {\"family\": {\"key\": 5}}",
        "1: {\"family\": {\"key\": \"\\u0000\"}}",
        "1: {\"family\": {}, \"declared\": []}",
        "1: {\"family\": {\"comparator\": \"RhymeType\"}}",
        "1: {\"family\": {\"column 61\": \"RhymeType\"}}",
        "1: {\"family\": {\"column zz\": \"LongType\"}}",
    };
    for (gsize i = 0; i < G_N_ELEMENTS(damaged); i++) {
        g_autofree char *comment = g_strconcat("Colonnade format ", damaged[i], NULL);
        g_autoptr(GError) error = NULL;
        g_assert_null(read_metadata(comment, &error));
        g_assert_nonnull(error);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/stored-schema/catalog/written", test_catalog_is_written);
    g_test_add_func("/stored-schema/catalog/read", test_catalog_is_read);
    g_test_add_func("/stored-schema/copy", test_copy_has_every_field);
    g_test_add_func("/stored-schema/every-field", test_every_field_is_used);
    g_test_add_func("/stored-schema/metadata/pinned", test_metadata);
    g_test_add_func("/stored-schema/metadata/controls", test_metadata_with_control_characters);
    g_test_add_func("/stored-schema/metadata/damaged", test_damaged_metadata);
    g_test_add_func("/stored-schema/metadata/unnamed-index", test_metadata_with_unnamed_index);
    return g_test_run();
}
