#include "config/report.h"

enum {
    MOST_NOTES = 100, /* of each level */
};

typedef struct {
    guint line;
    char *text;
} Note;

struct ClnReport {
    const char *path;
    GArray *notes[CLN_NOTE_LEVELS];
    GPtrArray *included[CLN_NOTE_LEVELS]; /* of lines about other files */
    guint left_out[CLN_NOTE_LEVELS];
};

static void note_clear(gpointer note)
{
    g_free(((Note *)note)->text);
}

ClnReport *cln_report_new(const char *path)
{
    ClnReport *report = g_new0(ClnReport, 1);
    report->path = path;
    for (int level = 0; level < CLN_NOTE_LEVELS; level++) {
        report->notes[level] = g_array_new(FALSE, FALSE, sizeof(Note));
        g_array_set_clear_func(report->notes[level], note_clear);
        report->included[level] = g_ptr_array_new_with_free_func(g_free);
    }
    return report;
}

void cln_report_free(ClnReport *report)
{
    for (int level = 0; level < CLN_NOTE_LEVELS; level++) {
        g_array_unref(report->notes[level]);
        g_ptr_array_unref(report->included[level]);
    }
    g_free(report);
}

gboolean cln_report_has(const ClnReport *report, ClnNoteLevel level)
{
    return report->notes[level]->len > 0;
}

gboolean cln_report_is_full(const ClnReport *report, ClnNoteLevel level)
{
    return report->notes[level]->len >= MOST_NOTES;
}

void cln_report_add(ClnReport *report, ClnNoteLevel level, guint line, const char *format, ...)
{
    if (line != CLN_WHOLE_FILE && cln_report_is_full(report, level)) {
        report->left_out[level]++;
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    Note note = {line, g_strdup_vprintf(format, arguments)};
    va_end(arguments);
    /* A library's message may span lines, and a note is one. */
    g_strdelimit(note.text, "\r\n", ' ');
    g_array_append_val(report->notes[level], note);
}

static guint position(const Note *note)
{
    return note->line == CLN_WHOLE_FILE ? G_MAXUINT : note->line;
}

static int by_position(gconstpointer a, gconstpointer b)
{
    return (position(a) > position(b)) - (position(a) < position(b));
}

GPtrArray *cln_report_lines(ClnReport *report, ClnNoteLevel level)
{
    GArray *notes = report->notes[level];
    GPtrArray *lines = g_ptr_array_new_null_terminated(notes->len, g_free, TRUE);
    g_array_sort(notes, by_position);
    for (guint i = 0; i < notes->len; i++) {
        const Note *note = &g_array_index(notes, Note, i);
        if (note->line == CLN_WHOLE_FILE)
            g_ptr_array_add(lines, g_strdup_printf("%s: %s", report->path, note->text));
        else
            g_ptr_array_add(lines,
                            g_strdup_printf("%s:%u: %s", report->path, note->line, note->text));
    }
    if (report->left_out[level])
        g_ptr_array_add(lines, g_strdup_printf("%s: and %u more, not shown", report->path,
                                               report->left_out[level]));
    for (guint i = 0; i < report->included[level]->len; i++)
        g_ptr_array_add(lines, g_strdup(report->included[level]->pdata[i]));
    return lines;
}

void cln_report_include(ClnReport *report, ClnReport *other)
{
    for (int level = 0; level < CLN_NOTE_LEVELS; level++)
        g_ptr_array_extend_and_steal(report->included[level], cln_report_lines(other, level));
}

char *cln_report_text(ClnReport *report, ClnNoteLevel level)
{
    g_autoptr(GPtrArray) lines = cln_report_lines(report, level);
    return lines->len ? g_strjoinv("\n", (char **)lines->pdata) : NULL;
}
