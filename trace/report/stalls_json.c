/* Reports a profile as JSON: for each kernel its totals, what was found in its code, and
 * every instruction. */
#include "trace/report/stalls_json.h"

#include "trace/report/instruction_report.h"

static void json_opcode(struct json *json, struct span opcode)
{
    json_string(json, "opcode", brief("%.*s", (int)MIN(opcode.length, 100), opcode.start).text);
}

static void json_issue_gap(struct json *json, const char *key, const struct profiled_kernel *kernel,
                           const uint64_t *figures)
{
    double gap = issue_gap(kernel, figures);
    json_double_if(json, key, gap != 0, gap);
}

static void json_encoded_stall(struct json *json, const char *key, int cycles)
{
    json_unsigned_if(json, key, cycles != NOT_ENCODED, (uint64_t)cycles);
}

/* Writes the figures other than stall reasons. Those that the file lacks are null. */
static void json_counters(struct json *json, const struct profiled_kernel *kernel, const uint64_t *figures)
{
    static const char *const keys[FIGURE_REASONS] = {
        [FIGURE_SAMPLES] = "samples",
        [FIGURE_EXECUTED] = "executed",
        [FIGURE_SECTORS] = "sectors",
        [FIGURE_SECTORS + IDEAL] = "ideal_sectors",
        [FIGURE_SECTORS + EXCESS] = "excess_sectors",
        [FIGURE_WAVEFRONTS] = "wavefronts",
        [FIGURE_WAVEFRONTS + IDEAL] = "ideal_wavefronts",
        [FIGURE_WAVEFRONTS + EXCESS] = "excess_wavefronts",
    };
    for (enum figure figure = 0; figure < FIGURE_REASONS; figure++)
        json_unsigned_if(json, keys[figure], has_figure(kernel, figure), figures[figure]);
}

/* A kernel lists every reason that the file has. */
static void json_kernel_stalls(struct json *json, const struct profile *profile,
                               const struct profiled_kernel *kernel)
{
    json_open(json, "stalls", '{');
    for (unsigned reason = 0; reason < MAX_REASONS; reason++)
        if (has_figure(kernel, FIGURE_REASONS + reason))
            json_unsigned(json, profile->reasons[reason], stalled(kernel->totals, reason));
    json_close(json, '}');
}

/* An instruction lists only the reasons for which it has samples. */
static void json_instruction_stalls(struct json *json, const struct profile *profile, const uint64_t *figures)
{
    json_open(json, "stalls", '{');
    for (unsigned reason = 0; reason < MAX_REASONS; reason++)
        if (stalled(figures, reason))
            json_unsigned(json, profile->reasons[reason], stalled(figures, reason));
    json_close(json, '}');
}

static void json_instruction(struct json *json, const struct profile *profile,
                             const struct profiled_kernel *kernel, size_t at)
{
    const struct instruction *instructions = kernel->instructions.items;
    const struct instruction *instruction = &instructions[at];
    json_open(json, NULL, '{');
    json_unsigned(json, "offset", instruction->offset);
    json_string(json, "text", instruction->text);
    json_string(json, "file", instruction->file);
    json_unsigned_if(json, "line", instruction->line != 0, instruction->line);

    json_counters(json, kernel, instruction->figures);
    json_instruction_stalls(json, profile, instruction->figures);
    json_issue_gap(json, "issue_gap", kernel, instruction->figures);
    json_encoded_stall(json, "encoded_gap", at > 0 ? instructions[at - 1].encoded_stall : NOT_ENCODED);

    size_t awaited = awaited_instruction(kernel, at);
    if (awaited == NO_INSTRUCTION)
        json_null(json, "waits_for");
    else
        json_unsigned(json, "waits_for", instructions[awaited].offset);
    json_close(json, '}');
}

static void json_split(struct json *json, const struct profiled_kernel *kernel,
                       const struct split_vector *split)
{
    const struct instruction *instructions = kernel->instructions.items;
    json_open(json, NULL, '{');
    json_opcode(json, sass_parse(instructions[split->parts[0]].text).opcode);
    json_open(json, "offsets", '[');
    for (unsigned i = 0; i < split->count; i++)
        json_unsigned(json, NULL, instructions[split->parts[i]].offset);
    json_close(json, ']');
    json_unsigned(json, "bytes", split->bytes);
    json_close(json, '}');
}

static void json_mma(struct json *json, const struct profiled_kernel *kernel, const struct mma_kind *kind)
{
    json_open(json, NULL, '{');
    json_opcode(json, kind->opcode);
    json_unsigned(json, "count", kind->count);
    json_unsigned(json, "pairs", kind->pairs);
    json_issue_gap(json, "interval", kernel, kind->paired);
    json_encoded_stall(json, "encoded_interval", kind->encoded);
    json_close(json, '}');
}

static void json_insights(struct task *task, struct json *json, const struct profiled_kernel *kernel)
{
    struct insights insights;
    if (find_insights(task, kernel, &insights)) {
        json_open(json, "split_accesses", '[');
        for (size_t i = 0; i < insights.splits.count; i++)
            json_split(json, kernel, &insights.splits.items[i]);
        json_close(json, ']');

        json_open(json, "mma", '[');
        for (size_t i = 0; i < insights.mmas.count; i++)
            json_mma(json, kernel, &insights.mmas.items[i]);
        json_close(json, ']');
    }
    insights_free(&insights);
}

static void json_kernel(struct task *task, struct json *json, const struct profile *profile,
                        const struct profiled_kernel *kernel)
{
    json_open(json, NULL, '{');
    json_string(json, "name", kernel->name);
    json_counters(json, kernel, kernel->totals);
    json_kernel_stalls(json, profile, kernel);
    json_unsigned_if(json, "unexplained", has_figure(kernel, FIGURE_SAMPLES), unexplained(kernel->totals));
    json_insights(task, json, kernel);

    json_open(json, "instructions", '[');
    for (size_t at = 0; at < kernel->instructions.count; at++)
        json_instruction(json, profile, kernel, at);
    json_close(json, ']');
    json_close(json, '}');
}

void print_profile_json(struct printer *printer, const struct profile *profile)
{
    struct json json = json_begin(printer);
    json_bool(&json, "complete", !profile->is_cut);
    json_open(&json, "kernels", '[');
    for (size_t i = 0; i < profile->kernels.count; i++)
        json_kernel(printer->task, &json, profile, &profile->kernels.items[i]);
    json_close(&json, ']');
    json_finish(printer, &json);
}
