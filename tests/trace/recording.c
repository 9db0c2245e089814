/* A recording as it grows: it must open at every moment, and appending must leave alone what is there. */
#include "trace/recording/recording.h"
#include "tests/support/shell.h"

#include <sys/stat.h>

SUITE(recording);

static struct task task;

#define MUST(call) cr_assert(call, "%s", task.error.message)

/* Appends jobs that were skipped, which need no blobs. */
static void append_jobs(uint32_t first, uint32_t count)
{
    struct json json = {0};
    for (uint32_t i = 0; i < count; i++)
        job_write_json(&json, &(struct job){.number = first + i, .kernel = "k,\n", .skipped = "why"});
    MUST(recording_append(&task, "rec", &json));
    text_free(&json.text);
}

static void expect_jobs(size_t count, bool is_complete)
{
    struct recording recording;
    MUST(recording_open(&task, "rec", &recording));
    cr_expect_eq(recording.jobs.count, count);
    cr_expect_eq(recording.incomplete == NULL, is_complete);
    for (size_t i = 0; i < recording.jobs.count; i++)
        cr_expect(recording.jobs.items[i].number == i && strcmp(recording.jobs.items[i].kernel, "k,\n") == 0);
    recording_free(&recording);
}

static ino_t inode_of(const char *path)
{
    struct stat status;
    cr_assert(stat(path, &status) == 0);
    return status.st_ino;
}

Test(recording, appending_rewrites_nothing_and_finishing_leaves_one_manifest)
{
    MUST(recording_create(&task, "rec"));
    expect_jobs(0, false);
    succeed("ln rec/manifest.json manifest; ln rec/dispatches.jsonl journal");
    append_jobs(2, 2);
    append_jobs(0, 2);
    expect_jobs(4, false);
    cr_expect_eq(inode_of("rec/manifest.json"), inode_of("manifest"));
    cr_expect_eq(inode_of("rec/dispatches.jsonl"), inode_of("journal"));

    MUST(recording_finish(&task, "rec", 9, NULL));
    expect_jobs(4, true);
    cr_expect_str_eq(succeed("ls rec"), "blobs\nmanifest.json\n");
    cJSON *manifest = report(0, "cat rec/manifest.json");
    expect_members(manifest, "version=1; dispatches_seen=9; dispatches.3.dispatch=1");
    cr_expect(!recording_append(&(struct task){0}, "rec", &(struct json){0}), "it takes no more");
}

Test(recording, a_writer_that_is_killed_at_any_byte_costs_only_its_own_line)
{
    MUST(recording_create(&task, "rec"));
    append_jobs(0, 2);
    size_t size;
    const char *whole = load("rec/dispatches.jsonl", &size);
    for (size_t cut = 0; cut <= size; cut++) {
        uint32_t kept = (uint32_t)count_of(format("%.*s", (int)cut, whole), "\n");
        MUST(recording_create(&task, "rec"));
        save_bytes("rec/dispatches.jsonl", whole, cut);
        expect_jobs(kept, false);
        append_jobs(kept, 1); /* another process goes on */
        MUST(recording_finish(&task, "rec", 3, NULL));
        expect_jobs(kept + 1, true);
    }
}

Test(recording, a_damaged_journal_or_a_link_gets_a_clear_error)
{
    MUST(recording_create(&task, "rec"));
    append_jobs(0, 2);
    succeed("cp rec/dispatches.jsonl elsewhere; sed -i '2s/{/x/' rec/dispatches.jsonl");
    refuse("dispatches.jsonl: line 2", "gputrace summary rec");
    succeed("ln -sf ../elsewhere rec/dispatches.jsonl");
    refuse("not a link", "gputrace summary rec");

    MUST(recording_create(&task, "rec"));
    cr_expect_eq(count_of(load("elsewhere", NULL), "\n"), 2,
                 "a new recording does not write through the link");
}

Test(recording, a_manifest_may_be_laid_out_in_any_way_but_must_be_whole)
{
    static const char manifest[] =
        " {\"dispatches\" : [ {\"skipped\": \"why\", \"kernel\": \"k,\\n\", \"dispatch\": 0} ] ,\r\n"
        "\t\"later\": {\"dispatches\": [1]}, \"dispatches_seen\": 1, \"version\": 1,\n"
        "\"format\": \"gputrace recording\"}";
    succeed("mkdir rec");
    save_text("rec/manifest.json", format("%s\n", manifest));
    expect_jobs(1, true);

    for (size_t cut = 0; cut <= strlen(manifest); cut++) {
        struct task attempt = {0};
        struct recording recording = {0};
        const char *text =
            cut < strlen(manifest) ? format("%.*s", (int)cut, manifest) : format("%s}", manifest);
        cr_expect(!manifest_parse(&attempt, text, &recording), "%s", text);
        expect_in(attempt.error.message, "not valid JSON");
        recording_free(&recording);
    }
}

Test(recording, a_blob_that_has_its_hash_is_not_read_again)
{
    MUST(recording_create(&task, "rec"));
    struct job job = {.spirv.bytes = (const uint8_t *)"four", .spirv_size = 4};
    MUST(job_store(&task, "rec", &job));
    job.spirv.bytes = (const uint8_t *)"else";
    MUST(job_store(&task, "rec", &job));
    cr_expect_str_eq(succeed("zstd -dc rec/blobs/*"), "four");
}
