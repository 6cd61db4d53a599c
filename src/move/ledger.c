/* After its header, the file is a series of levels, each with four times the buckets of the one
 * before. An entry is in the first level whose bucket for it had room, so nothing is ever moved. A
 * bucket that was never written is a hole in the file, and reads as free slots. */
#include "move/ledger.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/error.h"
#include "base/files.h"

enum {
    KEY_SIZE = 15,
    SLOTS = 32, /* in a bucket */
    FIRST_BUCKETS = 64,
    GROWTH = 4,
    MOST_LEVELS = 14, /* for over 10^11 counters */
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
    int fd; /* negative until there is a file */
    GMutex mutex;

    /* The last family that was used. Its generation is a part of its counters' keys. */
    const ClnShape *family;
    guint64 generation;
};

/* The file */

static gboolean attach(ClnLedger *ledger, int flags, GError **error)
{
    char start[sizeof header];
    ledger->fd = open(ledger->path, O_RDWR | O_CLOEXEC | flags, 0600);
    if (ledger->fd < 0)
        return (errno == ENOENT && !flags) || cln_files_fail(error, "write", ledger->path);
    if (flock(ledger->fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK)
        return cln_invalid(error, "another copy is using %s; give another --state", ledger->path);
    gssize got = pread(ledger->fd, start, sizeof start, 0);
    if (got < 0)
        return cln_files_fail(error, "read", ledger->path);
    if (!got)
        return pwrite(ledger->fd, header, sizeof header, 0) == sizeof header ||
               cln_files_fail(error, "write", ledger->path);
    return cln_bytes_equal(cln_bytes(start, (gsize)got), cln_bytes(header, sizeof header)) ||
           cln_invalid(error, "%s is not a copy's record of counters; give another --state",
                       ledger->path);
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

/* Fills in the slot that has the key of *@slot, or else a free one, and says where that is. */
static gboolean find(const ClnLedger *ledger, Slot *slot, off_t *offset, GError **error)
{
    guint64 first = 0, buckets = FIRST_BUCKETS;
    for (guint level = 0; level < MOST_LEVELS; level++) {
        Slot bucket[SLOTS] = {0};
        *offset =
            (off_t)(sizeof header + (first + cln_load_be(slot->key, 8) % buckets) * sizeof bucket);
        if (ledger->fd >= 0 && pread(ledger->fd, bucket, sizeof bucket, *offset) < 0)
            return cln_files_fail(error, "read", ledger->path);
        for (const Slot *at = bucket; at < bucket + SLOTS; at++, *offset += (off_t)sizeof *at) {
            if (at->state == FREE)
                return TRUE;
            if (!memcmp(at->key, slot->key, KEY_SIZE)) {
                *slot = *at;
                return TRUE;
            }
        }
        first += buckets;
        buckets *= GROWTH;
    }
    return cln_invalid(error, "%s is damaged; remove it", ledger->path);
}

static gboolean store(ClnLedger *ledger, const Slot *slot, off_t offset, GError **error)
{
    return pwrite(ledger->fd, slot, sizeof *slot, offset) == sizeof *slot ||
           cln_files_fail(error, "write", ledger->path);
}

/* Returns a free slot with the key of @counter, or of the family itself where that has no name. */
static Slot slot_of(const ClnLedger *ledger, const ClnShape *family, guint64 generation,
                    const ClnDatum *counter)
{
    guint8 number[8], digest[32];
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
    g_checksum_get_digest(sum, digest, &(gsize){sizeof digest});
    Slot slot = {FREE};
    memcpy(slot.key, digest, KEY_SIZE);
    return slot;
}

static gboolean find_counter(ClnLedger *ledger, const ClnShape *family, const ClnDatum *counter,
                             Slot *slot, off_t *offset, GError **error)
{
    if (ledger->family != family) {
        *slot = slot_of(ledger, family, 0, &(ClnDatum){0});
        if (!find(ledger, slot, offset, error))
            return FALSE;
        ledger->family = family;
        ledger->generation = cln_load_be(slot->after, 8);
    }
    *slot = slot_of(ledger, family, ledger->generation, counter);
    return find(ledger, slot, offset, error);
}

/* Entries */

gboolean cln_ledger_get(ClnLedger *ledger, const ClnShape *family, const ClnDatum *counter,
                        ClnLedgerEntry *out, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&ledger->mutex);
    Slot slot;
    off_t offset;
    if (!find_counter(ledger, family, counter, &slot, &offset, error))
        return FALSE;
    *out =
        (ClnLedgerEntry){slot.state != FREE, slot.state == MAY_BE_ABSENT,
                         (gint64)cln_load_be(slot.before, 8), (gint64)cln_load_be(slot.after, 8)};
    return TRUE;
}

gboolean cln_ledger_put(ClnLedger *ledger, const ClnShape *family, const ClnDatum *counter,
                        ClnLedgerEntry entry, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&ledger->mutex);
    Slot slot;
    off_t offset;
    if ((ledger->fd < 0 && !attach(ledger, O_CREAT, error)) ||
        !find_counter(ledger, family, counter, &slot, &offset, error))
        return FALSE;
    slot.state = entry.may_be_absent ? MAY_BE_ABSENT : KNOWN;
    cln_put_be(slot.before, (guint64)entry.before, 8);
    cln_put_be(slot.after, (guint64)entry.after, 8);
    return store(ledger, &slot, offset, error);
}

gboolean cln_ledger_forget(ClnLedger *ledger, const ClnShape *family, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&ledger->mutex);
    Slot slot = slot_of(ledger, family, 0, &(ClnDatum){0});
    off_t offset;
    if (ledger->fd < 0)
        return TRUE;
    if (!find(ledger, &slot, &offset, error))
        return FALSE;
    ledger->family = NULL;
    slot.state = KNOWN;
    cln_put_be(slot.after, cln_load_be(slot.after, 8) + 1, 8);
    return store(ledger, &slot, offset, error);
}
