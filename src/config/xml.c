#include "config/xml.h"

#include <libxml/parser.h>
#include <libxml/parserInternals.h>

#include "base/error.h"
#include "config/file.h"

/* The tree */

ClnXmlNode *cln_xml_new(ClnXmlNode *parent, const char *name, guint line)
{
    ClnXmlNode *node = g_new0(ClnXmlNode, 1);
    node->parent = parent;
    node->name = g_strdup(name);
    node->value = g_strdup("");
    node->line = line;
    node->children = g_ptr_array_new_with_free_func((GDestroyNotify)cln_xml_free);
    if (parent)
        g_ptr_array_add(parent->children, node);
    return node;
}

void cln_xml_free(ClnXmlNode *node)
{
    g_ptr_array_unref(node->children);
    g_free(node->value);
    g_free(node->name);
    g_free(node);
}

/* Sets the value to a copy of @text, which is UTF-8. It trims any Unicode space, because text that
 * is pasted from a web page often has no-break spaces. */
static void set_value(ClnXmlNode *node, const char *text, gsize len)
{
    const char *end = text + len;
    while (text < end && g_unichar_isspace(g_utf8_get_char(text)))
        text = g_utf8_next_char(text);
    while (text < end && g_unichar_isspace(g_utf8_get_char(g_utf8_prev_char(end))))
        end = g_utf8_prev_char(end);
    g_free(node->value);
    node->value = g_strndup(text, (gsize)(end - text));
}

gboolean cln_xml_is(const ClnXmlNode *node, const char *name)
{
    return !g_ascii_strcasecmp(node->name, name);
}

static void print_public_element(const ClnXmlNode *node, int indent, GString *out)
{
    gboolean has_elements = FALSE;
    g_string_append_printf(out, "%*s<%s", indent, "", node->name);
    for (guint i = 0; i < node->children->len; i++) {
        const ClnXmlNode *child = node->children->pdata[i];
        if (child->claimed && child->is_attribute) {
            g_autofree char *value = g_markup_escape_text(child->value, -1);
            g_string_append_printf(out, " %s=\"%s\"", child->name, value);
        } else if (child->claimed && !child->is_secret) {
            g_string_append(out, has_elements ? "" : ">\n");
            has_elements = TRUE;
            print_public_element(child, indent + 2, out);
        }
    }
    g_autofree char *text = g_markup_escape_text(node->has_value ? node->value : "", -1);
    if (has_elements)
        g_string_append_printf(out, "%*s%s</%s>\n", indent, "", text, node->name);
    else if (*text)
        g_string_append_printf(out, ">%s</%s>\n", text, node->name);
    else
        g_string_append(out, "/>\n");
}

char *cln_xml_print_public(const ClnXmlNode *root)
{
    GString *out = g_string_new(NULL);
    print_public_element(root, 0, out);
    return g_string_free(out, FALSE);
}

/* The tree is built from SAX events, and not from libxml2's own tree, for two reasons. That tree
 * has poor line numbers: none for an attribute, and for an element the line on which its start tag
 * ends, up to 65535. And since there is no SAX handler here to store or fetch an entity or a DTD, a
 * file can neither grow by entity expansion nor include another file. */

typedef struct {
    xmlParserCtxt *parser;
    ClnReport *report;
    ClnXmlNode *root;
    ClnXmlNode *current; /* the innermost open element */
    GString *text;       /* that of each open element so far, from its @text_start on */
} Builder;

/* libxml2 passes each attribute as these five pointers. */
enum {
    ATTRIBUTE_NAME,
    ATTRIBUTE_PREFIX,
    ATTRIBUTE_URI,
    ATTRIBUTE_VALUE,
    ATTRIBUTE_END,
    ATTRIBUTE_FIELDS,
};

/* Finding the line numbers of a start tag and its attributes */

typedef struct {
    const xmlChar *at, *end;
    guint line;
} TagCursor;

/* libxml2 has just read to the end of the tag, and all of it is still in its buffer, as UTF-8. */
static TagCursor rewind_to_tag_start(const xmlParserInput *input)
{
    TagCursor tag = {input->cur, input->cur, (guint)input->line};
    while (tag.at > input->base && *--tag.at != '<')
        tag.line -= *tag.at == '\n';
    return tag;
}

static void advance_to(TagCursor *tag, const char *stops)
{
    for (; tag->at < tag->end && !strchr(stops, *tag->at); tag->at++)
        tag->line += *tag->at == '\n';
}

/* Steps over the next attribute, and returns the line on which its value starts. */
static guint next_attribute_line(TagCursor *tag)
{
    for (;;) {
        const xmlChar *start = tag->at;
        advance_to(tag, "\"'");
        guint line = tag->line;
        if (tag->at == tag->end)
            return line;
        gboolean is_namespace = memmem(start, (gsize)(tag->at - start), "xmlns", 5) != NULL;
        advance_to(tag, *tag->at++ == '"' ? "\"" : "'");
        tag->at += tag->at < tag->end;
        if (!is_namespace)
            return line;
    }
}

/* SAX events */

static void add_attribute(ClnXmlNode *element, const xmlChar **fields, guint line)
{
    const char *prefix = (const char *)fields[ATTRIBUTE_PREFIX];
    const char *name = (const char *)fields[ATTRIBUTE_NAME];
    /* xml:space, xsi:schemaLocation and the like are meant for editors, and are not settings. */
    if (!g_strcmp0(prefix, "xml") || !g_strcmp0(prefix, "xsi"))
        return;
    g_autofree char *prefixed = prefix ? g_strconcat(prefix, ":", name, NULL) : NULL;
    ClnXmlNode *node = cln_xml_new(element, prefixed ? prefixed : name, line);
    node->is_attribute = TRUE;
    set_value(node, (const char *)fields[ATTRIBUTE_VALUE],
              (gsize)(fields[ATTRIBUTE_END] - fields[ATTRIBUTE_VALUE]));
}

static void on_start(void *data, const xmlChar *name, const xmlChar *prefix G_GNUC_UNUSED,
                     const xmlChar *uri G_GNUC_UNUSED, int namespace_count G_GNUC_UNUSED,
                     const xmlChar **namespaces G_GNUC_UNUSED, int attribute_count,
                     int defaulted_count G_GNUC_UNUSED, const xmlChar **attributes)
{
    Builder *builder = data;
    TagCursor tag = rewind_to_tag_start(builder->parser->input);
    ClnXmlNode *node = cln_xml_new(builder->current, (const char *)name, tag.line);
    if (!node->parent)
        builder->root = node;
    for (int i = 0; i < attribute_count; i++, attributes += ATTRIBUTE_FIELDS)
        add_attribute(node, attributes, next_attribute_line(&tag));
    node->text_start = builder->text->len;
    builder->current = node;
}

static void on_text(void *data, const xmlChar *text, int len)
{
    g_string_append_len(((Builder *)data)->text, (const char *)text, len);
}

static void on_end(void *data, const xmlChar *name G_GNUC_UNUSED,
                   const xmlChar *prefix G_GNUC_UNUSED, const xmlChar *uri G_GNUC_UNUSED)
{
    Builder *builder = data;
    ClnXmlNode *node = builder->current;
    set_value(node, builder->text->str + node->text_start, builder->text->len - node->text_start);
    g_string_truncate(builder->text, node->text_start);
    builder->current = node->parent;
}

static guint current_line(const Builder *builder)
{
    return (guint)MAX(builder->parser->input->line, 1);
}

static void on_doctype(void *data, const xmlChar *name G_GNUC_UNUSED,
                       const xmlChar *public_id G_GNUC_UNUSED,
                       const xmlChar *system_id G_GNUC_UNUSED)
{
    Builder *builder = data;
    if (*builder->parser->input->cur != '[')
        return;
    cln_report_error(builder->report, current_line(builder),
                     "declarations in a DOCTYPE, such as entities, are not read; remove them and "
                     "write each value in its place");
    xmlStopParser(builder->parser);
}

/* Errors */

static const char *remedy_for(int code)
{
    switch (code) {
    case XML_ERR_INVALID_CHAR:
    case XML_ERR_INVALID_ENCODING:
    case XML_ERR_UNSUPPORTED_ENCODING:
    case XML_I18N_CONV_FAILED:
        return "save the file as UTF-8 text, or name its encoding in <?xml ... ?>";
    case XML_ERR_ENTITYREF_SEMICOL_MISSING:
    case XML_ERR_UNDECLARED_ENTITY:
    case XML_WAR_UNDECLARED_ENTITY:
        return "write the character itself, or &amp; for an ampersand";
    case XML_ERR_NAME_REQUIRED:
    case XML_ERR_LT_IN_ATTRIBUTE:
        return "complete the tag, or in a value write &lt; for < and &amp; for &";
    case XML_ERR_ATTRIBUTE_NOT_STARTED:
        return "put the value between plain quotes";
    case XML_ERR_TAG_NAME_MISMATCH:
    case XML_ERR_TAG_NOT_FINISHED:
        return "close each element, spelt as it was opened";
    case XML_ERR_HYPHEN_IN_COMMENT:
        return "a comment cannot hold \"--\" or another comment";
    case XML_ERR_RESERVED_XML_NAME:
        return "remove what comes before <?xml ... ?>";
    case XML_ERR_DOCUMENT_EMPTY:
    case XML_ERR_DOCUMENT_END:
        return "put everything inside one <Storage> element";
    default:
        return "correct the XML there";
    }
}

#if LIBXML_VERSION >= 21200
typedef const xmlError XmlError;
#else
typedef xmlError XmlError;
#endif

/* libxml2's messages quote the input, so they must not be shown for an error inside a password. */
static gboolean is_in_password(const Builder *builder)
{
    for (const ClnXmlNode *node = builder->current; node; node = node->parent) {
        if (cln_xml_is(node, "Password"))
            return TRUE;
    }
    return FALSE;
}

/* Reports only the first error, since later ones are usually caused by it. */
static void on_error(void *data, XmlError *error)
{
    Builder *builder = data;
    if (error->level < XML_ERR_ERROR || error->domain == XML_FROM_NAMESPACE ||
        cln_report_has(builder->report, CLN_SEVERITY_ERROR))
        return;
    g_autofree char *cause = g_utf8_make_valid(error->message ? error->message : "", -1);
    guint line = error->line > 0 ? (guint)error->line : current_line(builder);
    if (is_in_password(builder))
        cln_report_error(builder->report, line, "not well-formed XML in a Password; %s",
                         remedy_for(XML_ERR_NAME_REQUIRED));
    else
        cln_report_error(builder->report, line, "not well-formed XML (%s); %s", g_strstrip(cause),
                         remedy_for(error->code));
}

static ClnXmlNode *parse(ClnBytes bytes, ClnReport *report)
{
    g_autoptr(GString) text = g_string_new(NULL);
    xmlInitParser();
    xmlParserCtxt *parser = xmlCreateMemoryParserCtxt((const char *)bytes.data, (int)bytes.len);
    if (!parser)
        g_error("libxml2 is out of memory");
    Builder builder = {parser, report, .text = text};
    /* NOENT only makes "&amp;" in an attribute arrive as "&": no other entity can exist. */
    xmlCtxtUseOptions(parser, XML_PARSE_NONET | XML_PARSE_NOENT);
    parser->userData = &builder;
    *parser->sax = (xmlSAXHandler){
        .initialized = XML_SAX2_MAGIC,
        .internalSubset = on_doctype,
        .startElementNs = on_start,
        .endElementNs = on_end,
        .characters = on_text,
        .ignorableWhitespace = on_text,
        .cdataBlock = on_text,
    };
    /* This sets the thread's error handler, because the parser's own misses encoding errors. */
    xmlSetStructuredErrorFunc(&builder, on_error);
    if (xmlParseDocument(parser) != 0 && !cln_report_has(report, CLN_SEVERITY_ERROR))
        cln_report_error(report, current_line(&builder), "not well-formed XML; %s",
                         remedy_for(parser->errNo));
    xmlSetStructuredErrorFunc(NULL, NULL);
    xmlFreeParserCtxt(parser);

    g_autoptr(ClnXmlNode) root = builder.root;
    return cln_report_has(report, CLN_SEVERITY_ERROR) ? NULL : g_steal_pointer(&root);
}

ClnXmlNode *cln_xml_read(const char *path, ClnReport *report)
{
    g_auto(ClnBuffer) contents = {0};
    g_autoptr(GError) error = NULL;
    if (!cln_config_read_file(path, &contents, &error))
        cln_report_error(report, CLN_WHOLE_FILE, "%s; give the path of a storage-conf.xml%s",
                         error->message,
                         cln_error_is(error, CLN_ERROR_INVALID) ? ", or shorten this one" : "");
    else if (!contents.len)
        cln_report_error(report, 1, "the file is empty; the shortest valid one is <Keyspaces/>");
    else
        return parse(cln_buffer_bytes(&contents), report);
    return NULL;
}
