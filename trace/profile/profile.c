#include "trace/profile/profile.h"

#include "trace/base/text.h"
#include "trace/profile/sass.h"

#include <ctype.h>

enum { BYTES_SAMPLED = 16384 };

/* ---- Recognising ---- */

bool is_ncu_report(const struct input *input)
{
    return input->size >= 4 && memcmp(input->bytes, "NVR", 4) == 0;
}

static bool starts_listing(const char *line)
{
    return starts_with(line, "/*0000*/") || starts_with(line, "codeforsm_") ||
           starts_with(line, ".target,sm_");
}

/* The file's start in lower case, without blanks, quotes or UTF-16's zeros, and with commas for delimiters.
 */
static void condense(const struct input *input, char text[BYTES_SAMPLED + 2])
{
    size_t length = 0;
    text[length++] = '\n';
    for (size_t i = 0; i < MIN(input->size, BYTES_SAMPLED); i++) {
        uint8_t byte = input->bytes[i];
        if (byte == '\r' || byte == '\n')
            text[length++] = '\n';
        else if (byte == ';' || (byte == '\t' && text[length - 1] != '\n'))
            text[length++] = ',';
        else if (byte > ' ' && byte < 0x80 && byte != '"')
            text[length++] = (char)tolower(byte);
    }
    text[length] = '\0';
}

static bool is_listing(const char *condensed)
{
    for (const char *line = condensed; line; line = strchr(line + 1, '\n'))
        if (starts_listing(line + 1))
            return true;
    return false;
}

bool profile_recognises(const struct input *input)
{
    static const char *const marks[] = {"\nkernelname,",  "\nfunctionname,", ",warpstallsampling(",
                                        ",samplingdata(", ",liveregisters,", ",processid,processname,",
                                        "address,source"};
    char text[BYTES_SAMPLED + 2];
    if (is_ncu_report(input) || !input->size)
        return input->size;
    if (!has_utf16_mark(input->bytes, input->size) &&
        memchr(input->bytes, 0, MIN(input->size, BYTES_SAMPLED)))
        return false;
    condense(input, text);
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (strstr(text, marks[i]))
            return true;
    return is_listing(text);
}

/* ---- Building ---- */

char *next_profile_line(struct profile_text *text)
{
    char *line = text->rest, *end = line, *out = line;
    if (!*line || !task_running(text->task))
        return NULL;
    for (; *end && *end != text->line_end; end++) {
        if (starts_with(end, "\u00A0"))
            *++end = ' ';
        if (*end != '\r') /* ncu copies those of a source file into its cells */
            *out++ = *end;
    }
    text->is_unended = !*end;
    text->rest = end + !text->is_unended;
    text->line++;
    *out = '\0';
    return line;
}

const char *keep_string(struct profile_text *text, struct span string)
{
    char *copy = copy_span(text->task, string);
    if (copy && LIST_PUSH(text->task, &text->profile->strings, copy))
        return copy;
    free(copy);
    return NULL;
}

struct profiled_kernel *add_profiled_kernel(struct profile_text *text, struct span name)
{
    struct profiled_kernel kernel = {.name = copy_span(text->task, name)};
    if (kernel.name && LIST_PUSH(text->task, &text->profile->kernels, kernel))
        return LIST_LAST(&text->profile->kernels);
    free(kernel.name);
    return NULL;
}

/* Tools pad instructions differently. */
static void squeeze_blanks(char *text)
{
    char *out = text;
    for (const char *in = text; *in; in++)
        if (*in != ' ' || (out > text && in[1] && in[1] != ' '))
            *out++ = *in;
    *out = '\0';
}

struct instruction *add_instruction_row(struct profile_text *text, uint64_t address, struct span code)
{
    struct profiled_kernel *kernel = LIST_LAST(&text->profile->kernels);
    struct instruction instruction = {address, copy_span(text->task, code), .encoded_stall = NOT_ENCODED};
    if (instruction.text && LIST_PUSH(text->task, &kernel->instructions, instruction)) {
        squeeze_blanks(instruction.text);
        return LIST_LAST(&kernel->instructions);
    }
    free(instruction.text);
    return NULL;
}

/* ---- Finishing ---- */

static int compare_offsets(const void *a, const void *b)
{
    const struct instruction *first = a, *second = b;
    return first->offset != second->offset ? compare_u64(first->offset, second->offset)
                                           : compare_u64(first->line, second->line);
}

/* A spreadsheet may have sorted the rows, and an inlined instruction is listed under each of its lines. */
static void put_in_order(struct profiled_kernel *kernel)
{
    struct instruction *rows = kernel->instructions.items;
    size_t kept = 0;
    LIST_SORT(&kernel->instructions, compare_offsets);
    kernel->base = rows[0].offset;
    for (size_t i = 0; i < kernel->instructions.count; i++) {
        rows[i].offset -= kernel->base;
        if (kept && rows[kept - 1].offset == rows[i].offset)
            free(rows[i].text);
        else
            rows[kept++] = rows[i];
    }
    kernel->instructions.count = kept;
}

static void add_up(struct profiled_kernel *kernel)
{
    for (enum figure cost = FIGURE_SECTORS; cost <= FIGURE_WAVEFRONTS;
         cost += FIGURE_WAVEFRONTS - FIGURE_SECTORS) {
        if (!has_figure(kernel, cost) || !has_figure(kernel, cost + IDEAL) ||
            has_figure(kernel, cost + EXCESS))
            continue;
        kernel->known |= UINT64_C(1) << (cost + EXCESS);
        for (size_t i = 0; i < kernel->instructions.count; i++) {
            uint64_t *figures = kernel->instructions.items[i].figures;
            figures[cost + EXCESS] = figures[cost] - MIN(figures[cost], figures[cost + IDEAL]);
        }
    }
    for (size_t i = 0; i < kernel->instructions.count; i++)
        for (enum figure figure = 0; figure < FIGURES; figure++)
            kernel->totals[figure] =
                add_saturating(kernel->totals[figure], kernel->instructions.items[i].figures[figure]);
}

static void finish(struct task *task, struct profile *profile)
{
    size_t kept = 0;
    for (size_t i = 0; i < profile->kernels.count; i++) {
        struct profiled_kernel *kernel = &profile->kernels.items[i];
        if (!kernel->instructions.count) {
            profiled_kernel_free(kernel);
            continue;
        }
        put_in_order(kernel);
        add_up(kernel);
        mark_blocks(kernel);
        profile->kernels.items[kept++] = *kernel;
    }
    profile->kernels.count = kept;
    if (!kept)
        task_fail(task, GPUTRACE_E_CORRUPT, "it has no instructions: export them with `%s`",
                  profile->is_listing ? "cuobjdump -sass PROGRAM" : "ncu -i REPORT " EXPORT_OPTIONS);
}

bool profile_read(struct task *task, const char *name, const struct input *input, struct profile *profile)
{
    char condensed[BYTES_SAMPLED + 2], *whole = decode_text(task, input);
    struct profile_text text = {task, profile, .rest = whole,
                                .line_end = whole && !strchr(whole, '\n') ? '\r' : '\n'};
    condense(input, condensed);
    *profile = (struct profile){copy_string(task, name), .is_listing = is_listing(condensed)};
    for (unsigned reason = 0; reason_info(reason).name; reason++)
        append_to(profile->reasons[reason], sizeof *profile->reasons, "%s", reason_info(reason).name);
    if (whole)
        (profile->is_listing ? read_listing : read_source_page)(&text);
    if (task_running(task))
        finish(task, profile);
    free(whole);
    return task_running(task) || task_blame(task, name);
}

void profiled_kernel_free(struct profiled_kernel *kernel)
{
    for (size_t i = 0; i < kernel->instructions.count; i++)
        free(kernel->instructions.items[i].text);
    free(kernel->instructions.items);
    free(kernel->name);
}

void profile_free(struct profile *profile)
{
    for (size_t i = 0; i < profile->kernels.count; i++)
        profiled_kernel_free(&profile->kernels.items[i]);
    for (size_t i = 0; i < profile->strings.count; i++)
        free(profile->strings.items[i]);
    free(profile->kernels.items);
    free(profile->strings.items);
    free(profile->name);
}
