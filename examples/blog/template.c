#include "template.h"

#include <gio/gio.h>
#include <string.h>

typedef struct Scope {
    JsonObject *object;
    const struct Scope *outer;
} Scope;

static const char *render(GString *out, const char *text, const Scope *scope);

const char *resource_text(const char *folder, const char *file)
{
    g_autofree char *path = g_strconcat("/blog/", folder, "/", file, NULL);
    g_autoptr(GBytes) bytes = g_resources_lookup_data(path, G_RESOURCE_LOOKUP_FLAGS_NONE, NULL);
    g_assert(bytes);
    /* An uncompressed resource is static data, with a NUL after it. */
    return g_bytes_get_data(bytes, NULL);
}

static JsonNode *look_up(const Scope *scope, const char *name)
{
    JsonNode *node = NULL;
    for (; scope && !node; scope = scope->outer)
        node = json_object_get_member(scope->object, name);
    return node;
}

static gboolean is_present(JsonNode *node)
{
    if (!node)
        return FALSE;
    if (JSON_NODE_HOLDS_ARRAY(node))
        return json_array_get_length(json_node_get_array(node)) > 0;
    if (JSON_NODE_HOLDS_OBJECT(node))
        return TRUE;
    const char *text = json_node_get_string(node);
    return text ? *text != '\0' : json_node_get_boolean(node);
}

/* XML has no way to write these, and one of them would spoil the whole feed. */
static gboolean is_forbidden(gunichar c)
{
    return (c < ' ' && c != '\t' && c != '\n' && c != '\r') || c == 0xfffe || c == 0xffff;
}

static void append_text(GString *out, JsonNode *node, gboolean escape)
{
    static const char *const entities[] = {
        ['&'] = "&amp;", ['<'] = "&lt;", ['>'] = "&gt;", ['"'] = "&quot;", ['\''] = "&#39;"};
    if (!out || !node || !json_node_get_string(node))
        return;
    g_autofree char *valid = g_utf8_make_valid(json_node_get_string(node), -1);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        if (escape && c < G_N_ELEMENTS(entities) && entities[c])
            g_string_append(out, entities[c]);
        else if (is_forbidden(c))
            g_string_append(out, "\uFFFD");
        else
            g_string_append_len(out, at, g_utf8_next_char(at) - at);
    }
}

/* These two return the text after the section's end. */

static const char *render_item(GString *out, const char *body, const Scope *scope, JsonNode *item)
{
    if (!JSON_NODE_HOLDS_OBJECT(item))
        return render(out, body, scope);
    return render(out, body, &(Scope){json_node_get_object(item), scope});
}

static const char *render_section(GString *out, const char *body, const Scope *scope,
                                  JsonNode *node)
{
    if (!out || !is_present(node))
        return render(NULL, body, scope);
    if (!JSON_NODE_HOLDS_ARRAY(node))
        return render_item(out, body, scope, node);
    JsonArray *items = json_node_get_array(node);
    const char *after = NULL;
    for (guint i = 0; i < json_array_get_length(items); i++)
        after = render_item(out, body, scope, json_array_get_element(items, i));
    return after;
}

/* Goes to the end of the template or section, and returns what follows. With no @out, only skips.
 */
static const char *render(GString *out, const char *text, const Scope *scope)
{
    for (;;) {
        const char *tag = strstr(text, "{{");
        const char *literal_end = tag ? tag : text + strlen(text);
        if (out)
            g_string_append_len(out, text, literal_end - text);
        if (!tag)
            return literal_end;

        char kind = g_ascii_isalpha(tag[2]) ? '\0' : tag[2];
        const char *start = tag + (kind ? 3 : 2);
        const char *end = strstr(start, "}}");
        g_assert(end);
        g_autofree char *name = g_strndup(start, end - start);
        JsonNode *node = out ? look_up(scope, name) : NULL;
        text = end + (kind == '{' ? 3 : 2);

        switch (kind) {
        case '/':
            return text;
        case '#':
            text = render_section(out, text, scope, node);
            break;
        case '^':
            text = render(is_present(node) ? NULL : out, text, scope);
            break;
        case '>':
            if (out)
                render(out, resource_text("templates", name), scope);
            break;
        default:
            g_assert(kind == '\0' || kind == '{');
            append_text(out, node, kind != '{');
        }
    }
}

char *template_render(const char *file, JsonObject *view)
{
    GString *out = g_string_new(NULL);
    const char *rest = render(out, resource_text("templates", file), &(Scope){view});
    g_assert(*rest == '\0');
    return g_string_free(out, FALSE);
}
