#include "store/embedded/backup/layout.h"

#include <string.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/files.h"

#define ID_HEADING "Colonnade backup, format "
#define NUMBER G_GUINT64_FORMAT

enum {
    BACKUP_FORMAT = 1,
    MAX_LISTINGS = 3,
    MAX_NUMBERS = 4, /* in a name */
};

/* The file that names the store */

gboolean cln_backup_exists(const char *dir)
{
    g_autofree char *path = g_build_filename(dir, CLN_BACKUP_ID_FILE, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

char *cln_backup_read_id(const char *dir, GError **error)
{
    g_autofree char *path = g_build_filename(dir, CLN_BACKUP_ID_FILE, NULL), *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, error))
        return NULL;
    g_auto(GStrv) parts = g_regex_split_simple("\\A" ID_HEADING "(\\d+)\\s+([-0-9a-f]+)\\s*\\z",
                                               text, G_REGEX_RAW, 0);
    if (g_strv_length(parts) < 3)
        g_set_error(error, CLN_ERROR, CLN_ERROR_DAMAGED, "%s is damaged", path);
    else if (g_ascii_strtoull(parts[1], NULL, 10) > BACKUP_FORMAT)
        g_set_error(error, CLN_ERROR, CLN_ERROR_SYSTEM,
                    "%s is a backup of format %s, and this version reads up to format %d; use the "
                    "newer version that wrote it",
                    dir, parts[1], BACKUP_FORMAT);
    else
        return g_strdup(parts[2]);
    return NULL;
}

gboolean cln_backup_write_id(const char *dir, const char *store_id, GError **error)
{
    g_autofree char *path = g_build_filename(dir, CLN_BACKUP_ID_FILE, NULL);
    g_autofree char *text = g_strdup_printf(ID_HEADING "%d\n%s\n", BACKUP_FORMAT, store_id);
    return cln_files_write(path, text, error) && cln_files_sync_folder(dir, error);
}

/* Names */

char *cln_timeline_path(const char *dir, guint number)
{
    return g_strdup_printf("%s/timeline-%u", dir, number);
}

char *cln_segment_path(const char *timeline_path, ClnSegmentName name)
{
    g_autofree char *end =
        name.size ? g_strdup_printf("-%" NUMBER ".log", name.size) : g_strdup(CLN_PARTIAL_SUFFIX);
    return g_strdup_printf("%s/segment-%08" NUMBER "-%" NUMBER "-%" NUMBER "%s", timeline_path,
                           name.serial, name.sequence, (guint64)name.time, end);
}

char *cln_base_path(const char *timeline_path, ClnBaseName name)
{
    return g_strdup_printf("%s/base-%" NUMBER "-%" NUMBER "-%" NUMBER ".json", timeline_path,
                           name.sequence, (guint64)name.time, name.checksum);
}

/* Whether @name is @word, then @count numbers that each follow a dash, and then @suffix. */
static gboolean parse_name(const char *name, const char *word, guint count, const char *suffix,
                           guint64 *numbers)
{
    if (!g_str_has_prefix(name, word))
        return FALSE;
    char *rest = (char *)name + strlen(word);
    for (guint i = 0; i < count; i++) {
        if (rest[0] != '-' || !g_ascii_isdigit(rest[1]))
            return FALSE;
        numbers[i] = g_ascii_strtoull(rest + 1, &rest, 10);
    }
    return g_str_equal(rest, suffix);
}

/* Lists */

static gint compare_numbers(guint64 a, guint64 b)
{
    return (a > b) - (a < b);
}

/* Of those with one serial, the whole or else the later one comes first. */
static gint compare_segments(gconstpointer left, gconstpointer right)
{
    const ClnSegmentName *a = left, *b = right;
    if (a->serial != b->serial)
        return compare_numbers(a->serial, b->serial);
    return a->size != b->size ? compare_numbers(b->size, a->size)
                              : compare_numbers((guint64)b->time, (guint64)a->time);
}

static gint compare_bases(gconstpointer left, gconstpointer right)
{
    const ClnBaseName *a = left, *b = right;
    return a->sequence != b->sequence ? compare_numbers(a->sequence, b->sequence)
                                      : compare_numbers((guint64)a->time, (guint64)b->time);
}

/* A copy of the backup may still have partial files that have since become whole. */
static void remove_superseded(GArray *segments)
{
    ClnSegmentName *all = (ClnSegmentName *)(void *)segments->data;
    guint count = 0;
    for (guint i = 0; i < segments->len; i++) {
        if (!count || all[count - 1].serial != all[i].serial)
            all[count++] = all[i];
    }
    g_array_set_size(segments, count);
}

static void add_entry(ClnTimeline *timeline, const char *name)
{
    guint64 n[MAX_NUMBERS] = {0};
    if (parse_name(name, "segment", 3, CLN_PARTIAL_SUFFIX, n) ||
        parse_name(name, "segment", 4, ".log", n))
        g_array_append_vals(timeline->segments, &(ClnSegmentName){n[0], n[1], (gint64)n[2], n[3]},
                            1);
    else if (parse_name(name, "base", 3, ".json", n))
        g_array_append_vals(timeline->bases, &(ClnBaseName){n[0], (gint64)n[1], n[2]}, 1);
}

static ClnTimeline *list_timeline(const char *dir, guint number, GError **error)
{
    g_autofree char *path = cln_timeline_path(dir, number);
    g_autoptr(GPtrArray) names = cln_files_list_entries(path, error);
    if (!names)
        return NULL;
    ClnTimeline *timeline = g_new(ClnTimeline, 1);
    *timeline = (ClnTimeline){number, g_steal_pointer(&path),
                              g_array_new(FALSE, FALSE, sizeof(ClnSegmentName)),
                              g_array_new(FALSE, FALSE, sizeof(ClnBaseName))};
    for (guint i = 0; i < names->len; i++)
        add_entry(timeline, names->pdata[i]);
    g_array_sort(timeline->segments, compare_segments);
    g_array_sort(timeline->bases, compare_bases);
    remove_superseded(timeline->segments);
    return timeline;
}

/* Whether the names show that something is amiss with the segment @index, or after it. */
static gboolean names_break_at(const ClnTimeline *timeline, guint index)
{
    ClnSegmentName name = cln_timeline_segment(timeline, index);
    return index + 1 < timeline->segments->len &&
           (!name.size || cln_timeline_segment(timeline, index + 1).serial != name.serial + 1);
}

/* A listing can miss a segment that is sealed meanwhile, so one with a break is made again. */
ClnTimeline *cln_timeline_read(const char *dir, guint number, GError **error)
{
    for (guint attempt = 1;; attempt++) {
        ClnTimeline *timeline = list_timeline(dir, number, error);
        gboolean has_break = FALSE;
        for (guint i = 0; timeline && i < timeline->segments->len; i++)
            has_break |= names_break_at(timeline, i);
        if (!has_break || attempt == MAX_LISTINGS)
            return timeline;
        cln_timeline_free(timeline);
    }
}

void cln_timeline_free(ClnTimeline *timeline)
{
    g_array_unref(timeline->segments);
    g_array_unref(timeline->bases);
    g_free(timeline->path);
    g_free(timeline);
}

GPtrArray *cln_timelines_read(const char *dir, GError **error)
{
    g_autoptr(GPtrArray) timelines =
        g_ptr_array_new_with_free_func((GDestroyNotify)cln_timeline_free);
    g_autoptr(GPtrArray) names = cln_files_list_entries(dir, error);
    for (guint i = 0; names && i < names->len; i++) {
        guint64 number = 0;
        if (!parse_name(names->pdata[i], "timeline", 1, "", &number))
            continue;
        ClnTimeline *timeline = cln_timeline_read(dir, (guint)number, error);
        if (!timeline)
            return NULL;
        g_ptr_array_add(timelines, timeline);
    }
    return names ? g_steal_pointer(&timelines) : NULL;
}

gboolean cln_timeline_seems_whole_at(const ClnTimeline *timeline, guint index)
{
    ClnSegmentName name = cln_timeline_segment(timeline, index);
    if (names_break_at(timeline, index))
        return FALSE;
    g_autofree char *path = cln_segment_path(timeline->path, name);
    struct stat file;
    return !name.size || (!stat(path, &file) && (guint64)file.st_size == name.size);
}

gint64 cln_timeline_start(const ClnTimeline *timeline)
{
    if (!timeline->bases->len)
        return G_MAXINT64;
    gint64 start = cln_timeline_base(timeline, 0).time;
    return timeline->segments->len ? MAX(start, cln_timeline_segment(timeline, 0).time) : start;
}
