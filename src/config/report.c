#include "config/report.h"

enum {
    MAX_DIAGNOSTICS = 100, /* of each severity */
};

typedef struct {
    guint line;
    char *text;
} Diagnostic;

struct ClnReport {
    const char *path;
    GArray *diagnostics[CLN_SEVERITIES];
    GPtrArray *included[CLN_SEVERITIES]; /* of strings: the diagnostics about other files */
    guint omitted[CLN_SEVERITIES];
};

static void diagnostic_clear(gpointer diagnostic)
{
    g_free(((Diagnostic *)diagnostic)->text);
}

ClnReport *cln_report_new(const char *path)
{
    ClnReport *report = g_new0(ClnReport, 1);
    report->path = path;
    for (int severity = 0; severity < CLN_SEVERITIES; severity++) {
        report->diagnostics[severity] = g_array_new(FALSE, FALSE, sizeof(Diagnostic));
        g_array_set_clear_func(report->diagnostics[severity], diagnostic_clear);
        report->included[severity] = g_ptr_array_new_with_free_func(g_free);
    }
    return report;
}

void cln_report_free(ClnReport *report)
{
    for (int severity = 0; severity < CLN_SEVERITIES; severity++) {
        g_array_unref(report->diagnostics[severity]);
        g_ptr_array_unref(report->included[severity]);
    }
    g_free(report);
}

gboolean cln_report_has(const ClnReport *report, ClnSeverity severity)
{
    return report->diagnostics[severity]->len > 0;
}

gboolean cln_report_is_full(const ClnReport *report, ClnSeverity severity)
{
    return report->diagnostics[severity]->len >= MAX_DIAGNOSTICS;
}

void cln_report_add(ClnReport *report, ClnSeverity severity, guint line, const char *format, ...)
{
    if (line != CLN_WHOLE_FILE && cln_report_is_full(report, severity)) {
        report->omitted[severity]++;
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    Diagnostic diagnostic = {line, g_strdup_vprintf(format, arguments)};
    va_end(arguments);
    /* A library's message may have several lines, but a diagnostic must be one. */
    g_strdelimit(diagnostic.text, "\r\n", ' ');
    g_array_append_val(report->diagnostics[severity], diagnostic);
}

static guint position(const Diagnostic *diagnostic)
{
    return diagnostic->line == CLN_WHOLE_FILE ? G_MAXUINT : diagnostic->line;
}

static int by_position(gconstpointer a, gconstpointer b)
{
    return (position(a) > position(b)) - (position(a) < position(b));
}

GPtrArray *cln_report_lines(ClnReport *report, ClnSeverity severity)
{
    GArray *diagnostics = report->diagnostics[severity];
    GPtrArray *lines = g_ptr_array_new_null_terminated(diagnostics->len, g_free, TRUE);
    g_array_sort(diagnostics, by_position);
    for (guint i = 0; i < diagnostics->len; i++) {
        const Diagnostic *diagnostic = &g_array_index(diagnostics, Diagnostic, i);
        if (diagnostic->line == CLN_WHOLE_FILE)
            g_ptr_array_add(lines, g_strdup_printf("%s: %s", report->path, diagnostic->text));
        else
            g_ptr_array_add(lines, g_strdup_printf("%s:%u: %s", report->path, diagnostic->line,
                                                   diagnostic->text));
    }
    if (report->omitted[severity])
        g_ptr_array_add(lines, g_strdup_printf("%s: and %u more, not shown", report->path,
                                               report->omitted[severity]));
    for (guint i = 0; i < report->included[severity]->len; i++)
        g_ptr_array_add(lines, g_strdup(report->included[severity]->pdata[i]));
    return lines;
}

void cln_report_include(ClnReport *report, ClnReport *other)
{
    for (int severity = 0; severity < CLN_SEVERITIES; severity++)
        g_ptr_array_extend_and_steal(report->included[severity], cln_report_lines(other, severity));
}

char *cln_report_text(ClnReport *report, ClnSeverity severity)
{
    g_autoptr(GPtrArray) lines = cln_report_lines(report, severity);
    return lines->len ? g_strjoinv("\n", (char **)lines->pdata) : NULL;
}
