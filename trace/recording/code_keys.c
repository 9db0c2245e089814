/* Hashes a module's instructions, less those that are only for debuggers. That is all that it need know of
 * SPIR-V, so it works in a build with no Vulkan too. */
#include "trace/recording/code_keys.h"

enum { HEADER_WORDS = 5, OPCODE_MASK = 0xFFFF, WORD_COUNT_SHIFT = 16 };

static bool is_for_debuggers(uint32_t opcode)
{
    enum { SOURCE_CONTINUED = 2, LINE = 8, NO_LINE = 317, MODULE_PROCESSED = 330 };
    bool is_source_or_name = opcode >= SOURCE_CONTINUED && opcode <= LINE;
    return is_source_or_name || opcode == NO_LINE || opcode == MODULE_PROCESSED;
}

static void hash_module(struct job *job)
{
    size_t words = job->spirv_size / sizeof(uint32_t);
    for (size_t at = HEADER_WORDS; at < words;) {
        const uint8_t *instruction = job->spirv.bytes + at * sizeof(uint32_t);
        uint32_t first = load_u32(instruction);
        size_t count = MIN(MAX(first >> WORD_COUNT_SHIFT, 1), words - at);
        if (!is_for_debuggers(first & OPCODE_MASK)) {
            job->instructions_key =
                mix_keys(job->instructions_key, bytes_key(instruction, count * sizeof(uint32_t)));
            job->opcodes_key = mix_keys(job->opcodes_key, first & OPCODE_MASK);
        }
        at += count;
    }
}

bool set_code_keys(struct task *task, struct recording *recording)
{
    struct map first_user = {0}; /* by the hash of a blob, the first job that has it */
    for (uint32_t i = 0; i < recording->jobs.count && task_running(task); i++) {
        struct job *job = &recording->jobs.items[i];
        uint32_t earlier = map_get(&first_user, string_key(job->spirv.hash));
        if (earlier != MAP_ABSENT) {
            job->instructions_key = recording->jobs.items[earlier].instructions_key;
            job->opcodes_key = recording->jobs.items[earlier].opcodes_key;
        } else if (!job->skipped && blob_load(task, recording->folder, job->spirv_size, &job->spirv)) {
            hash_module(job);
            job_unload(job);
            map_put(task, &first_user, string_key(job->spirv.hash), i);
        }
    }
    map_free(&first_user);
    return task_running(task);
}
