#include "template.h"

#include <gio/gio.h>
#include <string.h>

typedef struct Scope {
    json_t *object;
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

static json_t *look_up(const Scope *scope, const char *name)
{
    json_t *node = NULL;
    for (; scope && !node; scope = scope->outer)
        node = json_object_get(scope->object, name);
    return node;
}

static gboolean is_present(json_t *node)
{
    if (json_is_array(node))
        return json_array_size(node) > 0;
    return json_is_object(node) || json_is_true(node) || json_string_length(node) > 0;
}

/* XML cannot contain these characters, and a single one would make the whole feed invalid. */
static gboolean is_forbidden(gunichar c)
{
    return (c < ' ' && c != '\t' && c != '\n' && c != '\r') || c == 0xfffe || c == 0xffff;
}

static void append_text(GString *out, json_t *node, gboolean escape)
{
    static const char *const entities[] = {
        ['&'] = "&amp;", ['<'] = "&lt;", ['>'] = "&gt;", ['"'] = "&quot;", ['\''] = "&#39;"};
    if (!out || !json_is_string(node))
        return;
    g_autofree char *valid = g_utf8_make_valid(json_string_value(node), -1);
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

static const char *render_item(GString *out, const char *body, const Scope *scope, json_t *item)
{
    if (!json_is_object(item))
        return render(out, body, scope);
    return render(out, body, &(Scope){item, scope});
}

static const char *render_section(GString *out, const char *body, const Scope *scope, json_t *node)
{
    if (!out || !is_present(node))
        return render(NULL, body, scope);
    if (!json_is_array(node))
        return render_item(out, body, scope, node);
    const char *after = NULL;
    for (gsize i = 0; i < json_array_size(node); i++)
        after = render_item(out, body, scope, json_array_get(node, i));
    return after;
}

/* Renders up to the end of the template or of the current section, and returns the text after it.
 * If @out is NULL, skips that text and writes nothing. */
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
        json_t *node = out ? look_up(scope, name) : NULL;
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

char *template_render(const char *file, json_t *view)
{
    GString *out = g_string_new(NULL);
    const char *rest = render(out, resource_text("templates", file), &(Scope){view});
    g_assert(*rest == '\0');
    return g_string_free(out, FALSE);
}
