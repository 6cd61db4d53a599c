#include "markdown.h"

#include <cmark.h>
#include <string.h>

#include "text.h"

enum {
    EXCERPT_CHARACTERS = 220
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(cmark_node, cmark_node_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(cmark_iter, cmark_iter_free)

/* cmark would drop the HTML, and with it whatever the writer meant by "<T>". */
static void replace_with_text(cmark_node *html)
{
    cmark_node *text = cmark_node_new(CMARK_NODE_TEXT);
    cmark_node_set_literal(text, cmark_node_get_literal(html));
    if (cmark_node_get_type(html) == CMARK_NODE_HTML_BLOCK) {
        cmark_node *paragraph = cmark_node_new(CMARK_NODE_PARAGRAPH);
        cmark_node_append_child(paragraph, text);
        text = paragraph;
    }
    cmark_node_replace(html, text);
    cmark_node_free(html);
}

static cmark_node *parse(const char *source)
{
    g_autofree char *valid = g_utf8_make_valid(source, -1);
    cmark_node *document = cmark_parse_document(valid, strlen(valid), CMARK_OPT_DEFAULT);
    g_autoptr(cmark_iter) iter = cmark_iter_new(document);
    while (cmark_iter_next(iter) != CMARK_EVENT_DONE) {
        cmark_node *node = cmark_iter_get_node(iter);
        cmark_node_type type = cmark_node_get_type(node);
        if (type == CMARK_NODE_HTML_BLOCK || type == CMARK_NODE_HTML_INLINE)
            replace_with_text(node);
    }
    return document;
}

/* Without CMARK_OPT_UNSAFE, cmark also empties links such as "javascript:". */
char *markdown_html(const char *source)
{
    g_autoptr(cmark_node) document = parse(source);
    return cmark_render_html(document, CMARK_OPT_DEFAULT);
}

char *markdown_excerpt(const char *source)
{
    g_autoptr(cmark_node) document = parse(source);
    g_autoptr(cmark_iter) iter = cmark_iter_new(document);
    g_autoptr(GString) text = g_string_new(NULL);
    gboolean inside = FALSE;
    while (cmark_iter_next(iter) != CMARK_EVENT_DONE) {
        cmark_node *node = cmark_iter_get_node(iter);
        cmark_node_type type = cmark_node_get_type(node);
        if (type == CMARK_NODE_PARAGRAPH && text->len)
            break;
        if (type == CMARK_NODE_PARAGRAPH)
            inside = !inside;
        else if (type == CMARK_NODE_SOFTBREAK || type == CMARK_NODE_LINEBREAK)
            g_string_append(text, inside ? " " : "");
        else if (inside && cmark_node_get_literal(node))
            g_string_append(text, cmark_node_get_literal(node));
    }
    return text_shorten(text->str, EXCERPT_CHARACTERS);
}
