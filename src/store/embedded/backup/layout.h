/* layout.h: the names in a backup's folder, and lists of what it holds. README.md describes it.
 * Ownership: the caller frees each result. Threads: any. A call with an error may block. */
#pragma once

#include <glib.h>

#define CLN_BACKUP_ID_FILE "BACKUP"
#define CLN_BACKUP_FILES_FOLDER "files"
#define CLN_PARTIAL_SUFFIX ".part" /* of a file that is not whole yet */

/* Whether @dir is a backup's folder. */
gboolean cln_backup_exists(const char *dir);

/* Returns the id of the store that @dir belongs to. Refuses a newer format. */
char *cln_backup_read_id(const char *dir, GError **error);
gboolean cln_backup_write_id(const char *dir, const char *store_id, GError **error);

/* What the name of a segment says. */
typedef struct {
    guint64 serial;
    guint64 sequence; /* of the last commit before it */
    gint64 time;      /* that the segment before it has reached */
    guint64 size;     /* 0 while it is not whole */
} ClnSegmentName;

/* What the name of a base says. */
typedef struct {
    guint64 sequence; /* of its last commit */
    gint64 time;      /* it has exactly the commits up to then */
    guint64 checksum; /* of the file that has this name */
} ClnBaseName;

typedef struct {
    guint number;
    char *path;
    GArray *segments; /* of ClnSegmentName, the oldest first */
    GArray *bases;    /* of ClnBaseName, the same */
} ClnTimeline;

char *cln_timeline_path(const char *dir, guint number);
char *cln_segment_path(const char *timeline_path, ClnSegmentName name);
char *cln_base_path(const char *timeline_path, ClnBaseName name);

/* Lists the timeline @number of @dir. */
ClnTimeline *cln_timeline_read(const char *dir, guint number, GError **error);
void cln_timeline_free(ClnTimeline *timeline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnTimeline, cln_timeline_free)

/* Returns an array of all ClnTimeline, the oldest first. */
GPtrArray *cln_timelines_read(const char *dir, GError **error);

static inline ClnSegmentName cln_timeline_segment(const ClnTimeline *timeline, guint index)
{
    return g_array_index(timeline->segments, ClnSegmentName, index);
}

static inline ClnBaseName cln_timeline_base(const ClnTimeline *timeline, guint index)
{
    return g_array_index(timeline->bases, ClnBaseName, index);
}

/* Whether the segment @index has the size in its name, and the next one follows it by its serial.
 * If not, there may be a gap. */
gboolean cln_timeline_seems_whole_at(const ClnTimeline *timeline, guint index);

/* The first moment to which @timeline can be restored, or G_MAXINT64 if it has no base. */
gint64 cln_timeline_start(const ClnTimeline *timeline);
