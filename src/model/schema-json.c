#include "model/schema-json.h"

#include "base/error.h"
#include "base/properties.h"

json_t *cln_schema_json_parse(ClnBytes text, GError **error)
{
    /* Version 0.1.0 stored U+001F, for example in a comment, without the escape that JSON needs. */
    g_autoptr(GString) escaped = g_string_new_len((const char *)text.data, (gssize)text.len);
    g_string_replace(escaped, "\x1f", "\\u001F", 0);
    json_error_t cause;
    json_t *root = json_loadb(escaped->str, escaped->len, 0, &cause);
    if (!root)
        g_set_error(error, CLN_ERROR, CLN_ERROR_INVALID, "the stored schema is not JSON: %s",
                    cause.text);
    return root;
}

json_t *cln_schema_json_list(GStrv list)
{
    json_t *array = list ? json_array() : NULL;
    for (; list && *list; list++)
        json_array_append_new(array, json_string(*list));
    return array;
}

json_t *cln_schema_json_map(GTree *properties)
{
    json_t *object = properties ? json_object() : NULL;
    for (GTreeNode *at = cln_properties_first(properties); at; at = g_tree_node_next(at))
        json_object_set_new(object, g_tree_node_key(at), json_string(g_tree_node_value(at)));
    return object;
}
