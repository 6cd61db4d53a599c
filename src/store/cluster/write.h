/* write.h: a write as statements: a batch for each row, or one logged batch for all. */
#pragma once

#include "store/cluster/cluster.h"
#include "store/cluster/table.h"

void cln_cluster_write(ClnStore *store, ClnWrite *const *writes, gsize n_writes, ClnWaitMode mode,
                       ClnWriteDoneFunc done, gpointer data);

/* Without @is_stamped, a put takes the cluster's time. */
ClnBoundStatement cln_statement_of_mutation(ClnTable *table, const ClnMutation *mutation,
                                            gboolean is_stamped, ClnArena *arena);

/* Refuses a call whose statements, each of which names its row and its super column, would do so in
 * as many as @bytes. */
gboolean cln_check_repetition(const ClnFamily *family, gsize bytes, GError **error);

/* Refuses a batch of @count statements on @family that the protocol cannot carry. */
gboolean cln_check_batch_size(const ClnFamily *family, gsize count, GError **error);
