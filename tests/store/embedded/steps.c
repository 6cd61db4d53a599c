/* The steps that random histories are made of. */
#include "world.h"

/* Changes pile up in memory and in several files, and time passes, before any is read. */
static void write_unread(World *world, gint writes)
{
    for (gint left = writes; left > 0; left--) {
        world_write(world);
        if (one_in(8))
            clock_advance(random_size(10));
        if (one_in(MAX(writes / 3, 4)))
            fixture_disrupt(&world->fixture, DISRUPT_FLUSH);
    }
    if (one_in(2))
        world_wait(world);
    world_disrupt(world);
}

/* What needs the disk happens about as often in a short history as in a long one. */
void world_step(World *world, gint steps)
{
    if (one_in(steps / 10))
        world_disrupt(world);
    if (one_in(steps / 5))
        world_alter(world);
    if (one_in(steps / 5))
        check_everything(world);
    if (one_in(steps / 5))
        fixture_check_sound(&world->fixture);
    if (one_in(MIN(steps / 30, 20)))
        world_wait(world);
    if (one_in(steps / 3))
        write_unread(world, random_size(steps / 5));
    if (one_in(8))
        world_cas(world);
    world_write(world);
    check_random_read(world);
    if (one_in(2))
        check_random_scan(world);
    if (one_in(8))
        check_paging(world);
}

void check_to_the_end(World *world)
{
    check_everything(world);
    fixture_check_sound(&world->fixture);
    fixture_disrupt(&world->fixture, one_in(2) ? DISRUPT_RESTART : DISRUPT_CRASH);
    check_everything(world);
    fixture_disrupt(&world->fixture, DISRUPT_FINISH_TASKS);
    fixture_disrupt(&world->fixture, DISRUPT_COMPACT);
    check_everything(world);
    fixture_check_sound(&world->fixture);
}
