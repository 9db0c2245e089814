/* Hands a parser clean lines, takes its kernels and instructions, and puts those in order at the end. */
#include "trace/profile/profile_builder.h"

#include "trace/base/csv.h"
#include "trace/base/text.h"
#include "trace/profile/sass.h"

/* ---- For the parsers ---- */

/* No-break spaces become plain ones. Carriage returns go, since ncu copies those of a source file into its
 * cells. */
char *next_profile_line(struct profile_builder *builder)
{
    char *line = builder->rest;
    if (*line == '\0' || !task_running(builder->task))
        return NULL;

    char *in = line;
    char *out = line;
    while (*in && *in != builder->line_end) {
        if (starts_with(in, NO_BREAK_SPACE)) {
            *out++ = ' ';
            in += strlen(NO_BREAK_SPACE);
        } else if (*in == '\r') {
            in++;
        } else {
            *out++ = *in++;
        }
    }

    builder->is_unended = *in == '\0';
    builder->rest = builder->is_unended ? in : in + 1;
    builder->line++;
    *out = '\0';
    fold_to_ascii(line);
    return line;
}

const char *keep_string(struct profile_builder *builder, struct span string)
{
    char *copy = copy_span(builder->task, string);
    if (copy && LIST_PUSH(builder->task, &builder->profile->strings, copy))
        return copy;
    free(copy);
    return NULL;
}

struct profiled_kernel *add_profiled_kernel(struct profile_builder *builder, struct span name)
{
    struct profiled_kernel kernel = {.name = copy_span(builder->task, name)};
    if (kernel.name && LIST_PUSH(builder->task, &builder->profile->kernels, kernel))
        return LIST_LAST(&builder->profile->kernels);
    free(kernel.name);
    return NULL;
}

/* Tools pad instructions differently, so this leaves one space between words and none round them. */
static void squeeze_spaces(char *text)
{
    char *out = text;
    for (const char *in = text; *in; in++) {
        bool is_between_words = out > text && in[1] != '\0' && in[1] != ' ';
        if (*in != ' ' || is_between_words)
            *out++ = *in;
    }
    *out = '\0';
}

struct instruction *add_instruction_row(struct profile_builder *builder, uint64_t address, struct span text)
{
    assert(builder->profile->kernels.count > 0);
    struct profiled_kernel *kernel = LIST_LAST(&builder->profile->kernels);
    struct instruction instruction = {
        .offset = address, .text = copy_span(builder->task, text), .encoded_stall = NOT_ENCODED};
    if (!instruction.text || !LIST_PUSH(builder->task, &kernel->instructions, instruction)) {
        free(instruction.text);
        return NULL;
    }
    squeeze_spaces(instruction.text);
    return LIST_LAST(&kernel->instructions);
}

/* ---- Finishing ---- */

static int compare_offsets(const void *left, const void *right)
{
    const struct instruction *a = left;
    const struct instruction *b = right;
    return a->offset != b->offset ? compare_u64(a->offset, b->offset) : compare_u64(a->line, b->line);
}

/* A spreadsheet may have sorted the rows, and an inlined instruction is listed under each of its lines. */
static void put_in_order(struct profiled_kernel *kernel)
{
    LIST_SORT(&kernel->instructions, compare_offsets);
    struct instruction *rows = kernel->instructions.items;
    kernel->base = rows[0].offset;

    size_t kept = 0;
    for (size_t i = 0; i < kernel->instructions.count; i++) {
        rows[i].offset -= kernel->base;
        if (kept > 0 && rows[kept - 1].offset == rows[i].offset)
            free(rows[i].text);
        else
            rows[kept++] = rows[i];
    }
    kernel->instructions.count = kept;
}

/* Some versions of Nsight Compute give a cost and its ideal, but not the difference. */
static void derive_excess(struct profiled_kernel *kernel, enum figure cost)
{
    if (!has_figure(kernel, cost) || !has_figure(kernel, cost + IDEAL) || has_figure(kernel, cost + EXCESS))
        return;
    kernel->known |= UINT64_C(1) << (cost + EXCESS);
    for (size_t i = 0; i < kernel->instructions.count; i++) {
        uint64_t *figures = kernel->instructions.items[i].figures;
        figures[cost + EXCESS] = figures[cost] - MIN(figures[cost], figures[cost + IDEAL]);
    }
}

void finish_profile(struct profile *profile)
{
    size_t kept = 0;
    for (size_t k = 0; k < profile->kernels.count; k++) {
        struct profiled_kernel *kernel = &profile->kernels.items[k];
        if (kernel->instructions.count == 0) {
            profiled_kernel_free(kernel);
            continue;
        }

        put_in_order(kernel);
        derive_excess(kernel, FIGURE_SECTORS);
        derive_excess(kernel, FIGURE_WAVEFRONTS);
        for (size_t i = 0; i < kernel->instructions.count; i++)
            add_figures(kernel->totals, kernel->instructions.items[i].figures);
        mark_blocks(kernel);
        profile->kernels.items[kept++] = *kernel;
    }
    profile->kernels.count = kept;
}
