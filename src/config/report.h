/* report.h: collects the diagnostics about one file, so that a single run shows all its problems.
 * Threads: one at a time. */
#pragma once

#include <glib.h>

enum {
    CLN_WHOLE_FILE = 0, /* in place of a line number */
};

typedef enum {
    CLN_SEVERITY_WARNING,
    CLN_SEVERITY_UNSERVABLE, /* the file is valid, but `serve` must not start with it */
    CLN_SEVERITY_ERROR,
    CLN_SEVERITIES,
} ClnSeverity;

typedef struct ClnReport ClnReport;

/* Borrows @path. */
ClnReport *cln_report_new(const char *path);
void cln_report_free(ClnReport *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnReport, cln_report_free)

void cln_report_add(ClnReport *report, ClnSeverity severity, guint line, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
#define cln_report_warning(report, ...) cln_report_add((report), CLN_SEVERITY_WARNING, __VA_ARGS__)
#define cln_report_unservable(report, ...)                                                         \
    cln_report_add((report), CLN_SEVERITY_UNSERVABLE, __VA_ARGS__)
#define cln_report_error(report, ...) cln_report_add((report), CLN_SEVERITY_ERROR, __VA_ARGS__)

/* Copies the diagnostics of @other, which is about another file, to the end of @report. They are
 * listed with its own, but do not count for cln_report_has. */
void cln_report_include(ClnReport *report, ClnReport *other);

gboolean cln_report_has(const ClnReport *report, ClnSeverity severity);

/* Whether @severity has reached its limit. Further diagnostics about single lines are then counted,
 * but not kept. */
gboolean cln_report_is_full(const ClnReport *report, ClnSeverity severity);

/* Returns "file:line: text" for each diagnostic, in line order, in an array that owns them. */
GPtrArray *cln_report_lines(ClnReport *report, ClnSeverity severity);

/* Returns those lines as one string for the caller to free, or NULL where there is none. */
char *cln_report_text(ClnReport *report, ClnSeverity severity);
