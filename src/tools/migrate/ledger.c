/* After its header, the file is a series of levels, each with four times the buckets of the one
 * before. An entry is in the first level whose bucket for it had room, so nothing is ever moved. A
 * level is added when an entry finds none. */
#include "tools/migrate/ledger.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/files.h"

enum {
    KEY_SIZE = 15,
    SLOTS = 32, /* in a bucket */
    FIRST_BUCKETS = 64,
    GROWTH = 4,
};

typedef enum {
    FREE,
    KNOWN,
    MAY_BE_ABSENT,
} State;

typedef struct {
    guint8 state;
    guint8 key[KEY_SIZE]; /* the start of a SHA-256 */
    guint8 before[8], after[8];
} Slot;

/* It has the size of a slot, so that no slot spans two sectors. */
static const char header[sizeof(Slot)] = "colonnade counter ledger 1\n";

struct ClnLedger {
    char *path, *servers;
    int fd;      /* negative until there is a file */
    Slot *slots; /* the file as it is mapped, with the header as the first */
    gsize count;
    GMutex mutex;

    /* The last family that was used. Its generation is a part of its counters' keys. */
    const ClnShape *family;
    guint64 generation;
};

/* The file */

static void unmap(ClnLedger *ledger)
{
    if (ledger->slots)
        munmap(ledger->slots, ledger->count * sizeof(Slot));
    ledger->slots = NULL;
    ledger->count = 0;
}

/* The disk's space is taken first, since a write to a mapping cannot report that there is none. */
static gboolean map(ClnLedger *ledger, gsize count, GError **error)
{
    errno = posix_fallocate(ledger->fd, 0, (off_t)(count * sizeof(Slot)));
    if (errno)
        return cln_files_fail(error, "write", ledger->path);
    void *slots =
        mmap(NULL, count * sizeof(Slot), PROT_READ | PROT_WRITE, MAP_SHARED, ledger->fd, 0);
    if (slots == MAP_FAILED)
        return cln_files_fail(error, "map", ledger->path);
    unmap(ledger);
    ledger->slots = slots;
    ledger->count = count;
    return TRUE;
}

static gboolean take_file(ClnLedger *ledger, GError **error)
{
    char start[sizeof header] = {0};
    struct stat status;
    if (flock(ledger->fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK)
        return cln_invalid(error, "another copy is using %s; give another --state", ledger->path);
    if (fstat(ledger->fd, &status) || pread(ledger->fd, start, sizeof start, 0) < 0)
        return cln_files_fail(error, "read", ledger->path);
    if (!status.st_size)
        return pwrite(ledger->fd, header, sizeof header, 0) == sizeof header ||
               cln_files_fail(error, "write", ledger->path);
    if (memcmp(start, header, sizeof header) != 0)
        return cln_invalid(error, "%s is not a copy's record of counters; give another --state",
                           ledger->path);
    return map(ledger, MAX((gsize)status.st_size / sizeof(Slot), 1), error);
}

static gboolean attach(ClnLedger *ledger, int flags, GError **error)
{
    ledger->fd = open(ledger->path, O_RDWR | O_CLOEXEC | flags, 0600);
    if (ledger->fd < 0)
        return (errno == ENOENT && !flags) || cln_files_fail(error, "write", ledger->path);
    if (take_file(ledger, error))
        return TRUE;
    close(ledger->fd);
    ledger->fd = -1;
    return FALSE;
}

ClnLedger *cln_ledger_open(const char *path, const char *servers, GError **error)
{
    g_autoptr(ClnLedger) ledger = g_new(ClnLedger, 1);
    *ledger = (ClnLedger){g_strdup(path), g_strdup(servers), -1};
    g_mutex_init(&ledger->mutex);
    return attach(ledger, 0, error) ? g_steal_pointer(&ledger) : NULL;
}

void cln_ledger_free(ClnLedger *ledger)
{
    unmap(ledger);
    if (ledger->fd >= 0)
        close(ledger->fd);
    g_mutex_clear(&ledger->mutex);
    g_free(ledger->path);
    g_free(ledger->servers);
    g_free(ledger);
}

gboolean cln_ledger_sync(ClnLedger *ledger, GError **error)
{
    return ledger->fd < 0 || !fsync(ledger->fd) || cln_files_fail(error, "write", ledger->path);
}

/* Slots */

/* Returns the slot that has @key, or else the free one for it. Where the file has neither, returns
 * NULL, and sets *@needed to its count of slots with one more level. */
static Slot *find(const ClnLedger *ledger, const guint8 *key, gsize *needed)
{
    for (gsize first = 1, buckets = FIRST_BUCKETS;; first = *needed, buckets *= GROWTH) {
        *needed = first + buckets * SLOTS;
        if (*needed > ledger->count)
            return NULL;
        Slot *bucket = ledger->slots + first + cln_load_be(key, 8) % buckets * SLOTS;
        for (Slot *slot = bucket; slot < bucket + SLOTS; slot++) {
            if (slot->state == FREE || !memcmp(slot->key, key, KEY_SIZE))
                return slot;
        }
    }
}

/* Returns a copy, which is all zeros where @key has no entry. */
static Slot load(const ClnLedger *ledger, const guint8 *key)
{
    const Slot *slot = find(ledger, key, &(gsize){0});
    return slot && slot->state != FREE ? *slot : (Slot){FREE};
}

/* A kill between the steps leaves the old entry, the new one, or one that allows a value of each.
 */
static gboolean store(ClnLedger *ledger, const guint8 *key, State state, guint64 before,
                      guint64 after, GError **error)
{
    gsize needed;
    Slot *slot;
    while (!(slot = find(ledger, key, &needed))) {
        if (!map(ledger, needed, error))
            return FALSE;
    }
    memcpy(slot->key, key, KEY_SIZE);
    cln_put_be(slot->before, before, 8);
    atomic_signal_fence(memory_order_release);
    cln_put_be(slot->after, after, 8);
    atomic_signal_fence(memory_order_release);
    slot->state = state;
    return TRUE;
}

typedef struct {
    guint8 bytes[32];
} Digest;

/* Of @counter, or of the family itself where that has no name. */
static Digest key_of(const ClnLedger *ledger, const ClnShape *family, guint64 generation,
                     const ClnDatum *counter)
{
    guint8 number[8];
    cln_put_be(number, generation, sizeof number);
    const ClnBytes parts[] = {cln_bytes_of(ledger->servers),
                              cln_bytes_of(family->keyspace),
                              cln_bytes_of(family->name),
                              cln_bytes(number, sizeof number),
                              counter->key,
                              counter->super,
                              counter->name};
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    for (gsize i = 0; i < G_N_ELEMENTS(parts); i++) {
        guint8 len[4];
        cln_put_be(len, parts[i].len, sizeof len);
        g_checksum_update(sum, len, sizeof len);
        g_checksum_update(sum, parts[i].data, (gssize)parts[i].len);
    }
    Digest digest;
    g_checksum_get_digest(sum, digest.bytes, &(gsize){sizeof digest});
    return digest;
}

static guint64 generation_of(ClnLedger *ledger, const ClnShape *family)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&ledger->mutex);
    if (ledger->family != family) {
        Digest key = key_of(ledger, family, 0, &(ClnDatum){0});
        Slot slot = load(ledger, key.bytes);
        ledger->family = family;
        ledger->generation = cln_load_be(slot.after, 8);
    }
    return ledger->generation;
}

/* Entries */

ClnLedgerEntry cln_ledger_get(ClnLedger *ledger, const ClnShape *family, const ClnDatum *counter)
{
    Digest key = key_of(ledger, family, generation_of(ledger, family), counter);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&ledger->mutex);
    Slot slot = load(ledger, key.bytes);
    return (ClnLedgerEntry){slot.state != FREE, slot.state == MAY_BE_ABSENT,
                            (gint64)cln_load_be(slot.before, 8),
                            (gint64)cln_load_be(slot.after, 8)};
}

gboolean cln_ledger_put(ClnLedger *ledger, const ClnShape *family, const ClnDatum *counter,
                        ClnLedgerEntry entry, GError **error)
{
    Digest key = key_of(ledger, family, generation_of(ledger, family), counter);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&ledger->mutex);
    if (ledger->fd < 0 && !attach(ledger, O_CREAT, error))
        return FALSE;
    return store(ledger, key.bytes, entry.may_be_absent ? MAY_BE_ABSENT : KNOWN,
                 (guint64)entry.before, (guint64)entry.after, error);
}

gboolean cln_ledger_forget(ClnLedger *ledger, const ClnShape *family, GError **error)
{
    guint64 next = generation_of(ledger, family) + 1;
    Digest key = key_of(ledger, family, 0, &(ClnDatum){0});
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&ledger->mutex);
    ledger->family = NULL;
    return ledger->fd < 0 || store(ledger, key.bytes, KNOWN, 0, next, error);
}
