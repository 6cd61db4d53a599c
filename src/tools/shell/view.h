/* view.h: prints results to standard output, as trees for people or as JSON for programs.
 * Rows are printed as they arrive, so none is ever held whole. */
#pragma once

#include "tools/shell/backend.h"
#include "tools/shell/command.h"

typedef struct {
    void (*server)(const ClnServerInfo *server);
    void (*keyspaces)(const GPtrArray *names);
    void (*families)(const char *keyspace, const GPtrArray *families);
    void (*count)(gint64 count);
    /* After a set or a del. @name is absent unless that was of one name in @place. */
    void (*changed)(ClnVerb verb, const ClnPlace *place, ClnBytes name, gint64 timestamp);
    void (*added)(const ClnPlace *place, ClnBytes name, gint64 amount);
    /* After a truncate, a create, an update or a drop, of or in @keyspace. */
    void (*altered)(const ClnCommand *command, const char *keyspace);

    /* A get is one row, and a list is any number of them before end_list(). @index counts from 0,
     * and is CLN_ONLY_ROW for a get. @as is NULL where values are shown by their validators. */
    void (*begin_row)(const ClnPlace *place, gint64 index);
    void (*item)(const ClnPlace *place, const ClnItem *item, const ClnNotation *as, gint64 index,
                 gboolean is_last);
    void (*end_row)(const ClnPlace *place, gint64 index, gint64 items);
    void (*end_list)(gint64 rows);
    /* In place of the calls that are left, where a read fails part of the way through. */
    void (*abandon)(void);
} ClnView;

#define CLN_ONLY_ROW (-1)

extern const ClnView cln_tree_view;
extern const ClnView cln_json_view;
