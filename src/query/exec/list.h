/* list.h: changes to lists that are not frozen.
 *
 * Setting or removing an element by its index or its value has to read the list. Such an edit waits
 * until the rest of the request's write is built, and is then made under the row's lock. As in
 * Cassandra, each assignment sees those before it in its statement, and none of another statement
 * in its batch. */
#pragma once

#include "query/exec/editor.h"

/* Puts the elements of @list at the start of the list for a prepend, and otherwise at its end. */
gboolean cln_cql_put_in_list(const ClnCqlEditor *editor, const ClnCqlAssignment *assignment,
                             ClnBytes list);

/* Keeps for later all that @change does to the list @column in the editor's row. The @values of its
 * assignments must last for the run. */
gboolean cln_cql_defer_list_edit(const ClnCqlEditor *editor, const ClnCqlChange *change,
                                 const ClnBytes *values, const ClnCqlColumn *column);

/* Adds the mutations of the deferred edits to the run's write. Their rows must be locked. */
gboolean cln_cql_finish_list_edits(ClnCqlRun *run, GError **error);

/* Locks the rows, finishes the deferred edits, commits the run's write and writes the result. */
gboolean cln_cql_commit_list_edits(ClnCqlRun *run, GError **error);
