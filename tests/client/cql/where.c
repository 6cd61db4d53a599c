/* Says which node of a real cluster takes a request. Usage: where CONTACT_POINT
 * Each line of input is "any", "local", "serial" or "schema", a keyspace and a key. Each line of
 * output is that node's address or an error, then how many nodes are up, and how many there are. */
#include <stdio.h>

#include "client/cql/node.h"
#include "client/cql/request-group.h"
#include "protocol/native/rows.h"

static void send_statement(ClnDriver *driver, const char *way, const char *keyspace,
                           const char *key)
{
    g_autoptr(ClnStatement) statement =
        cln_statement_new(cln_bytes_of("SELECT rpc_address FROM system.local"), NULL);
    ClnQueryOptions options = {g_str_equal(way, "local") ? CLN_LEVEL_LOCAL_ONE : CLN_LEVEL_ONE,
                               g_str_equal(way, "serial") ? CLN_LEVEL_SERIAL : CLN_LEVEL_ANY};
    g_autoptr(ClnRequestGroup) group = cln_request_group_new(driver);
    cln_request_group_add(group, &(ClnRequest){CLN_SEND_EXECUTE, &(ClnBoundStatement){statement}, 1,
                                               .options = options, .keyspace = keyspace,
                                               .key = cln_bytes_of(key),
                                               .is_schema_request = g_str_equal(way, "schema"),
                                               .is_idempotent = TRUE});
    cln_request_group_run(group);
    g_autoptr(GError) error = NULL;
    ClnBytes result, value;
    ClnRows rows;
    ClnAddress address = {0};
    if (cln_request_group_result(group, 0, &result, &error) && cln_rows_open(&rows, result, &error))
        g_assert_true(cln_rows_next(&rows, &value) && cln_decode_inet(value, &address));
    ClnDriverStats stats = cln_driver_stats(driver);
    printf("%s\t%u\t%u\n", error ? error->message : address.ip, stats.nodes_up, stats.nodes);
    fflush(stdout);
}

int main(int argc, char **argv)
{
    g_assert_cmpint(argc, ==, 2);
    g_autoptr(GError) error = NULL;
    ClnDriver *driver =
        cln_driver_open(&(ClnDriverOptions){(const char *[]){argv[1], NULL},
                                            .timeout_ms = 60 * 1000, .max_response_bytes = 1024},
                        &error);
    g_assert_no_error(error);
    for (char way[16], keyspace[64], key[64]; scanf("%15s %63s %63s", way, keyspace, key) == 3;)
        send_statement(driver, way, keyspace, key);
    cln_driver_close(driver);
    return 0;
}
