/* colonnade copy: copies the schema and the rows of one server to another. */
#include "cli/commands.h"
#include "cli/moving.h"

#define DEFAULT_STATE "colonnade-copy.state"

typedef struct {
    char *state;
    gboolean restarts;
} CopyFlags;

static gboolean run(ClnMove *move, const char *path G_GNUC_UNUSED, gpointer data, GError **error)
{
    const CopyFlags *flags = data;
    return cln_move_copy(move, flags->state ? flags->state : DEFAULT_STATE, flags->restarts, error);
}

int cln_copy_main(int argc, char **argv)
{
    CopyFlags flags = {0};
    const GOptionEntry entries[] = {
        {"state", 0, 0, G_OPTION_ARG_FILENAME, &flags.state,
         "Where to note progress and, in FILE.counters, counters (default " DEFAULT_STATE ")",
         "FILE"},
        {"restart", 0, 0, G_OPTION_ARG_NONE, &flags.restarts,
         "Start from the first row, whatever that says"},
        {NULL},
    };
    const ClnMoveCommand command = {
        .has_from = TRUE,
        .has_to = TRUE,
        .writes = TRUE,
        .entries = entries,
        .summary = "Copies the schema and the rows of one Thrift server to another. It can be run "
                   "again,\nand resumes if it was stopped. It does not propagate deletes.",
        .done = "Copied",
        .run = run,
        .data = &flags,
    };
    int status = cln_cli_move(argc, argv, &command);
    g_free(flags.state);
    return status;
}
