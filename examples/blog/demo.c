#include "demo.h"

#include "model.h"
#include "record.h"
#include "template.h"

/* Removes "minutes_ago" from @record, and returns that time in microseconds since 1970. */
static gint64 take_time(json_t *record)
{
    gint64 minutes = json_integer_value(json_object_get(record, "minutes_ago"));
    json_object_del(record, "minutes_ago");
    return g_get_real_time() - minutes * G_TIME_SPAN_MINUTE;
}

static void load_post(Store *store, json_t *entry)
{
    json_t *post = record_child(entry, "post");
    record_set(post, "body", resource_text("demo", record_text(entry, "file")));
    g_autofree char *slug = model_publish(store, post, take_time(entry));
    gsize i;
    json_t *comment;
    json_array_foreach (json_object_get(entry, "comments"), i, comment)
        g_free(model_add_comment(store, slug, comment, take_time(comment)));
}

gboolean demo_load(Store *store)
{
    if (!model_is_unused(store))
        return FALSE;
    json_auto_t *demo = json_loads(resource_text("demo", "demo.json"), 0, NULL);
    const char *name;
    json_t *profile;
    json_object_foreach (record_child(demo, "authors"), name, profile)
        model_add_author(store, name, profile);
    gsize i;
    json_t *entry;
    json_array_foreach (json_object_get(demo, "posts"), i, entry)
        load_post(store, entry);
    return !store_error(store);
}
