#include "text.h"

enum {
    SLUG_CHARACTERS = 60
};

static gboolean is_in_word(gunichar c)
{
    return g_unichar_isalnum(c) || g_unichar_ismark(c);
}

static gboolean is_visible(gunichar c)
{
    return !g_unichar_isspace(c) && !g_unichar_iscntrl(c);
}

/* Joins the runs of characters that @keep accepts. */
static char *join_runs(const char *text, gboolean (*keep)(gunichar), char separator)
{
    GString *out = g_string_new(NULL);
    gboolean gap = FALSE;
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar c = g_utf8_get_char(text);
        if (keep(c) && gap && out->len)
            g_string_append_c(out, separator);
        gap = !keep(c);
        if (!gap)
            g_string_append_unichar(out, c);
    }
    return g_string_free(out, FALSE);
}

char *text_line(const char *text)
{
    g_autofree char *composed = g_utf8_normalize(text, -1, G_NORMALIZE_NFC);
    return join_runs(composed, is_visible, ' ');
}

char *text_shorten(const char *text, int limit)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    if (g_utf8_strlen(valid, -1) <= limit)
        return g_steal_pointer(&valid);
    *g_utf8_offset_to_pointer(valid, limit) = '\0';
    return g_strconcat(g_strchomp(valid), "…", NULL);
}

char *text_slug(const char *title, int attempt)
{
    g_autofree char *start = text_shorten(title, SLUG_CHARACTERS);
    g_autofree char *lower = g_utf8_strdown(start, -1);
    g_autofree char *words = join_runs(lower, is_in_word, '-');
    const char *slug = g_unichar_isalnum(g_utf8_get_char(words)) ? words : "post";
    return attempt == 1 ? g_strdup(slug) : g_strdup_printf("%s-%d", slug, attempt);
}

static GStrv split_tags(const char *list, gboolean untrimmed_too)
{
    g_auto(GStrv) parts = g_strsplit(list, ",", -1);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GStrvBuilder) tags = g_strv_builder_new();
    g_hash_table_add(seen, g_strdup(""));
    for (char **part = parts; *part; part++) {
        if (untrimmed_too && g_hash_table_add(seen, g_strdup(*part)))
            g_strv_builder_add(tags, *part);
        if (g_hash_table_add(seen, g_strdup(g_strstrip(*part))))
            g_strv_builder_add(tags, *part);
    }
    return g_strv_builder_end(tags);
}

GStrv text_tags(const char *list)
{
    return split_tags(list, FALSE);
}

GStrv text_tag_spellings(const char *list)
{
    return split_tags(list, TRUE);
}

char *text_date(gint64 seconds, const char *format)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(seconds);
    return g_date_time_format(time, format);
}

char *text_link(const char *prefix, const char *name, const char *from)
{
    /* A browser takes these two for folders, however they are encoded. */
    gboolean dots = g_str_equal(name, ".") || g_str_equal(name, "..");
    GString *link = g_string_new(prefix);
    if (dots)
        g_string_append(link, "?name=");
    g_string_append_uri_escaped(link, name, NULL, FALSE);
    if (from)
        g_string_append_printf(link, "%cfrom=%s", dots ? '&' : '?', from);
    return g_string_free(link, FALSE);
}
