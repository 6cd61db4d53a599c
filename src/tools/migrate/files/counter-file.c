/* After its header, the file is a series of levels, each with four times as many buckets as the one
 * before. An entry is stored in the first level in which its bucket had room, so entries never
 * move. When its bucket is full in every level, a level is added. */
#include "tools/migrate/files/counter-file.h"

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
} CounterSlotState;

typedef struct {
    guint8 state;
    guint8 key[KEY_SIZE]; /* the start of a SHA-256 */
    guint8 before[8], after[8];
} CounterSlot;

/* The header has the size of a slot, so that no slot spans two disk sectors. */
static const char header[sizeof(CounterSlot)] = "colonnade counter ledger 1\n";

struct ClnCounterFile {
    char *path, *servers;
    int fd;             /* negative until there is a file */
    CounterSlot *slots; /* the mapped file; the first slot is the header */
    gsize count;
    GMutex mutex;

    /* Caches the generation of the last family that was used. The generation is hashed into the key
     * of each counter, so incrementing it forgets all the counters of the family. */
    const ClnMoveFamily *family;
    guint64 generation;
};

/* The file */

static void unmap(ClnCounterFile *file)
{
    if (file->slots)
        munmap(file->slots, file->count * sizeof(CounterSlot));
    file->slots = NULL;
    file->count = 0;
}

/* Allocates the disk space first, since a write to a mapping cannot report a full disk. */
static gboolean map(ClnCounterFile *file, gsize count, GError **error)
{
    errno = posix_fallocate(file->fd, 0, (off_t)(count * sizeof(CounterSlot)));
    if (errno)
        return cln_files_fail(error, "write", file->path);
    void *slots =
        mmap(NULL, count * sizeof(CounterSlot), PROT_READ | PROT_WRITE, MAP_SHARED, file->fd, 0);
    if (slots == MAP_FAILED)
        return cln_files_fail(error, "map", file->path);
    unmap(file);
    file->slots = slots;
    file->count = count;
    return TRUE;
}

static gboolean take_file(ClnCounterFile *file, GError **error)
{
    char start[sizeof header] = {0};
    struct stat status;
    if (flock(file->fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK)
        return cln_invalid(error, "another copy is using %s; give another --state", file->path);
    if (fstat(file->fd, &status) || pread(file->fd, start, sizeof start, 0) < 0)
        return cln_files_fail(error, "read", file->path);
    if (!status.st_size)
        return pwrite(file->fd, header, sizeof header, 0) == sizeof header ||
               cln_files_fail(error, "write", file->path);
    if (memcmp(start, header, sizeof header) != 0)
        return cln_invalid(error, "%s is not a copy's record of counters; give another --state",
                           file->path);
    return map(file, MAX((gsize)status.st_size / sizeof(CounterSlot), 1), error);
}

static gboolean attach(ClnCounterFile *file, int flags, GError **error)
{
    file->fd = open(file->path, O_RDWR | O_CLOEXEC | flags, 0600);
    if (file->fd < 0)
        return (errno == ENOENT && !flags) || cln_files_fail(error, "write", file->path);
    if (take_file(file, error))
        return TRUE;
    close(file->fd);
    file->fd = -1;
    return FALSE;
}

ClnCounterFile *cln_counter_file_open(const char *path, const char *servers, GError **error)
{
    g_autoptr(ClnCounterFile) file = g_new(ClnCounterFile, 1);
    *file = (ClnCounterFile){g_strdup(path), g_strdup(servers), -1};
    g_mutex_init(&file->mutex);
    return attach(file, 0, error) ? g_steal_pointer(&file) : NULL;
}

void cln_counter_file_free(ClnCounterFile *file)
{
    unmap(file);
    if (file->fd >= 0)
        close(file->fd);
    g_mutex_clear(&file->mutex);
    g_free(file->path);
    g_free(file->servers);
    g_free(file);
}

gboolean cln_counter_file_sync(ClnCounterFile *file, GError **error)
{
    return file->fd < 0 || !fsync(file->fd) || cln_files_fail(error, "write", file->path);
}

/* Slots */

/* Returns the slot that holds @key, or else the free slot for it. If there is neither, returns
 * NULL, and sets *@needed to the number of slots that the file has with one more level. */
static CounterSlot *find(const ClnCounterFile *file, const guint8 *key, gsize *needed)
{
    for (gsize first = 1, buckets = FIRST_BUCKETS;; first = *needed, buckets *= GROWTH) {
        *needed = first + buckets * SLOTS;
        if (*needed > file->count)
            return NULL;
        CounterSlot *bucket = file->slots + first + cln_load_be(key, 8) % buckets * SLOTS;
        for (CounterSlot *slot = bucket; slot < bucket + SLOTS; slot++) {
            if (slot->state == FREE || !memcmp(slot->key, key, KEY_SIZE))
                return slot;
        }
    }
}

/* Returns a copy, which is all zeros where @key has no entry. */
static CounterSlot load(const ClnCounterFile *file, const guint8 *key)
{
    const CounterSlot *slot = find(file, key, &(gsize){0});
    return slot && slot->state != FREE ? *slot : (CounterSlot){FREE};
}

/* The writes to the slot are ordered, so a kill between them leaves the old entry, the new entry,
 * or the new @before with the old @after. */
static gboolean store(ClnCounterFile *file, const guint8 *key, CounterSlotState state,
                      guint64 before, guint64 after, GError **error)
{
    gsize needed;
    CounterSlot *slot;
    while (!(slot = find(file, key, &needed))) {
        if (!map(file, needed, error))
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
} CounterKey;

/* Returns the key of @counter. An all-zero @counter gives the key of the slot that holds the
 * family's generation. */
static CounterKey key_of(const ClnCounterFile *file, const ClnMoveFamily *family,
                         guint64 generation, const ClnMoveColumn *counter)
{
    guint8 number[8];
    cln_put_be(number, generation, sizeof number);
    const ClnBytes parts[] = {cln_bytes_of(file->servers),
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
    CounterKey digest;
    g_checksum_get_digest(sum, digest.bytes, &(gsize){sizeof digest});
    return digest;
}

static guint64 generation_of(ClnCounterFile *file, const ClnMoveFamily *family)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&file->mutex);
    if (file->family != family) {
        CounterKey key = key_of(file, family, 0, &(ClnMoveColumn){0});
        CounterSlot slot = load(file, key.bytes);
        file->family = family;
        file->generation = cln_load_be(slot.after, 8);
    }
    return file->generation;
}

/* Entries */

ClnCounterEntry cln_counter_file_get(ClnCounterFile *file, const ClnMoveFamily *family,
                                     const ClnMoveColumn *counter)
{
    CounterKey key = key_of(file, family, generation_of(file, family), counter);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&file->mutex);
    CounterSlot slot = load(file, key.bytes);
    return (ClnCounterEntry){slot.state != FREE, slot.state == MAY_BE_ABSENT,
                             (gint64)cln_load_be(slot.before, 8),
                             (gint64)cln_load_be(slot.after, 8)};
}

gboolean cln_counter_file_put(ClnCounterFile *file, const ClnMoveFamily *family,
                              const ClnMoveColumn *counter, ClnCounterEntry entry, GError **error)
{
    CounterKey key = key_of(file, family, generation_of(file, family), counter);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&file->mutex);
    if (file->fd < 0 && !attach(file, O_CREAT, error))
        return FALSE;
    return store(file, key.bytes, entry.may_be_absent ? MAY_BE_ABSENT : KNOWN,
                 (guint64)entry.before, (guint64)entry.after, error);
}

gboolean cln_counter_file_forget(ClnCounterFile *file, const ClnMoveFamily *family, GError **error)
{
    guint64 next = generation_of(file, family) + 1;
    CounterKey key = key_of(file, family, 0, &(ClnMoveColumn){0});
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&file->mutex);
    file->family = NULL;
    return file->fd < 0 || store(file, key.bytes, KNOWN, 0, next, error);
}
