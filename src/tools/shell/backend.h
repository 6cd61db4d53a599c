/* backend.h: the shell's reads and writes, as calls of client/thrift in either API. schema.h has
 * the calls that read and change the schema.
 *
 * A read or a write is one request, and errors are in CLN_SHELL_ERROR. A call connects first if
 * there is no connection or the server has closed it. No request is ever retried.
 *
 * Threads: one. Ownership: a backend borrows the arguments of a call only until it returns. */
#pragma once

#include "client/thrift/client.h"
#include "tools/shell/command.h"

typedef struct {
    char *cluster_name, *api_version, *partitioner;
} ClnShellServerInfo;

void cln_server_info_clear(ClnShellServerInfo *info);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnShellServerInfo, cln_server_info_clear)

/* The result of one read request. */
typedef struct {
    GArray *items;       /* of ClnShellItem */
    GStringChunk *arena; /* holds their bytes */
} ClnShellPage;

ClnShellPage *cln_shell_page_new(void);
void cln_shell_page_free(ClnShellPage *page);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnShellPage, cln_shell_page_free)

typedef struct {
    ClnThriftEndpoint endpoint;
    ClnThriftClient client;
    ClnConsistencyLevel level; /* of every read and write */
} ClnShellBackend;

/* Does not connect yet. The host and the credentials of @endpoint must outlive the backend. */
ClnShellBackend *cln_backend_new(const ClnThriftEndpoint *endpoint, ClnConsistencyLevel level);
void cln_backend_free(ClnShellBackend *backend);

static inline gboolean cln_backend_is_classic(const ClnShellBackend *backend)
{
    return !backend->endpoint.api->is_v19;
}

/* Makes any call. @result may be NULL. *@result lasts until the next call. */
gboolean cln_backend_call(ClnShellBackend *backend, const ClnThriftRequest *request,
                          ClnValue *result, GError **error);

/* Moves an error that one of the client's decoders has set into CLN_SHELL_ERROR. Returns FALSE. */
gboolean cln_backend_bad_result(GError **error);

gboolean cln_backend_describe_server(ClnShellBackend *backend, ClnShellServerInfo *out,
                                     GError **error);

/* Reads a slice in comparator order: up to @count items of a range, or all of a name list. */
gboolean cln_backend_slice(ClnShellBackend *backend, const ClnShellParent *parent,
                           const ClnShellSelection *names, gint32 count, ClnShellPage *out,
                           GError **error);

/* Reads such a slice from each of up to @max_rows rows, and ignores the key of @parent. Each item
 * of
 * @out is a row, which may have no children. */
gboolean cln_backend_scan(ClnShellBackend *backend, const ClnShellParent *parent,
                          const ClnShellRowFilter *rows, gint32 max_rows,
                          const ClnShellSelection *names, gint32 count, ClnShellPage *out,
                          GError **error);

gboolean cln_backend_count(ClnShellBackend *backend, const ClnShellParent *parent, gint64 *out,
                           GError **error);

/* Writes @items, an array of ClnShellItem, in one request. */
gboolean cln_backend_write(ClnShellBackend *backend, const ClnShellParent *parent,
                           const GArray *items, GError **error);

/* Deletes @names from @parent, or all of @parent if @names is NULL. */
gboolean cln_backend_remove(ClnShellBackend *backend, const ClnShellParent *parent,
                            const ClnShellSelection *names, gint64 timestamp, GError **error);

/* These two must not be called on the classic API. The first adds to a counter. */
gboolean cln_backend_add(ClnShellBackend *backend, const ClnShellParent *parent, ClnBytes name,
                         gint64 amount, GError **error);
gboolean cln_backend_truncate(ClnShellBackend *backend, const ClnShellFamily *family,
                              GError **error);
