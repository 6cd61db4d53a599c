/* colonnade import: writes an export to a server. */
#include "cli/commands.h"
#include "cli/moving.h"

static gboolean run(ClnMove *move, const char *path, gpointer data G_GNUC_UNUSED, GError **error)
{
    return cln_move_import(move, path, error);
}

int cln_import_main(int argc, char **argv)
{
    static const ClnMoveCommand command = {
        .has_to = TRUE,
        .writes = TRUE,
        .operand = "[FILE]",
        .summary = "Writes an export, from FILE or standard input, to a Thrift server. It stops at "
                   "a bad\nline, and can be run again.",
        .done = "Imported",
        .run = run,
    };
    return cln_cli_move(argc, argv, &command);
}
