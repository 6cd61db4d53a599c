#include "store/embedded/cache/locks.h"

/* Each lock is one bit, so taking a free lock, or releasing it, is one atomic operation. */

enum {
    /* Long enough for another event loop to finish its group commit, even if it was preempted. */
    NONBLOCKING_WAIT_US = 5000,
};

struct ClnLocks {
    _Atomic guint64 words[CLN_LOCK_WORDS];
    _Atomic guint64 versions[CLN_LOCKS];
    _Atomic guint64 last_version; /* incremented by each release */
    atomic_uint waiters;
    GMutex mutex;
    GCond released;
    _Atomic guint64 draining[CLN_LOCK_WORDS]; /* the locks that cln_locks_drain waits for */
};

ClnLocks *cln_locks_new(void)
{
    ClnLocks *locks = g_new0(ClnLocks, 1);
    g_mutex_init(&locks->mutex);
    g_cond_init(&locks->released);
    return locks;
}

void cln_locks_free(ClnLocks *locks)
{
    g_mutex_clear(&locks->mutex);
    g_cond_clear(&locks->released);
    g_free(locks);
}

guint cln_lock_of(const ClnRow *row)
{
    return (cln_bytes_hash(row->id) + row->family->id) % CLN_LOCKS;
}

guint64 cln_locks_version(const ClnLocks *locks)
{
    return locks->last_version;
}

ClnVersionCheck cln_locks_version_check(const ClnLocks *locks, guint lock, guint64 since)
{
    return (ClnVersionCheck){&locks->versions[lock], since};
}

ClnVersionCheck cln_locks_version_check_from_now(const ClnLocks *locks, guint lock)
{
    guint64 version = locks->versions[lock];
    return (ClnVersionCheck){&locks->versions[lock], version == G_MAXUINT64 ? 0 : version};
}

ClnVersionCheck cln_version_check_under_lock(void)
{
    static const _Atomic guint64 never_released;
    return (ClnVersionCheck){&never_released};
}

void cln_lock_set_add(ClnLockSet *set, guint lock)
{
    guint word = lock / 64;
    set->words[word] |= (guint64)1 << lock % 64;
    set->used[word / 64] |= (guint64)1 << word % 64;
}

/* Returns the first word, from @word on, in which @set has locks; or CLN_LOCK_WORDS. */
static guint next_word(const ClnLockSet *set, guint word)
{
    for (; word < CLN_LOCK_WORDS; word += 64 - word % 64) {
        guint64 later = set->used[word / 64] >> word % 64;
        if (later)
            return word + (guint)__builtin_ctzll(later);
    }
    return CLN_LOCK_WORDS;
}

static gboolean try_word(_Atomic guint64 *word, guint64 wanted)
{
    guint64 held = atomic_load(word);
    while (!(held & wanted)) {
        if (atomic_compare_exchange_weak(word, &held, held | wanted))
            return TRUE;
    }
    return FALSE;
}

static gboolean await_word(ClnLocks *locks, guint word, guint64 wanted, ClnWaitMode mode)
{
    gint64 deadline = g_get_monotonic_time() + NONBLOCKING_WAIT_US;
    gboolean taken = FALSE;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&locks->mutex);
    locks->waiters++;
    while (!(taken = try_word(&locks->words[word], wanted))) {
        if (mode == CLN_BLOCKING)
            g_cond_wait(&locks->released, &locks->mutex);
        else if (!g_cond_wait_until(&locks->released, &locks->mutex, deadline))
            break;
    }
    locks->waiters--;
    return taken;
}

static void release_before(const ClnLockSet *set, ClnLocks *locks, guint end)
{
    for (guint word = next_word(set, 0); word < end; word = next_word(set, word + 1)) {
        /* A busy lock may be taken again before a drain sees it free, so the drain is told. */
        if (locks->draining[word])
            atomic_fetch_and(&locks->draining[word], ~set->words[word]);
        atomic_fetch_and(&locks->words[word], ~set->words[word]);
    }
    if (locks->waiters) {
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&locks->mutex);
        g_cond_broadcast(&locks->released);
    }
}

static gboolean is_still_draining(ClnLocks *locks, guint word)
{
    guint64 held = atomic_load(&locks->words[word]);
    return (atomic_fetch_and(&locks->draining[word], held) & held) != 0;
}

void cln_locks_drain(ClnLocks *locks)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&locks->mutex);
    locks->waiters++;
    for (guint word = 0; word < CLN_LOCK_WORDS; word++)
        locks->draining[word] = atomic_load(&locks->words[word]);
    for (guint word = 0; word < CLN_LOCK_WORDS; word++) {
        while (is_still_draining(locks, word))
            g_cond_wait(&locks->released, &locks->mutex);
    }
    locks->waiters--;
}

static void set_versions(const ClnLockSet *set, guint64 new_version)
{
    for (guint word = next_word(set, 0); word < CLN_LOCK_WORDS; word = next_word(set, word + 1)) {
        for (guint64 bits = set->words[word]; bits; bits &= bits - 1)
            set->held_in->versions[word * 64 + (guint)__builtin_ctzll(bits)] = new_version;
    }
}

gboolean cln_lock_set_take(ClnLockSet *set, ClnLocks *locks, ClnWaitMode mode)
{
    for (guint word = next_word(set, 0); word < CLN_LOCK_WORDS; word = next_word(set, word + 1)) {
        if (!try_word(&locks->words[word], set->words[word]) &&
            !await_word(locks, word, set->words[word], mode)) {
            release_before(set, locks, word);
            return FALSE;
        }
    }
    set->held_in = locks;
    set_versions(set, G_MAXUINT64);
    return TRUE;
}

void cln_lock_set_release(ClnLockSet *set)
{
    if (!set->held_in)
        return;
    set_versions(set, ++set->held_in->last_version);
    release_before(set, g_steal_pointer(&set->held_in), CLN_LOCK_WORDS);
}
