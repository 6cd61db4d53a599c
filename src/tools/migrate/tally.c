#include "tools/migrate/tally.h"

#include <stdio.h>

#include "base/status.h"

static void print(const ClnTally *tally, const char *fault)
{
    cln_status_clear();
    if (tally->is_comparison) {
        puts(fault);
        fflush(stdout);
    } else {
        fprintf(stderr, "colonnade: left out %s\n", fault);
    }
}

void cln_tally_fault(ClnTally *tally, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *fault = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    tally->faults++;
    print(tally, fault);
}

void cln_tally_show(ClnTally *tally, const char *fault)
{
    if (tally->shown++ < tally->most_shown)
        print(tally, fault);
}
