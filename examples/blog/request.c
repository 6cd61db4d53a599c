#include "request.h"

#include "record.h"

gboolean request_refuse(Request *request, guint status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    record_take(request->view, "problem", g_strdup_vprintf(format, arguments));
    va_end(arguments);
    request->status = status;
    return FALSE;
}
