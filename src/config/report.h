/* report.h: collects what is wrong with a file, so that one run shows all of it.
 * Threads: one at a time. */
#pragma once

#include <glib.h>

enum {
    CLN_WHOLE_FILE = 0, /* in place of a line number */
};

typedef enum {
    CLN_NOTE_WARNING,
    CLN_NOTE_UNSERVABLE, /* valid, but `serve` must not start */
    CLN_NOTE_ERROR,
    CLN_NOTE_LEVELS,
} ClnNoteLevel;

typedef struct ClnReport ClnReport;

/* Borrows @path. */
ClnReport *cln_report_new(const char *path);
void cln_report_free(ClnReport *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnReport, cln_report_free)

void cln_report_add(ClnReport *report, ClnNoteLevel level, guint line, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
#define cln_report_warning(report, ...) cln_report_add((report), CLN_NOTE_WARNING, __VA_ARGS__)
#define cln_report_error(report, ...) cln_report_add((report), CLN_NOTE_ERROR, __VA_ARGS__)

/* Has the notes in @other, which is about another file, follow those in @report. */
void cln_report_include(ClnReport *report, ClnReport *other);

gboolean cln_report_has(const ClnReport *report, ClnNoteLevel level);

/* Whether further notes about single lines would only be counted. */
gboolean cln_report_is_full(const ClnReport *report, ClnNoteLevel level);

/* Returns "file:line: text" for each note, in the file's order, in an array that owns them. */
GPtrArray *cln_report_lines(ClnReport *report, ClnNoteLevel level);

/* Returns those lines as one string for the caller to free, or NULL where there is none. */
char *cln_report_text(ClnReport *report, ClnNoteLevel level);
