/* ThreadSanitizer cannot see what GLib and RocksDB order, since they are not instrumented. The
 * files here tell it, by standing in front of the libraries' own functions. */
#pragma once

#include <dlfcn.h>
#include <glib.h>
#include <sanitizer/tsan_interface.h>
#include <stdatomic.h>

/* The library's own. Relaxed, so that finding it orders nothing. */
static inline void *find_real(_Atomic(void *) *found, const char *name)
{
    if (!atomic_load_explicit(found, memory_order_relaxed))
        atomic_store_explicit(found, dlsym(RTLD_NEXT, name), memory_order_relaxed);
    return atomic_load_explicit(found, memory_order_relaxed);
}

#define REAL(function)                                                                             \
    ({                                                                                             \
        static _Atomic(void *) found;                                                              \
        (typeof(function) *)find_real(&found, #function);                                          \
    })
