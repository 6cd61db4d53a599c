/* model.h: everything that the blog asks of the store. model.c is the place to start reading.
 *
 * A record maps column names to values; see record.h. Any column may be missing. The caller owns
 * what is returned. A failure is reported as store.h describes. */
#pragma once

#include "store.h"

/* The row of TaggedPosts that lists every post. */
#define ALL_POSTS "__notag__"

typedef struct {
    json_t *records; /* TimeUUID -> record, in the order to show them */
    char *next;      /* the TimeUUID where the next page starts, or NULL on the last */
} Page;

void page_clear(Page *page);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Page, page_clear)

/* These two return NULL where there is no such row. */
json_t *model_post(Store *store, const char *slug);
json_t *model_author(Store *store, const char *name);

/* @from is a TimeUUID, or NULL for the first page. */
Page model_posts(Store *store, const char *tag, const char *from, int count);
Page model_comments(Store *store, const char *slug, const char *from, int count);
int model_count_comments(Store *store, const char *slug);

/* In no useful order. */
GStrv model_author_names(Store *store);
gboolean model_is_unused(Store *store);

/* Each of these writes with one call. @when is in microseconds since 1970. */
void model_add_author(Store *store, const char *name, json_t *profile);
/* Returns the new comment's TimeUUID. Adds its time to @comment. */
char *model_add_comment(Store *store, const char *slug, json_t *comment, gint64 when);
/* Returns the new post's slug. */
char *model_publish(Store *store, json_t *post, gint64 when);
void model_edit(Store *store, const char *slug, json_t *old, json_t *post);
void model_delete(Store *store, const char *slug, json_t *old);
