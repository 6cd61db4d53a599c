#include "demo.h"

#include "model.h"
#include "record.h"
#include "template.h"

static JsonObject *item(JsonArray *list, guint i)
{
    return json_array_get_object_element(list, i);
}

/* Takes "minutes_ago" out of @record, and returns it as a time. */
static gint64 take_time(JsonObject *record)
{
    gint64 minutes = json_object_get_int_member(record, "minutes_ago");
    json_object_remove_member(record, "minutes_ago");
    return g_get_real_time() - minutes * G_TIME_SPAN_MINUTE;
}

static void load_post(Store *store, JsonObject *entry)
{
    JsonObject *post = record_child(entry, "post");
    record_set(post, "body", resource_text("demo", record_text(entry, "file")));
    g_autofree char *slug = model_publish(store, post, take_time(entry));
    JsonArray *comments = json_object_get_array_member(entry, "comments");
    for (guint i = 0; i < json_array_get_length(comments); i++)
        g_free(model_add_comment(store, slug, item(comments, i), take_time(item(comments, i))));
}

gboolean demo_load(Store *store)
{
    if (!model_is_unused(store))
        return FALSE;
    g_autoptr(JsonNode) root = json_from_string(resource_text("demo", "demo.json"), NULL);
    JsonObject *demo = json_node_get_object(root);
    RECORD_FOREACH (record_child(demo, "authors"), name, profile)
        model_add_author(store, name, json_node_get_object(profile));
    JsonArray *posts = json_object_get_array_member(demo, "posts");
    for (guint i = 0; i < json_array_get_length(posts); i++)
        load_post(store, item(posts, i));
    return !store_error(store);
}
