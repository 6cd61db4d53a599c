#include "forms.h"

#include "model.h"
#include "pages.h"
#include "record.h"
#include "text.h"

#define UNPROCESSABLE 422 /* libmicrohttpd has renamed its constant */

enum {
    MAX_TAGS = 20,
    MAX_TAG_CHARACTERS = 60,
};

/* Browsers send CR LF. Leading spaces stay, because they mean something in Markdown. */
static char *normalize_text(const char *typed)
{
    g_auto(GStrv) lines = g_strsplit(typed, "\r\n", -1);
    return g_strchomp(g_strjoinv("\n", lines));
}

/* Chinese, Japanese and Arabic keyboards have commas of their own. */
static char *normalize_tags(const char *typed)
{
    g_autofree char *line = text_line(typed);
    g_auto(GStrv) parts = g_regex_split_simple("[，、،]", line, 0, 0);
    g_autofree char *list = g_strjoinv(",", parts);
    g_auto(GStrv) tags = text_tags(list);
    return g_strjoinv(",", tags);
}

static char *as_typed(const char *typed)
{
    return g_strdup(typed);
}

typedef struct {
    const char *name; /* of the form's field, and of the column */
    const char *label;
    char *(*normalize)(const char *typed);
    long limit; /* in characters */
    gboolean required;
} Field;

static const Field comment_fields[] = {
    {"commenter", "name", text_line, 100, TRUE},
    {"email", "email address", text_line, 254},
    {"comment", "comment", normalize_text, 5000, TRUE},
    {NULL},
};

static const Field author_fields[] = {
    {"name", "name", text_line, 100, TRUE},
    {"email", "email address", text_line, 254},
    {"twitter", "Twitter handle", text_line, 100},
    {"bio", "biography", normalize_text, 2000},
    {NULL},
};

static const Field post_fields[] = {
    {"title", "title", text_line, 200, TRUE},
    {"author", "author's name", as_typed, 1000}, /* a row key, chosen from a list */
    {"tags", "list of tags", normalize_tags, 2000},
    {"body", "text", normalize_text, 100000, TRUE},
    {NULL},
};

static gboolean read_field(Request *request, const Field *field, json_t *record)
{
    const char *typed = record_text(request->form, field->name);
    /* Check the length first, because normalizing can take quadratic time. CR LF counts once. */
    g_autofree char *lines = normalize_text(typed);
    long length = g_utf8_strlen(lines, -1);
    if (length > field->limit)
        return request_refuse(request, UNPROCESSABLE,
                              "The %s has %ld characters, and the most is %ld.", field->label,
                              length, field->limit);
    record_take(record, field->name, field->normalize(typed));
    if (field->required && !*record_text(record, field->name))
        return request_refuse(request, UNPROCESSABLE, "The %s is missing.", field->label);
    return TRUE;
}

static json_t *read_form(Request *request, const Field *fields)
{
    json_auto_t *record = json_object();
    for (const Field *field = fields; field->name; field++) {
        if (!read_field(request, field, record))
            return NULL;
    }
    return g_steal_pointer(&record);
}

gboolean submit_comment(Request *request)
{
    json_auto_t *comment = read_form(request, comment_fields);
    json_auto_t *post = comment ? find_post(request) : NULL;
    if (!post)
        return FALSE;
    gboolean on_first_page =
        model_count_comments(request->store, request->name) < COMMENTS_PER_PAGE;
    g_autofree char *id =
        model_add_comment(request->store, request->name, comment, g_get_real_time());
    g_autofree char *link = text_link("/post/", request->name, on_first_page ? NULL : id);
    request->redirect = g_strconcat(link, "#comment-", id, NULL);
    return TRUE;
}

gboolean submit_author(Request *request)
{
    json_auto_t *profile = read_form(request, author_fields);
    if (!profile)
        return FALSE;
    g_autofree char *name = g_strdup(record_text(profile, "name"));
    json_object_del(profile, "name");
    json_auto_t *existing = model_author(request->store, name);
    if (existing)
        return request_refuse(request, MHD_HTTP_CONFLICT, "There is already an author “%s”.", name);
    model_add_author(request->store, name, profile);
    request->redirect = text_link("/author/", name, NULL);
    return TRUE;
}

static gboolean check_tags(Request *request, json_t *post)
{
    g_auto(GStrv) tags = text_tags(record_text(post, "tags"));
    if (g_strv_length(tags) > MAX_TAGS)
        return request_refuse(request, UNPROCESSABLE, "There are %u tags, and the most is %d.",
                              g_strv_length(tags), MAX_TAGS);
    for (char **tag = tags; *tag; tag++) {
        if (g_str_equal(*tag, ALL_POSTS))
            return request_refuse(request, UNPROCESSABLE,
                                  "The tag “%s” is taken: that row lists every post.", *tag);
        if (g_utf8_strlen(*tag, -1) > MAX_TAG_CHARACTERS)
            return request_refuse(request, UNPROCESSABLE,
                                  "The tag “%s” has more than %d characters. Commas separate tags.",
                                  *tag, MAX_TAG_CHARACTERS);
    }
    return TRUE;
}

static gboolean check_author(Request *request, json_t *post, json_t *old)
{
    const char *name = record_text(post, "author");
    if (old && g_str_equal(name, record_text(old, "author")))
        return TRUE;
    if (!*name)
        return request_refuse(request, UNPROCESSABLE, "The author is missing.");
    json_auto_t *author = model_author(request->store, name);
    return author || request_refuse(request, UNPROCESSABLE, "There is no author “%s”.", name);
}

gboolean submit_write(Request *request)
{
    json_auto_t *post = read_form(request, post_fields);
    if (!post || !check_tags(request, post) || !check_author(request, post, NULL))
        return FALSE;
    g_autofree char *slug = model_publish(request->store, post, g_get_real_time());
    request->redirect = text_link("/post/", slug, NULL);
    return TRUE;
}

gboolean submit_edit(Request *request)
{
    json_auto_t *post = read_form(request, post_fields);
    json_auto_t *old = post ? find_post(request) : NULL;
    if (!old || !check_tags(request, post) || !check_author(request, post, old))
        return FALSE;
    model_edit(request->store, request->name, old, post);
    request->redirect = text_link("/post/", request->name, NULL);
    return TRUE;
}

gboolean submit_delete(Request *request)
{
    json_auto_t *old = find_post(request);
    if (!old)
        return FALSE;
    model_delete(request->store, request->name, old);
    request->redirect = g_strdup("/");
    return TRUE;
}
