/* Tests of files that are empty, foreign, cut, corrupt or from a later release. Each must give a clear error,
 * or else every whole record and a trace that is marked incomplete. */
#include "tests/support/model.h"
#include "trace/analysis/summary.h"
#include "trace/base/checksum.h"
#include "trace/format/binary/saved.h"
#include "trace/open/open.h"

SUITE(damage);

/* Each record's value is a pair that can be found in a file without parsing it. */
#define FIRST_MARK  0xABCD0000u /* plus the thread */
#define SECOND_MARK 0x12345678u

/* Writes two dispatches of so many records, each of two slots, as raw.bin and saved.bin. */
static void write_files(uint32_t records)
{
    struct model model = model_grid(100, 1, 64, 1);
    for (uint32_t i = 0; i < records; i++)
        model_log(&model, i, 1,
                  (struct value){.bits = {FIRST_MARK + i, SECOND_MARK}, .type = TYPE_U32, .count = 2});
    append_dump("raw.bin", &model);
    append_dump("raw.bin", &model);
    succeed("gputrace convert raw.bin -o saved.bin");
}

/* Counts the records that lie wholly in the first `size` bytes, by their marks. */
static uint64_t whole_records(const char *bytes, size_t size)
{
    uint64_t count = 0;
    for (size_t at = 0; at + 32 <= size; at += 16)
        if ((load_u32(bytes + at + 4) & 0xFFFF0000) == FIRST_MARK && load_u32(bytes + at + 16) == SECOND_MARK)
            count++;
    return count;
}

struct outcome {
    bool opened;
    struct health health; /* all zeros if it did not open */
};

/* Opens and summarises some bytes. If that fails, there must be a message. */
static struct outcome inspect(const void *bytes, size_t size)
{
    struct task task = {0};
    struct summary summary = {0};
    struct trace *trace = trace_open_bytes(&task, "test", bytes, size, NULL);
    bool opened = trace && summarise(&task, &(struct scope){.trace = trace}, &summary);
    if (!opened && !*task.error.message)
        cr_assert_fail("%zu bytes were refused with no message", size);

    struct outcome outcome = {.opened = opened, .health = summary.health};
    summary_free(&summary);
    trace_free(trace);
    return outcome;
}

/* A raw file that is cut between its two dumps is itself a complete trace. */
static void cut_at_every_byte(const char *path, bool half_is_complete)
{
    size_t size;
    const char *bytes = load(path, &size);
    cr_assert_eq(whole_records(bytes, size), 40);

    for (size_t cut = 0; cut <= size; cut++) {
        struct health health = inspect(bytes, cut).health;
        bool complete = cut == size || (half_is_complete && cut == size / 2);
        if (health.entries != whole_records(bytes, cut) || health.complete != complete || health.trouble)
            cr_assert_fail("%s cut at %zu: %" PRIu64 " entries", path, cut, health.entries);
    }
}

Test(damage, a_cut_at_any_byte_keeps_every_whole_record)
{
    write_files(20);
    cut_at_every_byte("saved.bin", false);
    cut_at_every_byte("raw.bin", true);
}

Test(damage, a_cut_metal_or_compressed_file_is_never_complete)
{
    enum { THREADS = 20, ENTRIES_AT = 8, ENTRY_BYTES = 16 };
    struct model model = model_grid(1, 1, THREADS, 1);
    for (uint32_t thread = 0; thread < THREADS; thread++)
        model_log(&model, thread, 1, i32(7));
    write_metal("metal.bin", &model);
    succeed("gputrace convert metal.bin -o packed.zst");

    size_t size;
    const char *bytes = load("metal.bin", &size);
    for (size_t cut = ENTRIES_AT; cut <= size; cut++) {
        struct health health = inspect(bytes, cut).health;
        size_t whole_entries = MIN((cut - ENTRIES_AT) / ENTRY_BYTES, THREADS);
        if (health.complete != (cut == size) || health.entries != whole_entries)
            cr_assert_fail("metal.bin cut at %zu", cut);
    }

    bytes = load("packed.zst", &size);
    for (size_t cut = 0; cut <= size; cut++)
        if (inspect(bytes, cut).health.complete != (cut == size))
            cr_assert_fail("packed.zst cut at %zu", cut);
}

Test(damage, a_change_to_any_byte_of_a_saved_trace_is_noticed)
{
    write_files(20);
    size_t size;
    char *bytes = load("saved.bin", &size);
    for (size_t at = 0; at < size; at++) {
        char original = bytes[at];
        bytes[at] = (char)(original ^ 1 << at % 8);
        struct outcome outcome = inspect(bytes, size);
        if (outcome.opened && !outcome.health.trouble)
            cr_assert_fail("byte %zu changed unnoticed", at);
        bytes[at] = original;
    }
}

Test(damage, a_bad_block_is_reported_and_the_rest_kept)
{
    /* Each dispatch fills three blocks, and the byte that changes is in the very last. */
    write_files(6144);
    size_t size;
    char *bytes = load("saved.bin", &size);
    bytes[size - 100] ^= 1;
    save_bytes("saved.bin", bytes, size);
    expect_members(report(2, "gputrace summary saved.bin --json"), "complete=false; entries=10240");
    refuse("checksum mismatch at byte", "gputrace dump saved.bin");
    refuse("checksum mismatch at byte", "gputrace convert saved.bin -o rescued.bin");
    expect_members(report(1, "gputrace check rescued.bin --json"), "complete=false; entries=10240");
}

Test(damage, each_kind_of_bad_file_is_named)
{
    write_files(20);
    static const struct {
        const char *error, *making;
    } cases[] = {
        {"x.bin: the file is empty", ": > x.bin"},
        {"x.bin: No such file", "rm x.bin"},
        {"not a trace: it is text", "seq 1000 > x.bin"},
        {"not a trace: it is a program. Expected a saved trace, a .npy, ", "cp /bin/sh x.bin"},
        {"compressed with gzip", "gzip < saved.bin > x.bin"},
        {"all zeros, so nothing was recorded", "head -c 9999 /dev/zero > x.bin"},
        {"cut short at byte 12", "head -c 12 saved.bin > x.bin"},
        {"format version 2, newer than this release's 1: upgrade gputrace",
         "(head -c 8 saved.bin; printf '\\2\\0\\0\\0\\375\\377\\377\\377'; tail -c +17 saved.bin) > x.bin"},
        {"layout version 9, newer", "(head -c 28 raw.bin; printf '\\11'; tail -c +30 raw.bin) > x.bin"},
        {"more than half of this machine's memory",
         "printf '\\50\\265\\57\\375\\340\\0\\0\\0\\0\\0\\0\\1\\0xxxx' > x.bin"},
        {"a folder with no manifest.json", "rm x.bin; mkdir x.bin"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        refuse(cases[i].error, "%s; gputrace summary x.bin", cases[i].making);
    expect_in(shell("head -c 900 saved.bin | gputrace check -").out,
              "incomplete: the file is cut short at byte 900");
}

/* Writes x.bin: saved.bin with a first section that a later release might add. */
static void insert_section(uint32_t flags, uint64_t stated_size)
{
    static const char payload[16] = "from the future";
    struct section_header header = {.name = "NEW!",
                                    .flags = flags,
                                    .size = stated_size,
                                    .payload_sum = checksum(payload, sizeof payload)};
    header.header_sum = checksum(&header, offsetof(struct section_header, header_sum));
    save_bytes("header", &header, sizeof header);
    save_bytes("payload", payload, sizeof payload);
    succeed("(head -c 16 saved.bin; cat header payload; tail -c +17 saved.bin) > x.bin");
}

Test(damage, an_unknown_section_is_skipped_unless_it_is_required)
{
    write_files(20);
    insert_section(0, 16);
    succeed("gputrace diff saved.bin x.bin");

    insert_section(SECTION_REQUIRED, 16);
    refuse("written by a newer release (section NEW!)", "gputrace summary x.bin");

    /* This size wraps to 0 if it is rounded up. */
    insert_section(0, UINT64_MAX - 7);
    expect_members(report(1, "gputrace check x.bin --json"), "complete=false");
}
