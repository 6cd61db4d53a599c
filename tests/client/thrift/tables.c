/* The tables of both Thrift APIs say what the IDL files say. This compares them with the wire
 * formats in tests/conformance/wire, which tests/conformance/test_wire.py holds to the IDL files.
 */
#include "client/thrift/definitions.h"
#include "protocol/thrift/structs.h"

/* A field in those files is [id, name, type, requiredness], and then any default. */
enum {
    ID,
    NAME,
    TYPE,
    NEED,
    DEFAULT,
};

static json_t *load(const ClnThriftApi *api)
{
    const char *file = api->is_v19 ? "v19.json" : "classic.json";
    json_t *wire = json_load_file(
        g_test_get_filename(G_TEST_DIST, "tests/conformance/wire", file, NULL), 0, NULL);
    g_assert_nonnull(wire);
    return wire;
}

static const char *text_at(json_t *field, gsize index)
{
    return json_string_value(json_array_get(field, index));
}

static guint id_of(json_t *field)
{
    return (guint)json_integer_value(json_array_get(field, ID));
}

static gboolean is_required(json_t *field)
{
    return g_str_equal(text_at(field, NEED), "required");
}

static ClnWireType wire_type(json_t *wire, const char *type)
{
    static const struct {
        const char *prefix;
        ClnWireType type;
    } types[] = {
        {"void", CLN_T_VOID},     {"bool", CLN_T_BOOL},  {"double", CLN_T_DOUBLE},
        {"i32", CLN_T_I32},       {"i64", CLN_T_I64},    {"string", CLN_T_STRING},
        {"binary", CLN_T_STRING}, {"list<", CLN_T_LIST}, {"set<", CLN_T_SET},
        {"map<", CLN_T_MAP},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(types); i++) {
        if (g_str_has_prefix(type, types[i].prefix))
            return types[i].type;
    }
    return json_object_get(json_object_get(wire, "enums"), type) ? CLN_T_I32 : CLN_T_STRUCT;
}

/* Methods */

/* Some methods have another name for an argument than cln_arg_specs has. */
static const char *common_name(const char *name)
{
    static const char *const synonyms[][2] = {
        {"cfname", "column_family"}, {"cfName", "column_family"},
        {"path", "column_path"},     {"column_predicate", "predicate"},
        {"start", "start_key"},      {"finish", "finish_key"},
        {"count", "row_count"},      {"commit_consistency_level", "consistency_level"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(synonyms); i++) {
        if (g_str_equal(name, synonyms[i][0]))
            return synonyms[i][1];
    }
    return name;
}

static void check_args(json_t *wire, const ClnMethod *method, json_t *args)
{
    for (guint i = 0; i < CLN_MAX_ARGS; i++) {
        json_t *arg = json_array_get(args, i);
        g_assert_true(!arg == !method->args[i]);
        if (!arg)
            continue;
        const ClnFieldSpec *spec = &cln_arg_specs[method->args[i]];
        g_assert_cmpuint(id_of(arg), ==, i + 1);
        g_assert_cmpstr(spec->name, ==, common_name(text_at(arg, NAME)));
        g_assert_cmpint(spec->type, ==, wire_type(wire, text_at(arg, TYPE)));
        g_assert_cmpint(spec->is_required, ==, is_required(arg) && !json_array_get(arg, DEFAULT));
    }
    g_assert_cmpuint(json_array_size(args), <=, CLN_MAX_ARGS);
}

static void check_exceptions(const ClnMethod *method, json_t *exceptions)
{
    static const char *const names[] = {
        [CLN_EXCEPTION_INVALID_REQUEST] = "InvalidRequestException",
        [CLN_EXCEPTION_NOT_FOUND] = "NotFoundException",
        [CLN_EXCEPTION_UNAVAILABLE] = "UnavailableException",
        [CLN_EXCEPTION_TIMED_OUT] = "TimedOutException",
        [CLN_EXCEPTION_AUTHENTICATION] = "AuthenticationException",
        [CLN_EXCEPTION_AUTHORIZATION] = "AuthorizationException",
        [CLN_EXCEPTION_SCHEMA_DISAGREEMENT] = "SchemaDisagreementException",
    };
    for (guint i = 0; i < CLN_MAX_EXCEPTIONS; i++) {
        json_t *exception = json_array_get(exceptions, i);
        g_assert_cmpstr(names[method->exceptions[i]], ==, text_at(exception, TYPE));
        if (exception)
            g_assert_cmpuint(cln_method_exception_id(method, method->exceptions[i]), ==,
                             id_of(exception));
    }
    g_assert_cmpuint(json_array_size(exceptions), <=, CLN_MAX_EXCEPTIONS);
}

static void test_methods(gconstpointer data)
{
    const ClnThriftApi *api = data;
    json_auto_t *wire = load(api);
    json_t *methods = json_object_get(wire, "methods");
    guint count = 0;
    for (ClnMethodId id = 0; id < CLN_METHODS; id++) {
        const ClnMethod *method = &api->methods[id];
        if (!method->name || id == CLN_METHOD_USE_REMAINING_TTLS ||
            id == CLN_METHOD_COUNT_HIDDEN_KEYSPACES)
            continue;
        count++;
        g_test_message("%s", method->name);
        json_t *declared = json_object_get(methods, method->name);
        g_assert_nonnull(declared);
        g_assert_cmpint(cln_thrift_find_method(api, cln_bytes_of(method->name)), ==, id);
        g_assert_cmpint(method->result, ==,
                        wire_type(wire, cln_json_get_string(declared, "returns")));
        check_args(wire, method, json_object_get(declared, "args"));
        check_exceptions(method, json_object_get(declared, "throws"));
    }
    g_assert_cmpuint(count, ==, json_object_size(methods));
    g_assert_true(cln_thrift_api_of_version(cln_json_get_string(wire, "version")) == api);
}

static void test_levels(gconstpointer data)
{
    const ClnThriftApi *api = data;
    json_auto_t *wire = load(api);
    json_auto_t *ours = json_object();
    for (guint number = 0; number < api->n_levels; number++) {
        if (api->levels[number].name)
            json_object_set_new(ours, api->levels[number].name, json_integer(number));
    }
    json_t *declared = json_object_get(json_object_get(wire, "enums"), "ConsistencyLevel");
    g_assert_true(json_equal(ours, declared));
}

/* Structs */

static void test_structs(gconstpointer data)
{
    static const ClnStructSpec *const specs[] = {
        &cln_column_spec,        &cln_counter_column_spec,   &cln_super_column_spec,
        &cln_entry_spec,         &cln_key_slice_spec,        &cln_column_path_spec,
        &cln_column_parent_spec, &cln_predicate_spec,        &cln_slice_range_spec,
        &cln_key_range_spec,     &cln_index_expression_spec, &cln_mutation_spec,
        &cln_deletion_spec,      &cln_authentication_spec,
    };
    const ClnThriftApi *api = data;
    json_auto_t *wire = load(api);
    for (gsize i = 0; i < G_N_ELEMENTS(specs); i++) {
        json_t *fields = json_object_get(json_object_get(wire, "structs"), specs[i]->name);
        for (gsize at = 0; at < json_array_size(fields); at++) {
            json_t *field = json_array_get(fields, at);
            g_assert_cmpuint(id_of(field), <, CLN_FIELD_IDS);
            const ClnFieldSpec *spec = &specs[i]->fields[id_of(field)];
            g_assert_cmpstr(spec->name, ==, text_at(field, NAME));
            g_assert_cmpint(spec->type, ==, wire_type(wire, text_at(field, TYPE)));
            /* The classic API requires some fields that 19.x does not. */
            g_assert_true(spec->is_required == is_required(field) ||
                          (!api->is_v19 && !spec->is_required));
        }
        guint count = 0;
        for (guint id = 0; id < CLN_FIELD_IDS; id++)
            count += specs[i]->fields[id].name != NULL;
        g_assert_true(!api->is_v19 || count == json_array_size(fields));
    }
}

static void check_definition(json_t *wire, const char *name, const ClnDefField *ours)
{
    json_t *fields = json_object_get(json_object_get(wire, "structs"), name);
    for (gsize at = 0; at < json_array_size(fields); at++) {
        json_t *field = json_array_get(fields, at);
        const char *type = text_at(field, TYPE);
        const ClnDefField *found = cln_def_find_field(ours, text_at(field, NAME));
        g_assert_nonnull(found);
        g_assert_cmpuint(found->id, ==, id_of(field));
        g_assert_cmpint(found->type, ==, wire_type(wire, type));
        g_assert_cmpint(found->is_binary, ==, g_str_equal(type, "binary"));
        if (found->type == CLN_T_LIST) {
            g_autofree char *item =
                g_strndup(type + strlen("list<"), strlen(type) - strlen("list<>"));
            check_definition(wire, item, found->items);
        }
    }
    guint count = 0;
    while (ours[count].id)
        count++;
    g_assert_cmpuint(count, ==, json_array_size(fields));
}

static void test_definitions(void)
{
    json_auto_t *wire = load(&cln_thrift_v19);
    check_definition(wire, "KsDef", cln_ks_def_fields);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/classic/methods", &cln_thrift_classic, test_methods);
    g_test_add_data_func("/classic/levels", &cln_thrift_classic, test_levels);
    g_test_add_data_func("/classic/structs", &cln_thrift_classic, test_structs);
    g_test_add_data_func("/v19/methods", &cln_thrift_v19, test_methods);
    g_test_add_data_func("/v19/levels", &cln_thrift_v19, test_levels);
    g_test_add_data_func("/v19/structs", &cln_thrift_v19, test_structs);
    g_test_add_func("/v19/definitions", test_definitions);
    return g_test_run();
}
