#include "store/embedded/marks.h"

#include "base/packed.h"

/* What follows the row in a mark's key. The spans of a row never overlap, and each is found by
 * its end, so one seek finds the span that holds a path. */
enum {
    POINT = 1,     /* + path */
    SPAN = 2,      /* + the end */
    OPEN_SPAN = 3, /* has no end */
};

typedef struct {
    gint64 deleted_at;
    gint64 timestamp;
    ClnSpan paths; /* not stored for a point */
} Mark;

/* The marks of one row. */
typedef struct {
    ClnTxn *txn;
    const ClnFamily *family;
    ClnBuffer key, value;
    gsize row_size; /* of what all keys begin with */
} Marks;

static Marks marks_of(ClnTxn *txn, const ClnRow *row)
{
    Marks marks = {txn, row->family};
    marks.row_size = cln_key_of_row(&marks.key, CLN_SPACE_MARKS, row).len;
    return marks;
}

static void marks_clear(Marks *marks)
{
    cln_buffer_clear(&marks->key);
    cln_buffer_clear(&marks->value);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Marks, marks_clear)

static ClnBytes key_of(Marks *marks, guint8 kind, ClnBytes path)
{
    marks->key.len = marks->row_size;
    cln_buffer_append_byte(&marks->key, path.data ? kind : OPEN_SPAN);
    if (path.data)
        cln_buffer_append(&marks->key, path);
    return cln_buffer_bytes(&marks->key);
}

static Mark decode(ClnBytes value)
{
    ClnUnpacker in = {value};
    Mark mark = {(gint64)cln_unpack_number(&in)};
    mark.timestamp = (gint64)cln_unpack_be(&in, 8);
    mark.paths.from = in.rest;
    return mark;
}

gint64 cln_mark_deleted_at(ClnBytes value)
{
    return decode(value).deleted_at;
}

static void put(Marks *marks, ClnBytes key, const Mark *mark, ClnBytes from)
{
    marks->value.len = 0;
    cln_pack_number(&marks->value, (guint64)mark->deleted_at);
    cln_buffer_append_be(&marks->value, (guint64)mark->timestamp, 8);
    cln_buffer_append(&marks->value, from);
    cln_txn_put(marks->txn, key, cln_buffer_bytes(&marks->value));
}

/* Stores @mark for the paths from @from to @to, if there are any. */
static void put_span(Marks *marks, const Mark *mark, ClnBytes from, ClnBytes to)
{
    if (cln_ends_before(from, to))
        put(marks, key_of(marks, SPAN, to), mark, from);
}

static gboolean find_point(Marks *marks, ClnBytes path, Mark *mark)
{
    if (!cln_txn_get(marks->txn, key_of(marks, POINT, path), &marks->value))
        return FALSE;
    *mark = decode(cln_buffer_bytes(&marks->value));
    return TRUE;
}

/* Finds the first span that ends after @path. It lasts until the next seek. */
static gboolean find_span(Marks *marks, ClnBytes path, Mark *mark)
{
    ClnRecord found;
    if (!cln_txn_seek(marks->txn, CLN_AFTER, key_of(marks, SPAN, path), marks->row_size, &found))
        return FALSE;
    *mark = decode(found.value);
    if (found.key.data[marks->row_size] == SPAN)
        mark->paths.to = cln_bytes_after(found.key, marks->row_size + 1);
    return TRUE;
}

static gboolean covers(const Marks *marks, const Mark *mark, gint64 timestamp)
{
    return timestamp <= mark->timestamp &&
           !cln_is_forgotten(mark->deleted_at, marks->family, marks->txn->now);
}

static void add_point(Marks *marks, const ClnHead *head, Mark mark)
{
    Mark old;
    if (head->has_deletes && mark.timestamp < head->newest_delete &&
        find_point(marks, mark.paths.from, &old) && covers(marks, &old, mark.timestamp))
        mark.timestamp = old.timestamp;
    put(marks, key_of(marks, POINT, mark.paths.from), &mark, CLN_EMPTY);
}

/* Where spans overlap, the higher timestamp stays, for as long as the later delete would.
 * Spans can outlast their head, so this looks for them whatever the head says. */
static void add_span(Marks *marks, Mark mark)
{
    ClnBytes unmarked = mark.paths.from, to = mark.paths.to;
    Mark old;
    for (ClnBytes at = unmarked; cln_ends_before(at, to) && find_span(marks, at, &old) &&
                                 cln_precedes(old.paths.from, to);) {
        at = cln_bytes_keep(marks->txn->arena, old.paths.to);
        if (old.timestamp > mark.timestamp && covers(marks, &old, mark.timestamp)) {
            old.deleted_at = mark.deleted_at;
            put_span(marks, &mark, unmarked, old.paths.from);
            put_span(marks, &old, old.paths.from, old.paths.to);
            unmarked = at;
        } else {
            cln_txn_delete(marks->txn, key_of(marks, SPAN, old.paths.to));
            put_span(marks, &old, old.paths.from, mark.paths.from);
            put_span(marks, &old, to, old.paths.to);
        }
    }
    put_span(marks, &mark, unmarked, to);
}

void cln_marks_add(ClnTxn *txn, const ClnRow *row, ClnHead *head, ClnSpan paths, gint64 timestamp)
{
    /* An add to a counter is always newer than the deletes before it. */
    if (!cln_family_is_counter(row->family) && row->family->gc_grace) {
        g_auto(Marks) marks = marks_of(txn, row);
        gboolean is_point = cln_span_is_point(paths);
        Mark mark = {txn->now, timestamp, paths};
        if (is_point)
            add_point(&marks, head, mark);
        else
            add_span(&marks, mark);
        head->has_spans |= !is_point;
    }
    head->newest_delete = head->has_deletes ? MAX(head->newest_delete, timestamp) : timestamp;
    head->deleted_at = MAX(head->deleted_at, txn->now);
    head->has_deletes = TRUE;
}

static gboolean has_tombstones(const ClnTxn *txn, const ClnRow *row, const ClnHead *head)
{
    return head->has_deletes && !cln_is_forgotten(head->deleted_at, row->family, txn->now);
}

gboolean cln_marks_suppress(ClnTxn *txn, const ClnRow *row, const ClnHead *head, ClnBytes path,
                            gint64 timestamp)
{
    if (!has_tombstones(txn, row, head) || timestamp > head->newest_delete)
        return FALSE;
    g_auto(Marks) marks = marks_of(txn, row);
    Mark mark;
    return (find_point(&marks, path, &mark) && covers(&marks, &mark, timestamp)) ||
           (head->has_spans && find_span(&marks, path, &mark) && cln_span_holds(mark.paths, path) &&
            covers(&marks, &mark, timestamp));
}

gint64 cln_marks_highest(ClnTxn *txn, const ClnRow *row, const ClnHead *head, ClnBytes path)
{
    gint64 highest = G_MININT64;
    if (!has_tombstones(txn, row, head))
        return highest;
    g_auto(Marks) marks = marks_of(txn, row);
    Mark mark;
    if (find_point(&marks, path, &mark) && covers(&marks, &mark, highest))
        highest = mark.timestamp;
    if (head->has_spans && find_span(&marks, path, &mark) && cln_span_holds(mark.paths, path) &&
        covers(&marks, &mark, highest))
        highest = mark.timestamp;
    return highest;
}

gboolean cln_marks_exist_between(ClnTxn *txn, const ClnRow *row, const ClnHead *head, ClnBytes low,
                                 ClnBytes high)
{
    if (!has_tombstones(txn, row, head))
        return FALSE;
    g_auto(Marks) marks = marks_of(txn, row);
    ClnRecord found;
    Mark mark;
    return (cln_txn_seek(txn, CLN_AT_OR_AFTER, key_of(&marks, POINT, low), marks.row_size,
                         &found) &&
            !cln_precedes(key_of(&marks, POINT, high), found.key)) ||
           (head->has_spans && find_span(&marks, low, &mark) &&
            !cln_precedes(high, mark.paths.from));
}

/* Overlaps */

guint cln_marks_count_overlaps(ClnTxn *txn, const ClnRow *row)
{
    g_auto(Marks) marks = marks_of(txn, row);
    g_auto(ClnBuffer) end = {0}; /* of the previous span */
    guint overlaps = 0;
    for (Mark mark; find_span(&marks, cln_buffer_bytes(&end), &mark);) {
        overlaps += cln_precedes(mark.paths.from, cln_buffer_bytes(&end));
        if (!mark.paths.to.data)
            break;
        cln_buffer_set(&end, mark.paths.to);
    }
    return overlaps;
}

static int compare_ages(const void *left, const void *right)
{
    const Mark *a = left, *b = right;
    return (a->deleted_at > b->deleted_at) - (a->deleted_at < b->deleted_at);
}

/* Removes them all, and adds them again in the order of their deletes. */
void cln_marks_rewrite_spans(ClnTxn *txn, const ClnRow *row)
{
    g_auto(Marks) marks = marks_of(txn, row);
    g_autoptr(GArray) spans = g_array_new(FALSE, FALSE, sizeof(Mark));
    Mark mark = {.paths.to = CLN_EMPTY};
    while (mark.paths.to.data && find_span(&marks, mark.paths.to, &mark)) {
        mark.paths = (ClnSpan){cln_bytes_keep(txn->arena, mark.paths.from),
                               cln_bytes_keep(txn->arena, mark.paths.to)};
        g_array_append_val(spans, mark);
        cln_txn_delete(txn, key_of(&marks, SPAN, mark.paths.to));
    }
    g_array_sort(spans, compare_ages);
    for (guint i = 0; i < spans->len; i++)
        add_span(&marks, g_array_index(spans, Mark, i));
}
