/* The command status. */
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/error.h"
#include "base/escape.h"
#include "base/json.h"
#include "cli/commands.h"
#include "cli/data-dir.h"
#include "server/admin/control.h"
#include "server/admin/status-text.h"
#include "store/embedded/commands.h"
#include "tools/shell/literal.h"

#define WATCH_EVERY_US (2 * G_TIME_SPAN_SECOND)
#define CLEAR_SCREEN "\033[H\033[J"

enum {
    MAX_KEY_CHARACTERS = 48,
    /* What a screen needs beside the families, and the fewest of those to show on it. */
    OTHER_LINES = 40,
    MIN_FAMILIES = 5,
};

/* Asking */

/* A server on a cluster has no data directory, and so only its control socket. */
static json_t *ask_by_file(const char *config_path, GError **error)
{
    g_autoptr(GPtrArray) servers = cln_control_find_by_file(config_path);
    if (servers->len != 1)
        return cln_invalid_null(error, "%s running with %s",
                                servers->len ? "several servers are" : "no server is", config_path);
    g_autofree char *text = cln_control_request(servers->pdata[0], CLN_CONTROL_STATUS, error);
    return text ? cln_json_parse(cln_bytes_of(text), error) : NULL;
}

static json_t *ask(const ClnDataDir *dir, GError **error)
{
    return dir->has_cluster ? ask_by_file(dir->config_path, error)
                            : cln_status_of_directory(dir->data_dir, error);
}

/* Printing */

/* Returns the row as the shell would name it. */
static char *name_row(const json_t *row)
{
    g_auto(ClnArena) arena = {0};
    ClnBytes key = CLN_EMPTY;
    cln_json_to_bytes(json_object_get(row, "key"), "the key", &arena, &key, NULL);
    const ClnType *type = cln_type_find(cln_json_get_string(row, "key_type"), NULL, NULL);
    ClnCapture capture;
    cln_literal_print(cln_capture_begin(&capture),
                      type && !cln_type_check(type, key) ? type : cln_type_bytes(), key);
    g_autofree char *literal = cln_capture_end(&capture);
    gboolean is_long = g_utf8_strlen(literal, -1) > MAX_KEY_CHARACTERS;
    if (is_long)
        *g_utf8_offset_to_pointer(literal, MAX_KEY_CHARACTERS) = '\0';
    return g_strdup_printf("%s.%s[%s%s]", cln_json_get_string(row, "keyspace"),
                           cln_json_get_string(row, "family"), literal, is_long ? "..." : "");
}

/* Frees @table. One that has only its heading is left out. */
static void print_section(FILE *out, ClnTextTable *table)
{
    if (table->len > 1) {
        fputc('\n', out);
        cln_text_table_print(table, out);
    }
    g_ptr_array_unref(table);
}

#define FIGURE(object, member, unit) CLN_FIGURE(cln_status_number(object, member), CLN_UNIT_##unit)

static void print_rows(FILE *out, const json_t *status)
{
    ClnTextTable *hottest = cln_text_table_new(), *largest = cln_text_table_new();
    cln_text_table_add(hottest, "Hottest rows", "Reads/s", "Writes/s", NULL);
    for (guint i = 0; i < cln_json_count(status, "hottest_rows"); i++) {
        const json_t *row = cln_json_at(status, "hottest_rows", i);
        g_autofree char *name = name_row(row);
        cln_text_table_add(hottest, name, FIGURE(row, "reads_per_second", COUNT),
                           FIGURE(row, "writes_per_second", COUNT), NULL);
    }
    print_section(out, hottest);
    cln_text_table_add(largest, "Largest rows", "Data", NULL);
    for (guint i = 0; i < cln_json_count(status, "largest_rows"); i++) {
        const json_t *row = cln_json_at(status, "largest_rows", i);
        g_autofree char *name = name_row(row);
        cln_text_table_add(largest, name, FIGURE(row, "data_bytes", BYTES), NULL);
    }
    print_section(out, largest);
}

static void print_clients(FILE *out, const json_t *clients)
{
    ClnTextTable *table = cln_text_table_new();
    cln_text_table_add(table, "Clients", "Connections", NULL);
    for (guint i = 0; i < cln_json_count(clients, "most_connected"); i++) {
        const json_t *host = cln_json_at(clients, "most_connected", i);
        cln_text_table_add(table, cln_json_get_string(host, "address"),
                           FIGURE(host, "connections", COUNT), NULL);
    }
    print_section(out, table);
}

static void print_text(FILE *out, const json_t *status, guint max_families)
{
    g_autofree char *name = cln_escape_plain(cln_json_get_string(status, "name"));
    guint problems = cln_json_count(status, "problems");
    fprintf(out, "%s at %s: %s\n", name, cln_json_get_string(status, "time"),
            problems ? "needs attention" : "healthy");
    for (guint i = 0; i < problems; i++) {
        g_autofree char *problem =
            cln_escape_plain(json_string_value(cln_json_at(status, "problems", i)));
        fprintf(out, "Problem: %s\n", problem);
    }
    print_section(out, cln_status_summary(status));
    print_section(out, cln_status_families(status, max_families));
    print_rows(out, status);
    print_clients(out, json_object_get(status, "clients"));
}

static void print_status(const json_t *status, gboolean is_json)
{
    if (is_json) {
        cln_json_print(stdout, status);
        putchar('\n');
    } else {
        print_text(stdout, status, G_MAXUINT);
    }
}

/* Watching */

/* Prints as much of the status as fits on the terminal, over what was there. */
static void redraw(const json_t *status, struct winsize screen)
{
    ClnCapture capture;
    print_text(cln_capture_begin(&capture), status,
               (guint)MAX(screen.ws_row - OTHER_LINES, MIN_FAMILIES));
    g_autofree char *text = cln_capture_end(&capture);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    fputs(CLEAR_SCREEN, stdout);
    for (guint i = 0; lines[i + 1] && i + 1 < screen.ws_row; i++)
        puts(lines[i]);
}

/* It outlasts a restart of the server, and ends only with its output. */
static int watch(const ClnDataDir *dir, json_t *first, gboolean is_json)
{
    for (json_t *status = first; !ferror(stdout); g_usleep(WATCH_EVERY_US)) {
        g_autoptr(GError) error = NULL;
        struct winsize screen;
        if (!status && !(status = ask(dir, &error)))
            cln_cli_fail(error);
        else if (!is_json && !ioctl(STDOUT_FILENO, TIOCGWINSZ, &screen) && screen.ws_row)
            redraw(status, screen);
        else
            print_status(status, is_json);
        g_clear_pointer(&status, json_decref);
        fflush(stdout);
    }
    return CLN_EXIT_FAILED;
}

int cln_status_main(int argc, char **argv)
{
    g_auto(ClnDataDir) dir = {0};
    gboolean is_json = FALSE, watches = FALSE;
    const GOptionEntry entries[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &is_json, "Print one line of JSON", NULL},
        {"watch", 0, 0, G_OPTION_ARG_NONE, &watches, "Print it again every two seconds", NULL},
        {NULL},
    };
    if (!cln_data_dir_parse(
            &dir, argc, argv, entries, NULL,
            "Shows a running server's health, its families, its hottest and largest rows,\n"
            "its clients and its backup. The exit status is 1 if it has a problem."))
        return CLN_EXIT_USAGE;
    g_autoptr(GError) error = NULL;
    if (!cln_data_dir_find(&dir, "ask it", &error) && !dir.has_cluster)
        return cln_cli_fail(error);
    g_clear_error(&error);
    json_auto_t *status = ask(&dir, &error);
    if (!status)
        return cln_cli_fail(error);
    if (watches)
        return watch(&dir, g_steal_pointer(&status), is_json);
    print_status(status, is_json);
    return json_is_true(json_object_get(status, "healthy")) ? CLN_EXIT_OK : CLN_EXIT_FAILED;
}
