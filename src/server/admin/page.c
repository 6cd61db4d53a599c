#include "server/admin/page.h"

#include <math.h>

#include "base/json.h"
#include "server/admin/status-text.h"
#include "server/admin/status.h"

enum {
    MAX_FAMILIES = 100,
    PLOT_HEIGHT = 100,
};

static const char head[] =
    "<!DOCTYPE html><html lang=en><meta charset=utf-8>"
    "<meta name=viewport content='width=device-width,initial-scale=1'>"
    "<meta http-equiv=refresh content=10><link rel=icon href='data:,'><style>"
    ":root{color-scheme:light dark;--text:#1c2024;--faint:#5c6570;--line:#d9dee4;--back:#fff;"
    "--plot:#1d63c9;--good:#17703a;--bad:#b3261e}"
    "@media(prefers-color-scheme:dark){:root{--text:#e6e9ed;--faint:#9aa4b0;--line:#363c44;"
    "--back:#15181c;--plot:#6aa5f8;--good:#5ec784;--bad:#ff8a80}}"
    "body{font:15px/1.45 system-ui,sans-serif;color:var(--text);background:var(--back);"
    "max-width:64rem;margin:0 auto;padding:1rem;overflow-wrap:anywhere}"
    "h1{font-size:1.5rem;margin:.5rem 0}h2{font-size:1.05rem;margin:1.75rem 0 .5rem}"
    ".good,.bad{font-weight:600;margin:.5rem 0}.good{color:var(--good)}.bad{color:var(--bad)}"
    "dl{display:grid;grid-template-columns:max-content 1fr;gap:.2rem 1rem}dd{margin:0}"
    "dt,thead,small,footer{color:var(--faint)}a{color:var(--plot)}footer{margin-top:1.5rem}"
    ".plots{display:grid;grid-template-columns:repeat(auto-fill,minmax(17rem,1fr));gap:1.25rem}"
    "figure{margin:0}figcaption,figure div{display:flex;justify-content:space-between}"
    "svg{display:block;width:100%;height:5rem;margin-top:.2rem;overflow:visible;"
    "border-block:1px solid var(--line)}"
    "path{fill:none;stroke:var(--plot);stroke-width:2;stroke-linecap:round;stroke-linejoin:round;"
    "vector-effect:non-scaling-stroke}"
    ".wide{overflow-x:auto}table{border-collapse:collapse;width:100%;font-variant-numeric:tabular-"
    "nums}"
    "th,td{padding:.3rem 0 .3rem 1rem;border-bottom:1px solid var(--line);text-align:right;"
    "font-weight:400;white-space:nowrap}"
    "th:first-child{padding-left:0;text-align:left;white-space:normal;min-width:9rem}</style>";

/* Escapes each argument. */
G_GNUC_PRINTF(2, 3) static void add_markup(GString *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *markup = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_string_append(out, markup);
}

static void add_summary(GString *out, const json_t *status)
{
    guint problems = cln_json_count(status, "problems");
    const char *name = cln_json_get_string(status, "name");
    add_markup(out, "<title>%s: %s</title><h1>%s</h1>", name,
               problems ? "needs attention" : "healthy", name);
    if (!problems)
        g_string_append(out, "<p class=good>Healthy</p>");
    for (guint i = 0; i < problems; i++)
        add_markup(out, "<p class=bad>Problem: %s</p>",
                   json_string_value(cln_json_at(status, "problems", i)));
    g_autoptr(ClnTextTable) summary = cln_status_summary(status);
    g_string_append(out, "<dl>");
    for (guint i = 0; i < summary->len; i++) {
        char **cells = summary->pdata[i];
        add_markup(out, "<dt>%s<dd>%s", cells[0], cells[1]);
    }
    g_string_append(out, "</dl>");
}

/* Plots */

static const struct {
    const char *title;
    ClnUnit unit;
    gboolean is_optional; /* not every store has it */
} plots[CLN_SERIES] = {
    [CLN_SERIES_CALLS] = {"Calls a second", CLN_UNIT_COUNT},
    [CLN_SERIES_P99] = {"Latency, p99", CLN_UNIT_SECONDS},
    [CLN_SERIES_ERRORS] = {"Errors a second", CLN_UNIT_COUNT},
    [CLN_SERIES_CONNECTIONS] = {"Connections", CLN_UNIT_COUNT},
    [CLN_SERIES_DISK] = {"Data files", CLN_UNIT_BYTES, TRUE},
    [CLN_SERIES_BACKUP_LAG] = {"Backup lag", CLN_UNIT_SECONDS, TRUE},
};

/* A sample without a value breaks the line. One that stands alone is drawn as a dot. */
static void add_line(GString *out, const GArray *history, ClnSeries series, double peak)
{
    gboolean is_drawing = FALSE;
    for (guint i = 0; i < history->len; i++) {
        double value = g_array_index(history, ClnSample, i).of[series];
        if (!isnan(value))
            g_string_append_printf(out, is_drawing ? "L%u %.0f" : "M%u %.0fh0", i + 1,
                                   PLOT_HEIGHT * (1 - (peak > 0 ? value / peak : 0)));
        is_drawing = !isnan(value);
    }
}

/* The plot of a server that has run for less than an hour is stretched to the full width. */
static void add_plot(GString *out, const GArray *history, ClnSeries series)
{
    double peak = NAN, last = NAN;
    for (guint i = 0; i < history->len; i++) {
        last = g_array_index(history, ClnSample, i).of[series];
        peak = fmax(peak, last);
    }
    if (isnan(peak) && plots[series].is_optional)
        return;
    const char *title = plots[series].title;
    ClnUnit unit = plots[series].unit;
    add_markup(
        out,
        "<figure><figcaption>%s<span><small>peak %s, now </small><b>%s</b></span></figcaption>"
        "<svg viewBox='0 0 %u %d' preserveAspectRatio=none role=img aria-label='%s'><path d='",
        title, CLN_FIGURE(peak, unit), CLN_FIGURE(last, unit), MAX(history->len, 1), PLOT_HEIGHT,
        title);
    add_line(out, history, series, peak);
    add_markup(out, "'/></svg><div><small>%s ago</small><small>now</small></div></figure>",
               CLN_FIGURE(history->len * CLN_SAMPLE_SECONDS, CLN_UNIT_SECONDS));
}

static void add_families(GString *out, const json_t *status)
{
    g_autoptr(ClnTextTable) table = cln_status_families(status, MAX_FAMILIES);
    g_string_append(out, "<h2>Families</h2><div class=wide tabindex=0><table><thead>");
    for (guint r = 0; r < table->len; r++) {
        char **cells = table->pdata[r];
        g_string_append(out, r == 1 ? "<tbody><tr>" : "<tr>");
        for (guint i = 0; cells[i]; i++)
            add_markup(out, r && i ? "<td>%s" : "<th>%s", cells[i]);
    }
    g_string_append(out, "</table></div>");
}

char *cln_status_page_render(ClnMonitor *monitor)
{
    json_auto_t *status = cln_status_gather(monitor, CLN_STATUS_PUBLIC);
    g_autoptr(GArray) history = cln_monitor_history(monitor);
    GString *out = g_string_new(head);
    add_summary(out, status);
    g_string_append(out, "<h2>The last hour</h2><div class=plots>");
    for (ClnSeries series = 0; series < CLN_SERIES; series++)
        add_plot(out, history, series);
    g_string_append(out, "</div>");
    add_families(out, status);
    add_markup(out,
               "<footer>As of %s. Rows and sizes are estimates. <a "
               "href=metrics>Metrics</a></footer></html>\n",
               cln_json_get_string(status, "time"));
    return g_string_free(out, FALSE);
}
