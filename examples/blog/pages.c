#include "pages.h"

#include <stdlib.h>
#include <string.h>

#include "markdown.h"
#include "model.h"
#include "record.h"
#include "text.h"
#include "timeuuid.h"

enum {
    POSTS_PER_PAGE = 10,
    POSTS_SEARCHED_FOR_AUTHOR = 50,
};

/* Parts of views. Other clients may leave out any column, so each one has a fallback. */

static const char *text_or(json_t *record, const char *name, const char *fallback)
{
    const char *text = record_text(record, name);
    return *text ? text : fallback;
}

/* The Unix seconds in a column or, failing that, in the TimeUUID @id, or else -1. */
static gint64 time_of(json_t *record, const char *column, const char *id)
{
    return record_number(record, column, id ? timeuuid_time(id) / G_USEC_PER_SEC : -1);
}

static void describe_time(json_t *view, gint64 seconds, const char *format)
{
    record_take(view, "date", seconds < 0 ? NULL : text_date(seconds, format));
    record_take(view, "datetime", seconds < 0 ? NULL : text_date(seconds, TIME_FOR_PROGRAMS));
}

static void describe_person(json_t *view, const char *name)
{
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    g_autofree char *initial = g_utf8_substring(valid, 0, *valid ? 1 : 0);
    record_set(view, "name", name);
    record_take(view, "initial", g_utf8_strup(initial, -1));
    record_set_number(view, "hue", g_str_hash(name) % 5);
}

static void describe_author(json_t *view, const char *name, json_t *author)
{
    const char *twitter = record_text(author, "twitter");
    gint64 posts = record_number(author, "numPosts", -1);
    describe_person(view, name);
    record_take(view, "link", text_link("/author/", name, NULL));
    record_set(view, "bio", record_text(author, "bio"));
    record_set(view, "email", record_text(author, "email"));
    record_set(view, "twitter", twitter + (*twitter == '@'));
    if (posts >= 0)
        record_set_number(view, "post_count", posts);
    record_set_boolean(view, "one_post", posts == 1);
}

static void describe_post(json_t *view, const char *slug, json_t *post, const char *id)
{
    record_set(view, "title", text_or(post, "title", slug));
    record_take(view, "link", text_link("/post/", slug, NULL));
    record_set(view, "author", record_text(post, "author"));
    record_take(view, "author_link", text_link("/author/", record_text(post, "author"), NULL));
    describe_time(view, time_of(post, "pubDate", id), DATE_FOR_PEOPLE);
    g_auto(GStrv) tags = text_tags(record_text(post, "tags"));
    for (char **tag = tags; *tag; tag++) {
        json_t *item = record_append(view, "tags");
        record_set(item, "name", *tag);
        record_take(item, "link", text_link("/tag/", *tag, NULL));
    }
}

static json_t *list_post(json_t *view, const char *id, json_t *post)
{
    json_t *item = record_append(view, "posts");
    describe_post(item, record_text(post, "slug"), post, id);
    record_take(item, "excerpt", markdown_excerpt(record_text(post, "body")));
    return item;
}

static void link_pages(Request *request, const char *prefix, const Page *page)
{
    if (request->from)
        record_take(request->view, "first_page", text_link(prefix, request->name, NULL));
    if (page->next)
        record_take(request->view, "next_page", text_link(prefix, request->name, page->next));
}

/* Reading */

static gboolean show_list(Request *request, const char *tag, const char *prefix)
{
    g_auto(Page) page = model_posts(request->store, tag, request->from, POSTS_PER_PAGE);
    const char *id;
    json_t *post;
    json_object_foreach (page.records, id, post)
        list_post(request->view, id, post);
    link_pages(request, prefix, &page);
    return TRUE;
}

gboolean show_home(Request *request)
{
    return show_list(request, ALL_POSTS, "/");
}

gboolean show_tag(Request *request)
{
    record_set(request->view, "heading", request->name);
    record_set(request->view, "tag", request->name);
    return show_list(request, request->name, "/tag/");
}

gboolean show_feed(Request *request)
{
    g_auto(Page) page = model_posts(request->store, ALL_POSTS, NULL, POSTS_PER_PAGE);
    gint64 updated = 0;
    const char *id;
    json_t *post;
    json_object_foreach (page.records, id, post) {
        json_t *item = list_post(request->view, id, post);
        record_set(item, "id", id);
        record_take(item, "html", markdown_html(record_text(post, "body")));
        updated = MAX(updated, time_of(post, "pubDate", id));
    }
    describe_time(request->view, updated, DATE_FOR_PEOPLE);
    record_set(request->view, "host", request->host);
    return TRUE;
}

json_t *find_post(Request *request)
{
    json_t *post = model_post(request->store, request->name);
    if (!post)
        request_refuse(request, MHD_HTTP_NOT_FOUND, "There is no post “%s”.", request->name);
    return post;
}

static void list_comments(Request *request)
{
    g_auto(Page) page =
        model_comments(request->store, request->name, request->from, COMMENTS_PER_PAGE);
    const char *id;
    json_t *comment;
    json_object_foreach (page.records, id, comment) {
        json_t *item = record_append(request->view, "comments");
        record_set(item, "id", id);
        record_set(item, "comment", record_text(comment, "comment"));
        describe_person(item, text_or(comment, "commenter", "Anonymous"));
        describe_time(item, time_of(comment, "commentTime", id), TIME_FOR_PEOPLE);
    }
    link_pages(request, "/post/", &page);

    int count = model_count_comments(request->store, request->name);
    if (count)
        record_set_number(request->view, "comment_count", count);
    record_set_boolean(request->view, "one_comment", count == 1);
}

gboolean show_post(Request *request)
{
    json_auto_t *post = find_post(request);
    if (!post)
        return FALSE;
    describe_post(request->view, request->name, post, NULL);
    record_take(request->view, "html", markdown_html(record_text(post, "body")));
    record_take(request->view, "edit_link", text_link("/edit/", request->name, NULL));
    record_take(request->view, "delete_link", text_link("/delete/", request->name, NULL));
    list_comments(request);

    const char *name = record_text(post, "author");
    json_auto_t *author = model_author(request->store, name);
    if (author)
        describe_author(record_open(request->view, "profile"), name, author);
    return TRUE;
}

/* No row indexes posts by author. To keep the number of calls fixed, this filters the newest posts.
 */
gboolean show_author(Request *request)
{
    json_auto_t *author = model_author(request->store, request->name);
    g_auto(Page) page = model_posts(request->store, ALL_POSTS, NULL, POSTS_SEARCHED_FOR_AUTHOR);
    const char *id;
    json_t *post;
    json_object_foreach (page.records, id, post) {
        if (g_str_equal(record_text(post, "author"), request->name))
            list_post(request->view, id, post);
    }
    if (!author && !json_object_get(request->view, "posts"))
        return request_refuse(request, MHD_HTTP_NOT_FOUND, "There is no author “%s”.",
                              request->name);
    record_set(request->view, "heading", request->name);
    record_set_number(request->view, "searched", POSTS_SEARCHED_FOR_AUTHOR);
    describe_author(record_open(request->view, "profile"), request->name, author);
    return TRUE;
}

/* Forms, as they are first shown. After a refusal, site.c has put what was typed in "form". */

gboolean show_new_author(Request *request)
{
    record_set(request->view, "heading", "Add an author");
    return TRUE;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static void offer_author(json_t *view, const char *name, const char *chosen)
{
    json_t *option = record_append(view, "authors");
    record_set(option, "name", name);
    record_set_boolean(option, "chosen", g_str_equal(name, chosen));
}

static void offer_authors(Request *request)
{
    const char *chosen = record_text(record_child(request->view, "form"), "author");
    g_auto(GStrv) names = model_author_names(request->store);
    qsort(names, g_strv_length(names), sizeof *names, compare_names);
    for (char **name = names; *name; name++)
        offer_author(request->view, *name, chosen);
    /* Also offer the post's current author if that is empty or has no row in Authors. */
    if ((*chosen || *request->name) && !g_strv_contains((const char *const *)names, chosen))
        offer_author(request->view, chosen, chosen);
}

gboolean show_write(Request *request)
{
    record_set(request->view, "heading", "Write a post");
    offer_authors(request);
    return TRUE;
}

gboolean show_edit(Request *request)
{
    json_auto_t *post = find_post(request);
    if (!post)
        return FALSE;
    if (!request->form)
        record_put(request->view, "form", json_incref(post));
    record_set(request->view, "heading", "Edit a post");
    record_take(request->view, "post_link", text_link("/post/", request->name, NULL));
    offer_authors(request);
    return TRUE;
}

gboolean show_delete(Request *request)
{
    json_auto_t *post = find_post(request);
    if (post)
        describe_post(request->view, request->name, post, NULL);
    return post != NULL;
}
