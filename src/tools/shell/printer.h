/* printer.h: prints results to standard output, as trees for people or as JSON for programs.
 * Columns are printed as they arrive, so a row never has to fit in memory.
 * Threads: one. Ownership: a printer has no state, and keeps none of its arguments. */
#pragma once

#include "tools/shell/command.h"

typedef struct {
    void (*server)(json_t *server); /* from cln_backend_describe_server() */
    void (*keyspaces)(const GPtrArray *names);
    void (*families)(const char *keyspace, const GPtrArray *families);
    void (*count)(gint64 count);
    /* Called after set or del. @name is absent unless the path ended in exactly one name. */
    void (*changed)(ClnShellVerb verb, const ClnShellParent *parent, ClnBytes name,
                    gint64 timestamp);
    void (*added)(const ClnShellParent *parent, ClnBytes name, gint64 amount);
    /* Called after truncate, create, update or drop. */
    void (*altered)(const ClnShellCommand *command, const char *keyspace);

    /* Each row is begin_row(), an item() for each column or super column, and end_row(). A get
     * prints one row, with the @index CLN_ONLY_ROW. A list prints any number, and then calls
     * end_list(). Other indexes count from 0. @as is the type of an "as" clause, or NULL. */
    void (*begin_row)(const ClnShellParent *parent, gint64 index);
    void (*item)(const ClnShellParent *parent, const ClnShellItem *item, const ClnType *as,
                 gint64 index, gboolean is_last);
    void (*end_row)(const ClnShellParent *parent, gint64 index, gint64 items);
    void (*end_list)(gint64 rows);
    /* Optional. Called instead of the remaining calls if a read fails after it has printed. */
    void (*abandon)(void);
} ClnShellPrinter;

#define CLN_ONLY_ROW (-1)

extern const ClnShellPrinter cln_shell_tree_printer;
extern const ClnShellPrinter cln_shell_json_printer;
