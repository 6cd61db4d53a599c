/* list.h: writes to lists that are not frozen.
 *
 * Setting or removing an element by its index or its value has to read the list. Such an edit is
 * deferred until the rest of the request's write is built, and is then made under the row's lock.
 * As in Cassandra, each assignment sees those before it in its statement, and none from another
 * statement of its batch. */
#pragma once

#include "query/exec/row-writer.h"
#include "query/plan/modification.h"

/* Puts the elements of @list at the start of the list for a prepend, and otherwise at its end. */
gboolean cln_cql_put_in_list(const ClnCqlRowWriter *writer, const ClnCqlAssignment *assignment,
                             ClnBytes list);

/* Defers the assignments of @mod to the list @column in the writer's row. @values has one value for
 * each assignment of @mod, and must last as long as the execution. */
gboolean cln_cql_defer_list_edit(const ClnCqlRowWriter *writer, const ClnCqlModification *mod,
                                 const ClnBytes *values, const ClnCqlColumn *column);

/* Adds the mutations of the deferred edits to the execution's write. Their rows must be locked. */
gboolean cln_cql_finish_list_edits(ClnCqlExecution *exec, GError **error);

/* Blocking. Locks the rows, finishes the deferred edits, and commits the execution's write. */
gboolean cln_cql_commit_list_edits(ClnCqlExecution *exec, GError **error);
