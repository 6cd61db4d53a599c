#include "protocol/native/request.h"

#include "base/error.h"

enum {
    HAS_VALUES = 0x01,
    SKIPS_METADATA = 0x02,
    HAS_PAGE_SIZE = 0x04,
    HAS_PAGING_STATE = 0x08,
    HAS_SERIAL_LEVEL = 0x10,
    HAS_TIMESTAMP = 0x20,
    HAS_NAMES = 0x40,
    FOR_BATCHES = HAS_SERIAL_LEVEL | HAS_TIMESTAMP,

    MIN_ITEM_SIZE = 4, /* of a value, or of a batch's member */
};

#define malformed(error, ...) cln_fail((error), CLN_ERROR_MALFORMED, __VA_ARGS__)

static inline ClnBoundValues take_values(ClnUnpacker *in, guint version, gboolean has_names,
                                         ClnArena *arena)
{
    guint count = cln_native_check_count(in, cln_native_take_short(in), MIN_ITEM_SIZE);
    ClnBoundValues bound = {cln_arena_take_array(arena, ClnBytes, count),
                            has_names ? cln_arena_take_array(arena, ClnBytes, count) : NULL, count};
    ClnUnpacker rest = *in; /* a copy can stay in registers while the values are stored */
    for (guint i = 0; i < count; i++) {
        if (has_names)
            bound.names[i] = cln_native_take_string(&rest);
        bound.values[i] = cln_native_take_value(&rest, version);
    }
    *in = rest;
    return bound;
}

static gboolean read_options(ClnUnpacker *in, guint version, guint allowed, ClnArena *arena,
                             ClnQueryOptions *options, GError **error)
{
    guint level = cln_native_take_short(in), serial_level = CLN_LEVEL_ANY;
    guint flags = (guint)cln_unpack_be(in, 1);
    if (flags & ~allowed)
        return malformed(error, "the message cannot have the flags 0x%02x", flags & ~allowed);
    *options = (ClnQueryOptions){.skips_metadata = (flags & SKIPS_METADATA) != 0,
                                 .has_timestamp = (flags & HAS_TIMESTAMP) != 0};
    if (flags & HAS_VALUES)
        options->bound = take_values(in, version, (flags & HAS_NAMES) != 0, arena);
    if (flags & HAS_PAGE_SIZE)
        options->page_size = cln_native_take_int(in);
    if (flags & HAS_PAGING_STATE)
        options->paging_state = cln_native_take_bytes(in);
    if (flags & HAS_SERIAL_LEVEL)
        serial_level = cln_native_take_short(in);
    if (flags & HAS_TIMESTAMP)
        options->timestamp = (gint64)cln_unpack_be(in, 8);
    if (in->overrun)
        return malformed(error, "the message ends too early");
    if (MAX(level, serial_level) >= CLN_LEVELS)
        return malformed(error, "there is no consistency level %u", MAX(level, serial_level));
    options->level = level;
    options->serial_level = serial_level;
    return TRUE;
}

gboolean cln_request_read_options(ClnUnpacker *in, guint version, ClnArena *arena,
                                  ClnQueryOptions *options, GError **error)
{
    return read_options(in, version, 2 * HAS_NAMES - 1, arena, options, error);
}

gboolean cln_request_read_batch(ClnUnpacker *in, guint version, ClnArena *arena,
                                ClnBatchRequest *batch, ClnQueryOptions *options, GError **error)
{
    guint kind = (guint)cln_unpack_be(in, 1),
          count = cln_native_check_count(in, cln_native_take_short(in), MIN_ITEM_SIZE);
    if (kind > CLN_BATCH_COUNTER)
        return malformed(error, "there is no kind of batch %u", kind);
    *batch = (ClnBatchRequest){kind, cln_arena_take_array(arena, ClnBatchMember, count), count};
    for (ClnBatchMember *member = batch->members; count--; member++) {
        guint is_prepared = (guint)cln_unpack_be(in, 1);
        if (is_prepared > 1)
            return malformed(error, "a batch has no kind of statement %u", is_prepared);
        member->id = is_prepared ? cln_native_take_string(in) : CLN_ABSENT;
        member->text = is_prepared ? CLN_ABSENT : cln_native_take_long_string(in);
        member->bound = take_values(in, version, FALSE, arena);
        if (!cln_reservation_ensure(arena->memory, 0, error))
            return FALSE;
    }
    return read_options(in, version, FOR_BATCHES, arena, options, error);
}

void cln_request_write_values(const ClnBoundValues *bound, ClnBuffer *out)
{
    cln_native_short(out, bound->count);
    for (guint i = 0; i < bound->count; i++)
        cln_native_bytes(out, bound->values[i]);
}

void cln_request_write_options(const ClnQueryOptions *options, ClnBuffer *out)
{
    cln_native_short(out, options->level);
    cln_buffer_append_byte(out, (options->bound.count ? HAS_VALUES : 0) |
                                    (options->skips_metadata ? SKIPS_METADATA : 0) |
                                    (options->page_size > 0 ? HAS_PAGE_SIZE : 0) |
                                    (options->paging_state.data ? HAS_PAGING_STATE : 0) |
                                    (options->serial_level ? HAS_SERIAL_LEVEL : 0) |
                                    (options->has_timestamp ? HAS_TIMESTAMP : 0));
    if (options->bound.count)
        cln_request_write_values(&options->bound, out);
    if (options->page_size > 0)
        cln_native_int(out, options->page_size);
    if (options->paging_state.data)
        cln_native_bytes(out, options->paging_state);
    if (options->serial_level)
        cln_native_short(out, options->serial_level);
    if (options->has_timestamp)
        cln_buffer_append_be(out, (guint64)options->timestamp, 8);
}

void cln_request_write_batch(const ClnBatchRequest *batch, const ClnQueryOptions *options,
                             ClnBuffer *out)
{
    cln_buffer_append_byte(out, batch->kind);
    cln_native_short(out, batch->count);
    for (guint i = 0; i < batch->count; i++) {
        const ClnBatchMember *member = &batch->members[i];
        cln_buffer_append_byte(out, member->id.data != NULL);
        if (member->id.data)
            cln_native_string(out, member->id);
        else
            cln_native_bytes(out, member->text);
        cln_request_write_values(&member->bound, out);
    }
    cln_request_write_options(options, out);
}
