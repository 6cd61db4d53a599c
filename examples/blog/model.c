/* The blog's data layer, meant to be read from top to bottom.
 *
 * A column family is a map of rows, and a row is a map of columns, always sorted by name. There
 * are no joins and no ORDER BY, so each page gets a row that is already in the order it needs:
 *
 *   Authors      { full name: { email, twitter, bio, numPosts } }
 *   BlogEntries  { slug:      { title, body, author, tags, pubDate, slug } }
 *   TaggedPosts  { tag:       { TimeUUID: slug, ... } }
 *   Comments     { slug:      { TimeUUID: { commenter, email, comment, commentTime }, ... } }
 *
 * Comments has one level more than the others. Each TimeUUID there names a super column: a column
 * whose value is more columns.
 *
 * The text given to store_explain() appears beside the next call, in the panel on every page. */
#include "model.h"

#include "record.h"
#include "text.h"
#include "timeuuid.h"

static const Family AUTHORS = {"Authors", .shown = {"email", "twitter", "bio", "numPosts"}};
static const Family ENTRIES = {"BlogEntries",
                               .shown = {"title", "body", "author", "tags", "pubDate", "slug"}};
static const Family TAGGED = {"TaggedPosts", .by_time = TRUE};
static const Family COMMENTS = {"Comments", .by_time = TRUE,
                                .shown = {"commenter", "comment", "commentTime"}};

enum {
    MAX_PER_CALL = 1000, /* rows or columns that one call asks for */
};

/* 1. A row as a record: the column names are the field names. */

json_t *model_post(Store *store, const char *slug)
{
    store_explain(store, "A post is one row. Its key is the slug, and each field is a column.");
    return store_get(store, &ENTRIES, slug);
}

json_t *model_author(Store *store, const char *name)
{
    store_explain(store, "There are no joins: the author's name is the key of another row.");
    return store_get(store, &AUTHORS, name);
}

void model_add_author(Store *store, const char *name, json_t *profile)
{
    store_put_all(store, &AUTHORS, name, profile);
    store_put(store, &AUTHORS, name, "numPosts", "0");
    store_explain(store, "Nothing declares a row or its columns. They exist once written.");
    store_commit(store);
}

GStrv model_author_names(Store *store)
{
    store_explain(store, "A scan lists the rows of a family. Unlike columns, they are not sorted.");
    return store_keys(store, &AUTHORS, MAX_PER_CALL);
}

gboolean model_is_unused(Store *store)
{
    g_auto(GStrv) authors = store_keys(store, &AUTHORS, MAX_PER_CALL);
    g_auto(GStrv) posts = store_keys(store, &ENTRIES, MAX_PER_CALL);
    return !*authors && !*posts;
}

/* 2. A row as a list: the column names are times, so a slice of the row is a page. */

/* Asks for one more column than a page holds. If it exists, the next page starts at its name. */
static Page read_page(Store *store, const Family *family, const char *key, const char *from,
                      Direction direction, int count)
{
    Page page = {store_slice(store, family, key, from, direction, count + 1)};
    if ((int)json_object_size(page.records) > count) {
        const char *name, *last = NULL;
        json_t *value;
        json_object_foreach (page.records, name, value)
            last = name;
        page.next = g_strdup(last);
        json_object_del(page.records, page.next);
    }
    return page;
}

void page_clear(Page *page)
{
    g_clear_pointer(&page->records, json_decref);
    g_clear_pointer(&page->next, g_free);
}

/* Two calls, whether the blog has ten posts or ten million. */
Page model_posts(Store *store, const char *tag, const char *from, int count)
{
    store_explain(store, "This row is an index. Its column names are TimeUUIDs, which sort by "
                         "time, so a reversed slice is the newest posts.");
    Page page = read_page(store, &TAGGED, tag, from, REVERSED, count);
    json_auto_t *index = g_steal_pointer(&page.records);

    store_explain(store, "The values in the index are row keys. One call fetches all those rows.");
    g_autoptr(GPtrArray) slugs = record_values(index);
    json_auto_t *posts = store_get_many(store, &ENTRIES, slugs);

    page.records = json_object();
    const char *id;
    json_t *slug;
    json_object_foreach (index, id, slug) {
        json_t *post = record_child(posts, json_string_value(slug));
        if (post) { /* nothing stops another client from deleting a post that is still listed */
            record_set(post, "slug", json_string_value(slug));
            record_put(page.records, id, json_incref(post));
        }
    }
    return page;
}

/* 3. A row as a list of records: super columns. It is the same slice, one level deeper. */

Page model_comments(Store *store, const char *slug, const char *from, int count)
{
    store_explain(store, "One row holds all the comments on a post. Each is a super column: a "
                         "name that sorts by time, with columns of its own inside.");
    return read_page(store, &COMMENTS, slug, from, FORWARD, count);
}

int model_count_comments(Store *store, const char *slug)
{
    store_explain(store, "Counting that row counts its super columns, not the columns in them.");
    return store_count(store, &COMMENTS, slug);
}

char *model_add_comment(Store *store, const char *slug, json_t *comment, gint64 when)
{
    char *id = timeuuid_new(when);
    record_set_number(comment, "commentTime", when / G_USEC_PER_SEC);
    store_put_super(store, &COMMENTS, slug, id, comment);
    store_explain(store, "A comment is one new super column. The rest of the row is not touched.");
    store_commit(store);
    return id;
}

/* 4. The application maintains its indexes. A post and its index entries change in one batch. */

/* Reading and then writing is safe only because this program serves one request at a time. */
static void change_post_count(Store *store, json_t *post, int change)
{
    const char *name = record_text(post, "author");
    json_auto_t *author = model_author(store, name);
    if (!author)
        return;
    gint64 posts = record_number(author, "numPosts", 0);
    record_set_number(author, "numPosts", MAX(posts + change, 0));
    store_put(store, &AUTHORS, name, "numPosts", record_text(author, "numPosts"));
}

/* A write silently overwrites an existing row, so read each candidate key before using it. */
static char *unused_slug(Store *store, const char *title)
{
    for (int attempt = 1;; attempt++) {
        g_autofree char *slug = text_slug(title, attempt);
        store_explain(store, "A write would overwrite, so first see that the slug is free.");
        json_auto_t *taken = store_get(store, &ENTRIES, slug);
        if (!taken)
            return g_steal_pointer(&slug);
    }
}

char *model_publish(Store *store, json_t *post, gint64 when)
{
    char *slug = unused_slug(store, record_text(post, "title"));
    record_set(post, "slug", slug);
    record_set_number(post, "pubDate", when / G_USEC_PER_SEC);
    store_put_all(store, &ENTRIES, slug, post);

    g_autofree char *id = timeuuid_new(when);
    g_auto(GStrv) tags = text_tags(record_text(post, "tags"));
    store_put(store, &TAGGED, ALL_POSTS, id, slug);
    for (char **tag = tags; *tag; tag++)
        store_put(store, &TAGGED, *tag, id, slug);

    change_post_count(store, post, +1);
    store_explain(store, "The post, an index entry for each tag and the author's count are "
                         "written by one call: all of them, or none.");
    store_commit(store);
    return slug;
}

/* Deletes the entries for @slug from the index row @tag. With @keep, keeps the first one and
 * returns its TimeUUID, for the caller to free; otherwise, or if there is none, returns NULL.
 * A post does not record its TimeUUIDs, and another client may have chosen any, so this has to
 * search the whole row. */
static char *delete_entries(Store *store, const char *tag, const char *slug, gboolean keep)
{
    char *kept = NULL;
    g_autofree char *from = NULL;
    do {
        store_explain(store, "Columns are found by name, never by value. To find the entry "
                             "whose value is this post, we have to read the index.");
        g_auto(Page) page = read_page(store, &TAGGED, tag, from, FORWARD, MAX_PER_CALL);
        const char *id;
        json_t *value;
        json_object_foreach (page.records, id, value) {
            if (g_strcmp0(json_string_value(value), slug) != 0)
                continue;
            if (keep && !kept)
                kept = g_strdup(id);
            else
                store_delete(store, &TAGGED, tag, id);
        }
        g_free(from);
        from = g_steal_pointer(&page.next);
    } while (from);
    return kept;
}

/* Makes sure that the index row @tag has exactly one entry for @slug, and adds it at the TimeUUID
 * @id if there is none. Returns the entry's TimeUUID, which the caller frees. */
static char *ensure_entry(Store *store, const char *tag, const char *slug, const char *id)
{
    char *kept = delete_entries(store, tag, slug, TRUE);
    if (kept)
        return kept;
    store_put(store, &TAGGED, tag, id, slug);
    return g_strdup(id);
}

/* Deletes the index entries of @slug for each tag that @old has and @tags does not. */
static void delete_old_tags(Store *store, const char *slug, json_t *old, const char *const *tags)
{
    g_auto(GStrv) rows = text_tag_spellings(record_text(old, "tags"));
    for (char **row = rows; *row; row++) {
        if (!g_strv_contains(tags, *row) && !g_str_equal(*row, ALL_POSTS))
            delete_entries(store, *row, slug, FALSE);
    }
}

void model_edit(Store *store, const char *slug, json_t *old, json_t *post)
{
    store_put_all(store, &ENTRIES, slug, post);

    /* A new tag gets the post's old TimeUUID, so that the post keeps its place in time. */
    g_autofree char *now = timeuuid_new(g_get_real_time());
    g_autofree char *id = ensure_entry(store, ALL_POSTS, slug, now);
    g_auto(GStrv) tags = text_tags(record_text(post, "tags"));
    for (char **tag = tags; *tag; tag++)
        g_free(ensure_entry(store, *tag, slug, id));
    delete_old_tags(store, slug, old, (const char *const *)tags);

    if (!g_str_equal(record_text(old, "author"), record_text(post, "author"))) {
        change_post_count(store, old, -1);
        change_post_count(store, post, +1);
    }
    store_explain(store, "An update is a write with a later timestamp. Index entries come and "
                         "go in the same call.");
    store_commit(store);
}

void model_delete(Store *store, const char *slug, json_t *old)
{
    store_explain(store, "A delete covers only what is not later than itself, and the last comment "
                         "may be from a clock that is ahead.");
    json_decref(store_slice(store, &COMMENTS, slug, NULL, REVERSED, 1));
    store_delete_row(store, &ENTRIES, slug);
    store_delete_row(store, &COMMENTS, slug);
    delete_entries(store, ALL_POSTS, slug, FALSE);
    delete_old_tags(store, slug, old, (const char *const[]){NULL});
    change_post_count(store, old, -1);
    store_explain(store, "Nothing cascades. The post, its comments and its index entries are "
                         "each deleted by name, in one call.");
    store_commit(store);
}
