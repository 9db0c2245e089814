/* Kernels at the limits of the debug buffer. The test plays the simplest host, which only zeroes the buffer
 * and puts its size in its first word. */
#include "trace/model/buffer.h"
#include "tests/support/kernel.h"

SUITE(buffer);

enum { GUARD_WORDS = 1024, GUARD = 0x5A5A5A5A };

/* Runs the kernel on a buffer with room for `capacity` slots, saves that as t.bin, and returns its words.
 * Guard words are bound after it, and must stay untouched. The last two arguments are what the counters of
 * claimed slots and of the first tag's drops start at. */
static uint32_t *run_guarded(struct rig *rig, uint32_t capacity, uint32_t next_slot, uint32_t dropped_before)
{
    uint32_t size = SLOT_BYTES * (GPUTRACE_OVERHEAD_SLOTS(GPUTRACE_MIN_SCALE) + capacity);
    size_t word_count = size / sizeof(uint32_t);
    uint32_t *words = keep(calloc(word_count + GUARD_WORDS, sizeof *words));
    words[GPUTRACE_AT_SIZE] = size;
    words[GPUTRACE_AT_NEXT_SLOT] = next_slot;
    uint32_t key_zero_cell = GPUTRACE_DROPS_AT(GPUTRACE_MIN_SCALE) +
                             GPUTRACE_COUNT_CELLS(GPUTRACE_MIN_SCALE) * GPUTRACE_COUNT_CELL;
    words[key_zero_cell + GPUTRACE_CELL_COUNT] = dropped_before;
    for (size_t i = 0; i < GUARD_WORDS; i++)
        words[word_count + i] = GUARD;

    rig_run(rig, words, size + sizeof *words * GUARD_WORDS, 1);
    for (size_t i = 0; i < GUARD_WORDS; i++)
        cr_assert_eq(words[word_count + i], GUARD, "capacity %u: word %zu past the end was written", capacity,
                     i);
    save_bytes("t.bin", words, size);
    return words;
}

/* Runs 64 threads that each log `slots_each` slots, in buffers from empty to just over what they need. */
static void check_capacities(const char *body, uint32_t slots_each)
{
    const uint32_t all = 64 * slots_each;
    const uint32_t capacities[] = {0, 1, all - 1, all, all + 1};
    struct rig rig;
    write_kernel("local_size_x = 64", "", body);
    rig_open(&rig);
    for (size_t i = 0; i < COUNT_OF(capacities); i++) {
        uint32_t kept = MIN(capacities[i] / slots_each, 64);
        run_guarded(&rig, capacities[i], 0, 0);
        expect_members(report(0, "gputrace summary t.bin --json --where 'value.x == thread'"),
                       format("entries=%u; dropped=%u; torn=0; complete=%s", kept, 64 - kept,
                              kept == 64 ? "true" : "false"));
    }
    rig_close(&rig);
}

Test(buffer, scalars_fill_it_exactly)
{
    check_capacities("dbg(0, t);", 1);
}

Test(buffer, a_wide_record_never_straddles_the_end)
{
    check_capacities("dbg(0x1000000, uvec4(t));", 3);
}

Test(buffer, counters_near_their_limit_do_not_wrap)
{
    struct rig rig;
    write_kernel("local_size_x = 64", "", "for (int i = 0; i < 100; i++) dbg(0xFFFFFFFFu, t);");
    rig_open(&rig);
    const uint32_t *words = run_guarded(&rig, 10, UINT32_MAX - 1000, UINT32_MAX - 1000);
    rig_close(&rig);
    cr_expect(all_zero((const void *)(words + GPUTRACE_LOG_AT(GPUTRACE_MIN_SCALE)), (size_t)10 * SLOT_BYTES));
    cr_expect_eq(number(report(0, "gputrace summary t.bin --json"), "tags.0.dropped"), 0x1p32 - 1001 + 6400);
}

Test(buffer, one_too_small_for_its_tables_is_left_alone_and_named)
{
    uint32_t words[256] = {sizeof words};
    struct rig rig;
    write_kernel("local_size_x = 64", "", "dbg(0, t); dbg_stats(1, t); dbg_assert(2, false);");
    rig_open(&rig);
    rig_run(&rig, words, sizeof words, 1);
    rig_close(&rig);

    enum { DESCRIPTION_WORDS = 12 }; /* which the kernel writes, to tell of itself */
    cr_expect(all_zero((const void *)(words + DESCRIPTION_WORDS),
                       sizeof words - sizeof *words * DESCRIPTION_WORDS));
    save_bytes("t.bin", words, sizeof words);
    refuse("1024 bytes is too small", "gputrace summary t.bin");
}

Test(buffer, a_half_written_record_is_skipped_and_counted)
{
    struct rig rig;
    write_kernel("local_size_x = 64", "", "dbg(0, uvec4(t));");
    rig_open(&rig);
    uint32_t *words = run_guarded(&rig, 128, 0, 0);
    rig_close(&rig);

    const size_t torn_slot = 20;
    memset((char *)(words + GPUTRACE_LOG_AT(GPUTRACE_MIN_SCALE)) + torn_slot * SLOT_BYTES, 0, SLOT_BYTES);
    save_bytes("t.bin", words, words[GPUTRACE_AT_SIZE]);
    succeed("gputrace convert t.bin -o saved.bin");
    expect_members(report(1, "gputrace check t.bin --json"), "entries=63; torn=1; complete=false");
    expect_members(report(1, "gputrace check saved.bin --json"), "entries=63; torn=1; complete=false");
}

Test(buffer, tags_that_find_no_cell_are_counted_and_named)
{
    struct rig rig;
    write_kernel("local_size_x = 64", "", "dbg(t, t); dbg_stats(t, t);");
    rig_open(&rig);
    run_guarded(&rig, 0, 0, 0);
    rig_close(&rig);
    expect_members(report(1, "gputrace check t.bin --json"), "dropped=64; complete=false");
    expect_in(shell("gputrace check t.bin").out,
              "60 values for statistics or histograms fell under \"other\"");
}
