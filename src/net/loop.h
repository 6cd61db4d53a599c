/* loop.h: an event loop on its own thread, which runs tasks for the connections that it owns.
 * Threads: only the loop's own, unless a function says otherwise. */
#pragma once

#include "base/buffer.h"

typedef struct ClnLoop ClnLoop;

/* These three are for the thread that owns the loop. Draining asks every member to finish, and ends
 * the loop once all have left. Joining waits for that, and frees the loop. */
ClnLoop *cln_loop_start(GError **error);
void cln_loop_drain(ClnLoop *loop);
void cln_loop_join(ClnLoop *loop);

struct uv_loop_s *cln_loop_uv(ClnLoop *loop);

/* Any thread. Loops are numbered in the order in which they were started. */
guint cln_loop_number(const ClnLoop *loop);

typedef void (*ClnTaskFunc)(gpointer data);

/* Any thread. Runs @task on the loop's thread: at once, if that is the calling thread. */
void cln_loop_execute(ClnLoop *loop, ClnTaskFunc task, gpointer data);
/* Any thread. Runs @task at the end of the loop's iteration, after the group below. */
void cln_loop_defer(ClnLoop *loop, ClnTaskFunc task, gpointer data);

/* At the end of the iteration, calls @run once with all items that were added during it. This is
 * how writes form a group commit. All callers must pass the same function. */
typedef void (*ClnGroupFunc)(gpointer *items, guint count);
void cln_loop_add_to_group(ClnLoop *loop, ClnGroupFunc run, gpointer item);

/* Runs @task, which sends a reply, together with the next few such tasks, and at the latest at the
 * end of this iteration. A client that gets several replies at once is woken once, and waking it
 * can cost more than serving it. Call this only from a read callback. */
void cln_loop_batch_reply(ClnLoop *loop, ClnTaskFunc task, gpointer data);

/* A loop has a spare buffer for each reply of such a batch. The first function moves @buffer there.
 * The second returns an empty one; it may be called on any thread, but returns a buffer without
 * memory on all others. */
void cln_loop_keep_buffer(ClnLoop *loop, ClnBuffer *buffer);
ClnBuffer cln_loop_take_buffer(ClnLoop *loop);

/* Something that the loop keeps running for, such as a connection. Both functions get @link's data,
 * and must not remove a member before they return. */
typedef struct {
    GList link;
    ClnTaskFunc tick; /* called once a second */
    ClnTaskFunc drain;
} ClnLoopMember;

void cln_loop_add_member(ClnLoop *loop, ClnLoopMember *member);
void cln_loop_remove_member(ClnLoop *loop, ClnLoopMember *member);

/* For any libuv loop: the first initializes it with @data, and the second lets it end. */
gboolean cln_uv_init(struct uv_loop_s *uv, gpointer data, GError **error);
void cln_uv_close_handles(struct uv_loop_s *uv);
