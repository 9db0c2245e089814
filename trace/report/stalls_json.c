#include "trace/report/stalls_report.h"

static void json_span(struct json *json, const char *key, struct span span)
{
    json_string(json, key, brief("%.*s", (int)MIN(span.length, 100), span.start).text);
}

static void json_gap(struct json *json, const char *key, double gap)
{
    gap ? json_double(json, key, gap) : json_null(json, key);
}

/* An instruction lists only the reasons that it has. */
static void json_figures(struct json *json, const struct profile *profile,
                         const struct profiled_kernel *kernel, const uint64_t *figures)
{
    static const char *const keys[FIGURE_REASONS] = {"samples",          "executed",         "sectors",
                                                     "ideal_sectors",    "excess_sectors",   "wavefronts",
                                                     "ideal_wavefronts", "excess_wavefronts"};
    for (enum figure figure = 0; figure < FIGURE_REASONS; figure++)
        json_unsigned_if(json, keys[figure], has_figure(kernel, figure), figures[figure]);
    json_open(json, "stalls", '{');
    for (unsigned reason = 0; reason < MAX_REASONS; reason++)
        if (figures == kernel->totals ? has_figure(kernel, FIGURE_REASONS + reason)
                                      : stalled(figures, reason))
            json_unsigned(json, profile->reasons[reason], stalled(figures, reason));
    json_close(json, '}');
}

static void json_instruction(struct json *json, const struct profile *profile,
                             const struct profiled_kernel *kernel, size_t at)
{
    const struct instruction *rows = kernel->instructions.items;
    size_t awaited = awaited_instruction(kernel, at);
    int encoded = at ? rows[at - 1].encoded_stall : NOT_ENCODED;
    json_open(json, NULL, '{');
    json_unsigned(json, "offset", rows[at].offset);
    json_string(json, "text", rows[at].text);
    json_string(json, "file", rows[at].file);
    json_unsigned_if(json, "line", rows[at].line, rows[at].line);
    json_figures(json, profile, kernel, rows[at].figures);
    json_gap(json, "issue_gap", issue_gap(kernel, rows[at].figures));
    json_unsigned_if(json, "encoded_gap", encoded != NOT_ENCODED, (uint64_t)encoded);
    json_unsigned_if(json, "waits_for", awaited != NO_INSTRUCTION,
                     awaited == NO_INSTRUCTION ? 0 : rows[awaited].offset);
    json_close(json, '}');
}

static void json_insights(struct json *json, const struct profiled_kernel *kernel,
                          const struct insights *insights)
{
    json_open(json, "split_accesses", '[');
    for (size_t i = 0; i < insights->splits.count; i++) {
        const struct split_vector *split = &insights->splits.items[i];
        json_open(json, NULL, '{');
        json_span(json, "opcode", sass_parse(kernel->instructions.items[split->parts[0]].text).opcode);
        json_open(json, "offsets", '[');
        for (unsigned part = 0; part < split->count; part++)
            json_unsigned(json, NULL, kernel->instructions.items[split->parts[part]].offset);
        json_close(json, ']');
        json_unsigned(json, "bytes", split->bytes);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_open(json, "mma", '[');
    for (size_t i = 0; i < insights->mmas.count; i++) {
        const struct mma_kind *kind = &insights->mmas.items[i];
        json_open(json, NULL, '{');
        json_span(json, "opcode", kind->opcode);
        json_unsigned(json, "count", kind->count);
        json_unsigned(json, "pairs", kind->pairs);
        json_gap(json, "interval", issue_gap(kernel, kind->paired));
        json_unsigned_if(json, "encoded_interval", kind->encoded != NOT_ENCODED, (uint64_t)kind->encoded);
        json_close(json, '}');
    }
    json_close(json, ']');
}

void print_profile_json(struct printer *printer, const struct profile *profile)
{
    struct json json = json_begin(printer);
    json_bool(&json, "complete", !profile->is_cut);
    json_open(&json, "kernels", '[');
    for (size_t i = 0; i < profile->kernels.count; i++) {
        const struct profiled_kernel *kernel = &profile->kernels.items[i];
        struct insights insights;
        json_open(&json, NULL, '{');
        json_string(&json, "name", kernel->name);
        json_figures(&json, profile, kernel, kernel->totals);
        json_unsigned_if(&json, "unexplained", has_figure(kernel, FIGURE_SAMPLES),
                         unexplained(kernel->totals));
        if (find_insights(printer->task, kernel, &insights))
            json_insights(&json, kernel, &insights);
        insights_free(&insights);
        json_open(&json, "instructions", '[');
        for (size_t at = 0; at < kernel->instructions.count; at++)
            json_instruction(&json, profile, kernel, at);
        json_close(&json, ']');
        json_close(&json, '}');
    }
    json_close(&json, ']');
    json_finish(printer, &json);
}

static void json_changes(struct json *json, const char *key, const change_list *changes, bool are_opcodes)
{
    json_open(json, key, '[');
    for (size_t i = 0; i < changes->count; i++) {
        const struct change *change = &changes->items[i];
        json_open(json, NULL, '{');
        json_span(json, are_opcodes ? "opcode" : "reason", change->name);
        json_unsigned(json, "a", change->samples[0]);
        json_unsigned(json, "b", change->samples[1]);
        for (int side = 0; are_opcodes && side < 2; side++)
            json_unsigned(json, side ? "instructions_b" : "instructions_a", change->instructions[side]);
        json_close(json, '}');
    }
    json_close(json, ']');
}

void print_profile_diff_json(struct printer *printer, const struct profile_diff *diff)
{
    struct json json = json_begin(printer);
    json_bool(&json, "equal", diff->equal);
    json_open(&json, "kernels", '[');
    for (size_t i = 0; i < diff->kernels.count; i++) {
        const struct kernel_change *change = &diff->kernels.items[i];
        json_open(&json, NULL, '{');
        for (int side = 0; side < 2; side++) {
            const struct profiled_kernel *kernel = change->kernels[side];
            json_string(&json, side ? "name_b" : "name_a", kernel ? kernel->name : NULL);
            json_unsigned_if(&json, side ? "samples_b" : "samples_a",
                             kernel && has_figure(kernel, FIGURE_SAMPLES),
                             kernel ? kernel->totals[FIGURE_SAMPLES] : 0);
        }
        json_changes(&json, "reasons", &change->reasons, false);
        json_changes(&json, "opcodes", &change->opcodes, true);
        json_close(&json, '}');
    }
    json_close(&json, ']');
    json_finish(printer, &json);
}
