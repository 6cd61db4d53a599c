/* fixture.h: a store in a temporary folder, with a clock that moves only when told to.
 * Every function fails the test on an error that it does not name. */
#pragma once

#include "base/error.h"
#include "disk.h"
#include "store/embedded/embedded.h"

#define TRACE(...) (g_test_verbose() ? g_test_message(__VA_ARGS__) : (void)0)

enum {
    MIN_MEMORY_MB = 64,
    DEFAULT_MEMORY_MB = 512,
};

typedef struct {
    char *dir;
    guint memory_mb;
    ClnEmbeddedTuning tuning;
    gsize tuned_for;  /* unless 0, each start draws @tuning anew, for about this many bytes */
    gint fault_odds;  /* unless 0, one in this many operations is also tried with failing reads */
    char *backup_dir; /* may be NULL */
    guint keep_dropped_seconds;
    ClnStore *store;
    ClnSchema *schema; /* as of the last call here */
} Fixture;

/* Unix seconds. There is one clock for all stores. */
gint64 clock_now(void);
void clock_advance(gint64 seconds);

void fixture_open(Fixture *fixture, const char *partitioner, guint memory_mb);
void fixture_restart(Fixture *fixture);
/* The halves of a restart, which may fail. A kill leaves the files as they are before closing. */
gboolean fixture_try_close(Fixture *fixture, GError **error);
void fixture_kill(Fixture *fixture);
gboolean fixture_try_open(Fixture *fixture, GError **error);
/* Restarts with a cache that a few rows fill. From then on pages are evicted beside those in use,
 * and writes are blind wherever they can be. */
void fixture_starve_cache(Fixture *fixture);
/* Restarts with settings from engine.h, for about @data_bytes. From then on some reads fail. */
void fixture_stress(Fixture *fixture, gsize data_bytes);
void fixture_clear(Fixture *fixture);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fixture, fixture_clear)

/* Returns the attempts for the next operation, which mostly are one without faults. Only the test's
 * main thread may ask. */
Attempts fixture_attempts(const Fixture *fixture, FaultScope scope);

/* Calls cln_embedded_maintain, sometimes with failing reads. */
void fixture_maintain(const Fixture *fixture, ClnMaintenanceKind what);

/* Scrubs the running store. Returns the findings, one to a line, which the caller frees. */
char *fixture_scrub(const Fixture *fixture, gboolean repairs, GError **error);
/* Fails the test where a scrub finds anything. */
void fixture_check_sound(const Fixture *fixture);

typedef enum {
    DISRUPT_FLUSH = CLN_MAINTENANCE_FLUSH,
    DISRUPT_FINISH_TASKS = CLN_MAINTENANCE_FINISH_TASKS,
    DISRUPT_RECLAIM = CLN_MAINTENANCE_RECLAIM,
    DISRUPT_COMPACT = CLN_MAINTENANCE_COMPACT,
    DISRUPT_RESTART,
    DISRUPT_CRASH, /* a restart from the files as they are before the store is closed */
    DISRUPTIONS,
} Disruption;

const char *disruption_name(Disruption disruption);
/* Causes @disruption, and drops the files from the page cache. No result may change. Other threads
 * may be using the store, except in a restart or a crash. */
void fixture_disrupt(Fixture *fixture, Disruption disruption);

const ClnType *type_named(const char *name);
/* Returns a family of the one keyspace, to fill in and hand to fixture_put_family. */
ClnFamily *family_new(const char *name);
const ClnFamily *family_in(const ClnSchema *schema, const char *name);

/* Takes @family, in the place of any that has its name. */
void fixture_put_family(Fixture *fixture, ClnFamily *family);
void fixture_drop_family(Fixture *fixture, const char *name);
void fixture_truncate(Fixture *fixture, const char *name);
/* Brings back the kept family @name, in the place of any that has its name. */
void fixture_undrop(Fixture *fixture, const char *name);
/* Drops the index of a declared column or, if it has none, adds one. */
void fixture_toggle_index(Fixture *fixture, const char *name, ClnBytes column);

/* Tries at @mode, then as a blocking call if need be, and leaves any error in @write. */
void store_try_write(ClnStore *store, ClnWrite *write, ClnWaitMode mode);
/* The same, but fails the test on an error. Returns FALSE where the write's schema is stale. */
gboolean store_write(ClnStore *store, ClnWrite *write, ClnWaitMode mode);
/* The same, for a write that has been tried once. */
gboolean store_finish_write(ClnStore *store, ClnWrite *write, ClnWaitMode mode);
