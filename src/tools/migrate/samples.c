#include "tools/migrate/samples.h"

#include "tools/migrate/compare.h"
#include "tools/migrate/lookup.h"

#define LONGEST_LIVED "longest_lived"
#define RECENT "recent"

enum {
    MOST_RECENT = 16,
};

static gint64 expiry_of(const ClnDatum *datum)
{
    return datum->life ? datum->expires : G_MAXINT64;
}

/* What tells one write of a column from another. */
static gint64 version_of(const ClnShape *family, const ClnDatum *datum)
{
    return family->is_counter ? cln_value_i64(datum->value.data) : datum->timestamp;
}

static JsonObject *sample_new(const ClnShape *family, const ClnDatum *datum)
{
    JsonObject *sample = json_object_new();
    json_object_set_string_member(sample, "keyspace", family->keyspace);
    json_object_set_string_member(sample, "family", family->name);
    json_object_set_member(sample, "key", cln_json_of_bytes(datum->key));
    if (family->is_super)
        json_object_set_member(sample, "super", cln_json_of_bytes(datum->super));
    json_object_set_member(sample, "name", cln_json_of_bytes(datum->name));
    json_object_set_int_member(sample, "version", version_of(family, datum));
    json_object_set_int_member(sample, "expires", expiry_of(datum));
    return sample;
}

static JsonArray *list_of(JsonObject *samples, const char *member)
{
    if (!cln_json_array(json_object_get_member(samples, member)))
        json_object_set_array_member(samples, member, json_array_new());
    return json_object_get_array_member(samples, member);
}

void cln_samples_add(JsonObject *samples, const ClnSheaf *sheaf)
{
    const ClnShape *family = sheaf->family;
    const ClnDatum *best = NULL;
    for (guint i = 0; i < sheaf->data->len; i++) {
        const ClnDatum *datum = cln_sheaf_at(sheaf, i);
        if (!datum->is_left_out && (!best || expiry_of(datum) >= expiry_of(best)))
            best = datum;
    }
    JsonArray *recent = list_of(samples, RECENT), *longest = list_of(samples, LONGEST_LIVED);
    if (!best)
        return;
    json_array_add_object_element(recent, sample_new(family, best));
    if (json_array_get_length(recent) > MOST_RECENT)
        json_array_remove_element(recent, 0);

    guint count = json_array_get_length(longest);
    JsonObject *last = count ? json_array_get_object_element(longest, count - 1) : NULL;
    if (last && g_str_equal(cln_json_text_of(last, "keyspace"), family->keyspace) &&
        g_str_equal(cln_json_text_of(last, "family"), family->name)) {
        if (json_object_get_int_member(last, "expires") >= expiry_of(best))
            return;
        json_array_remove_element(longest, count - 1);
    }
    json_array_add_object_element(longest, sample_new(family, best));
}

/* Returns a sheaf of the one column, or NULL where @sample is not one of @source. */
static ClnSheaf *read_sample(JsonObject *sample, const ClnOutline *source, gint64 *version)
{
    const char *keyspace = sample ? cln_json_text_of(sample, "keyspace") : NULL,
               *name = sample ? cln_json_text_of(sample, "family") : NULL;
    const ClnShape *family = keyspace && name ? cln_outline_family(source, keyspace, name) : NULL;
    if (!family || !family->twin)
        return NULL;
    g_autoptr(ClnSheaf) sheaf = cln_sheaf_new(family);
    ClnArena *arena = &sheaf->arena;
    ClnDatum datum = {.life = CLN_LIFE_EXACT};
    if (!cln_json_read_bytes(json_object_get_member(sample, "key"), "", arena, &datum.key, NULL) ||
        (family->is_super && !cln_json_read_bytes(json_object_get_member(sample, "super"), "",
                                                  arena, &datum.super, NULL)) ||
        !cln_json_read_bytes(json_object_get_member(sample, "name"), "", arena, &datum.name,
                             NULL) ||
        !cln_json_integer(json_object_get_member(sample, "version"), version) ||
        !cln_json_integer(json_object_get_member(sample, "expires"), &datum.expires))
        return NULL;
    cln_sheaf_add(sheaf, &datum);
    return g_steal_pointer(&sheaf);
}

static gboolean check_sample(ClnRemoteLink *link, JsonObject *sample, const ClnOutline *source,
                             char **doubt, GError **error)
{
    gint64 version = 0;
    g_autoptr(ClnSheaf) sheaf = read_sample(sample, source, &version);
    if (!sheaf) {
        *doubt = g_strdup("its notes of what was written cannot be read");
        return TRUE;
    }
    const ClnShape *family = sheaf->family;
    g_autoptr(ClnSheaf) found = cln_lookup(link, family->twin, sheaf, 0, 1, error);
    if (!found)
        return FALSE;
    const ClnDatum *ours = cln_sheaf_at(sheaf, 0), *theirs = cln_sheaf_at(found, 0);
    if (theirs->name.data ? version_of(family, theirs) == version
                          : cln_compare_may_have_expired(ours, cln_now_in_seconds()))
        return TRUE;
    g_autofree char *place = cln_datum_describe(family, ours);
    *doubt = g_strdup_printf("the target no longer has %s as it was copied", place);
    return TRUE;
}

gboolean cln_samples_check(JsonObject *samples, ClnRemote *target, const ClnOutline *source,
                           char **doubt, GError **error)
{
    static const char *const members[] = {LONGEST_LIVED, RECENT};
    g_autoptr(ClnRemoteLink) link = cln_remote_borrow(target);
    for (gsize m = 0; !*doubt && m < G_N_ELEMENTS(members); m++) {
        JsonArray *list = cln_json_array(json_object_get_member(samples, members[m]));
        if (!list)
            *doubt = g_strdup("it has no notes of what was written");
        for (guint i = 0; !*doubt && i < json_array_get_length(list); i++) {
            if (!check_sample(link, cln_json_object(json_array_get_element(list, i)), source, doubt,
                              error))
                return FALSE;
        }
    }
    return TRUE;
}
