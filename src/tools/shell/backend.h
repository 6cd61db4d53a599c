/* backend.h: the shell's calls to the server, through client/thrift, in either API.
 *
 * A call connects first if there is no connection or the server has closed it. No request is ever
 * retried. Errors are as error.h describes.
 *
 * Threads: one. Ownership: the arguments of a call are borrowed only until it returns. */
#pragma once

#include "tools/shell/state.h"

/* Returns a request for @parent, at the shell's consistency level. */
ClnThriftRequest cln_backend_request(const ClnShell *shell, ClnMethodId method,
                                     const ClnShellParent *parent);

/* Makes any call. @result may be NULL. *@result lasts until the next call. */
gboolean cln_backend_call(ClnShell *shell, ClnThriftRequest request, ClnValue *result,
                          GError **error);

/* Returns a new object with the strings "cluster_name", "api_version" and "partitioner". */
json_t *cln_backend_describe_server(ClnShell *shell, GError **error);

/* The result of one read request. Start it as zeros, and clear it even if the read fails. */
typedef struct {
    GArray *items;   /* of ClnShellItem */
    ClnBuffer reply; /* holds their bytes */
} ClnShellPage;

void cln_shell_page_clear(ClnShellPage *page);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnShellPage, cln_shell_page_clear)

/* Makes a get_slice, or a get_range_slices. In the second case each item of @out is a row, which
 * may have no children. */
gboolean cln_backend_read(ClnShell *shell, const ClnThriftRequest *request, ClnShellPage *out,
                          GError **error);
