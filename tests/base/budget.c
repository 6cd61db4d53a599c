/* The memory budget: who gets memory, who waits, and who is refused. */
#include "base/budget.h"

#include "base/latch.h"

#define KB ((gsize)1 << 10)
#define MB ((gsize)1 << 20)
#define CAPACITY (56 * MB) /* what a limit of 64 MB leaves for large reservations */

typedef struct {
    ClnReservation memory;
    guint wakes;
} Request;

static ClnBudget *budget;

static Request request_new(void)
{
    return (Request){{cln_budget_shard(budget, 0)}};
}

static void count_wake(gpointer request)
{
    ((Request *)request)->wakes++;
}

static void fail_and_wait(Request *request, gsize size)
{
    g_autoptr(GError) error = NULL;
    g_assert_false(cln_reservation_grow(&request->memory, size, &error));
    g_assert_true(cln_reservation_is_short(&request->memory, error));
    cln_reservation_wait(&request->memory, count_wake, request);
}

static void with_budget(gconstpointer test)
{
    budget = cln_budget_new(64 * MB, 2);
    (*(const GTestFunc *)test)();
    g_assert_cmpuint(cln_budget_usage(budget).reserved, ==, 0);
    g_assert_cmpuint(cln_budget_usage(budget).waiting, ==, 0);
    cln_budget_free(budget);
}

static void test_large_ones_take_turns(void)
{
    Request first = request_new(), second = request_new(), third = request_new();
    Request medium = request_new(), small = request_new();
    g_assert_true(cln_reservation_grow(&first.memory, 40 * MB, NULL));
    fail_and_wait(&second, 30 * MB);
    fail_and_wait(&third, 20 * MB);
    g_assert_true(cln_reservation_grow(&medium.memory, 8 * MB, NULL));
    g_assert_true(cln_reservation_grow(&small.memory, KB, NULL));
    g_assert_cmpuint(second.wakes + third.wakes, ==, 0);

    cln_reservation_release(&first.memory);
    g_assert_cmpuint(second.wakes, ==, 1);
    g_assert_cmpuint(second.memory.size, >=, 30 * MB);
    g_assert_cmpuint(third.wakes, ==, 0);
    cln_reservation_release(&second.memory);
    g_assert_cmpuint(third.wakes, ==, 1);
    g_assert_false(third.memory.is_refused);
    cln_reservation_release(&third.memory);
    cln_reservation_release(&medium.memory);
    cln_reservation_release(&small.memory);
}

static void test_what_never_fits_is_refused(void)
{
    Request request = request_new();
    fail_and_wait(&request, 65 * MB);
    g_assert_cmpuint(request.wakes, ==, 1);
    g_assert_true(request.memory.is_refused);
}

static void test_nobody_waits_for_a_stalled_client(void)
{
    Request stalled = request_new(), too_large = request_new(), smaller = request_new();
    g_assert_true(cln_reservation_resize(&stalled.memory, 40 * MB, CLN_FOR_INPUT));
    fail_and_wait(&too_large, 30 * MB);
    fail_and_wait(&smaller, 15 * MB);
    cln_reservation_set_stalled(&stalled.memory, TRUE);
    g_assert_true(too_large.wakes && too_large.memory.is_refused);
    g_assert_true(smaller.wakes && !smaller.memory.is_refused);
    g_assert_cmpuint(cln_budget_usage(budget).reserved, <=, 64 * MB);
    cln_reservation_release(&stalled.memory);
    cln_reservation_release(&smaller.memory);
}

/* A stream of medium requests must not keep taking what a stalled client has left. */
static void test_large_one_gets_what_a_stalled_client_leaves(void)
{
    Request stalled = request_new(), running = request_new();
    Request large = request_new(), later = request_new();
    g_assert_true(cln_reservation_resize(&stalled.memory, 30 * MB, CLN_FOR_INPUT));
    cln_reservation_set_stalled(&stalled.memory, TRUE);
    g_assert_true(cln_reservation_grow(&running.memory, 7 * MB, NULL));
    fail_and_wait(&large, 20 * MB);
    g_assert_false(cln_reservation_grow(&later.memory, 6 * MB, NULL));
    cln_reservation_release(&running.memory);
    g_assert_true(large.wakes && !large.memory.is_refused);
    cln_reservation_release(&large.memory);
    cln_reservation_release(&stalled.memory);
}

static void test_overhead(void)
{
    Request request = request_new();
    g_assert_false(cln_budget_add_overhead(budget, 40 * MB, 50));
    g_assert_true(cln_budget_add_overhead(budget, 34 * MB, 50));
    g_assert_false(cln_reservation_grow(&request.memory, CAPACITY - 29 * MB, NULL));
    g_assert_true(cln_reservation_grow(&request.memory, CAPACITY - 30 * MB, NULL));
    g_assert_false(cln_budget_add_overhead(budget, KB, 100));
    cln_budget_remove_overhead(budget, 34 * MB);
    cln_reservation_release(&request.memory);
}

/* Near the limit, a buffer is not copied whole, and must still keep its bytes. */
static void test_buffer_grows_to_the_limit(void)
{
    Request request = request_new();
    g_auto(ClnBuffer) buffer = {0};
    gsize step = 100 * KB + 1;
    while (cln_reservation_reserve(&request.memory, &buffer, step, NULL) && buffer.len < CAPACITY) {
        int byte = (int)(buffer.len / step % 255) + 1;
        memset(cln_buffer_extend(&buffer, step), byte, step);
    }
    g_assert_cmpuint(buffer.len, >=, CAPACITY - 2 * MB);
    g_assert_cmpuint(buffer.capacity, ==, request.memory.used);
    for (gsize at = 0; at + step <= buffer.len; at += step) {
        g_assert_cmpuint(buffer.data[at], ==, buffer.data[at + step - 1]);
        g_assert_true(!at || buffer.data[at] != buffer.data[at - 1]);
    }
    cln_reservation_release(&request.memory);
}

/* Many threads, each with requests that arrive, grow in steps, and leave a reply */

static void open_latch(gpointer latch)
{
    cln_latch_count_down(latch);
}

static void wait_for(ClnReservation *memory)
{
    ClnLatch latch;
    cln_latch_init(&latch, 1);
    cln_reservation_wait(memory, open_latch, &latch);
    cln_latch_wait(&latch);
    g_assert_false(memory->is_refused);
}

static gpointer run_requests(gpointer seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(GPOINTER_TO_UINT(seed));
    ClnReservation memory = {cln_budget_shard(budget, GPOINTER_TO_UINT(seed))}, reply = memory;
    for (guint i = 0; i < 300; i++) {
        gsize size = 12 * MB >> g_rand_int_range(random, 0, 16);
        while (!cln_reservation_resize(&memory, size, CLN_FOR_INPUT))
            wait_for(&memory);
        memory.message = size;
        while (memory.used < 3 * size) {
            if (!cln_reservation_grow(&memory, size / 2, NULL)) {
                wait_for(&memory);
                cln_reservation_restart(&memory);
            }
            g_assert_cmpuint(cln_budget_usage(budget).reserved, <=, 64 * MB);
            g_thread_yield();
        }
        cln_reservation_move(&memory, &reply, size);
        cln_reservation_release(&memory);
        cln_reservation_release(&reply);
    }
    return NULL;
}

static void test_all_finish_within_the_limit(void)
{
    GThread *threads[16];
    for (gsize i = 0; i < G_N_ELEMENTS(threads); i++)
        threads[i] = g_thread_new("client", run_requests, GUINT_TO_POINTER(g_test_rand_int()));
    for (gsize i = 0; i < G_N_ELEMENTS(threads); i++)
        g_thread_join(threads[i]);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        GTestFunc run;
    } tests[] = {
        {"/budget/large-ones-take-turns", test_large_ones_take_turns},
        {"/budget/what-never-fits-is-refused", test_what_never_fits_is_refused},
        {"/budget/nobody-waits-for-a-stalled-client", test_nobody_waits_for_a_stalled_client},
        {"/budget/large-one-gets-what-is-left", test_large_one_gets_what_a_stalled_client_leaves},
        {"/budget/overhead", test_overhead},
        {"/budget/buffer-grows-to-the-limit", test_buffer_grows_to_the_limit},
        {"/budget/all-finish-within-the-limit", test_all_finish_within_the_limit},
    };
    g_test_init(&argc, &argv, NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(tests); i++)
        g_test_add_data_func(tests[i].name, &tests[i].run, with_budget);
    return g_test_run();
}
