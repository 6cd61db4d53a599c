/* generated.h: runs a call through the processor that Thrift's compiler generates. That serves the
 * describe and schema methods, whose structs are large and whose speed does not matter.
 * Threads: as for the call. Each call gets a processor and a handler object of its own. */
#pragma once

#include <thrift/c_glib/processor/thrift_dispatch_processor.h>
#include <thrift/c_glib/thrift_struct.h>

#include "server/thrift/call.h"

/* Answers @call with a new @processor, which calls the methods of a new @handler. Generated code
 * writes the header of the reply too. */
gboolean cln_generated_process(ClnCall *call, GType processor, GType handler, GError **error);

/* The call that @handler is answering. */
ClnCall *cln_generated_call(gpointer handler);

/* The answer to describe_cluster_name, describe_partitioner, describe_snitch or describe_version,
 * whichever @handler is serving. @version is that of its API. */
const char *cln_generated_text(gpointer handler, const char *version);

/* Sets *@slot to a new exception of @type, with @cause's message as its "why", frees @cause and
 * returns FALSE. If @cause is not CLN_ERROR_INVALID, this sets @error instead, and the client gets
 * a TApplicationException. */
gboolean cln_generated_refuse(gpointer handler, GType type, gpointer slot, GError *cause,
                              GError **error);

/* Refuses a call whose method declares no InvalidRequestException, with a TApplicationException. */
gboolean cln_generated_refuse_undeclared(gpointer handler, GError *cause, GError **error);

/* These serialize a generated struct in the binary protocol, and read it back. */
GBytes *cln_generated_save(gpointer object);
gboolean cln_generated_load(gpointer object, GBytes *bytes, GError **error);
