#include "tools/shell/backend.h"

void cln_server_info_clear(ClnShellServerInfo *info)
{
    g_free(info->cluster_name);
    g_free(info->api_version);
    g_free(info->partitioner);
}

ClnShellPage *cln_shell_page_new(void)
{
    ClnShellPage page = {cln_shell_items_new(), g_string_chunk_new(4096)};
    return g_memdup2(&page, sizeof page);
}

void cln_shell_page_free(ClnShellPage *page)
{
    g_array_unref(page->items);
    g_string_chunk_free(page->arena);
    g_free(page);
}
