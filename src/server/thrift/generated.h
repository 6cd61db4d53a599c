/* generated.h: the bridge to the code that Thrift generates, for the calls that carry no rows. */
#pragma once

#include <thrift/c_glib/processor/thrift_dispatch_processor.h>
#include <thrift/c_glib/thrift_struct.h>

#include "server/thrift/call.h"

/* Has a generated processor answer @call through a handler of the type given. */
gboolean cln_generated_process(ClnCall *call, GType processor, GType handler, GError **error);

/* The call that @handler is answering. */
ClnCall *cln_generated_call(gpointer handler);

/* Sets *@slot to a new exception of @type, with @cause's message as its "why", frees @cause and
 * returns FALSE. A cause that is no fault of the request goes to @error instead. */
gboolean cln_generated_refuse(gpointer handler, GType type, gpointer slot, GError *cause,
                              GError **error);

/* The same for a method that declares no such exception: the client gets an application one. */
gboolean cln_generated_fault(gpointer handler, GError *cause, GError **error);

/* Replaces a string member of a generated struct. */
void cln_generated_set_text(char **member, const char *text);

/* A generated struct as bytes, and back. */
GBytes *cln_generated_save(gpointer object);
gboolean cln_generated_load(gpointer object, GBytes *bytes, GError **error);
