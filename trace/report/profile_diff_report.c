/* Reports how each kernel's samples changed from profile A to profile B, by stall reason and by opcode. */
#include "trace/report/profile_diff_report.h"

#include "trace/report/describe_profile.h"

enum { CHANGES_LISTED = 12, MAX_NAME_IN_TABLE = 60, MAX_NAME_IN_JSON = 100 };

/* The positions of the two profiles in the diff's pairs. */
enum { IN_A, IN_B };

static struct brief change_name(const struct change *change, size_t most_bytes)
{
    return brief("%.*s", (int)MIN(change->name.length, most_bytes), change->name.start);
}

/* ---- Text ---- */

/* "+1,200", "-40", or nothing if they are equal. */
static struct brief difference_text(uint64_t a, uint64_t b)
{
    if (b > a)
        return brief("+%s", brief_count(b - a).text);
    if (b < a)
        return brief("-%s", brief_count(a - b).text);
    return (struct brief){""};
}

static void add_change_row(struct printer *printer, struct table *table, const struct change *change)
{
    const uint64_t *samples = change->samples;
    bool has_samples = samples[IN_A] || samples[IN_B];
    table_add(printer, table, STYLE_ACCENT, change_name(change, MAX_NAME_IN_TABLE).text);
    table_add(printer, table, STYLE_PLAIN, has_samples ? brief_count(samples[IN_A]).text : "");
    table_add(printer, table, STYLE_PLAIN, has_samples ? brief_count(samples[IN_B]).text : "");
    table_add(printer, table, samples[IN_B] > samples[IN_A] ? STYLE_BAD : STYLE_GOOD,
              difference_text(samples[IN_A], samples[IN_B]).text);

    const uint64_t *counts = change->instructions;
    bool has_counts = counts[IN_A] || counts[IN_B];
    table_add(printer, table, STYLE_PLAIN,
              has_counts ? brief("%" PRIu64 " -> %" PRIu64, counts[IN_A], counts[IN_B]).text : "");
}

/* `subject` is "reason" or "opcode". */
static void print_changes(struct printer *printer, const change_list *changes, const char *subject)
{
    if (changes->count == 0)
        return;
    struct table table = {.alignment = "lrrrr"};
    table_headings(printer, &table, brief("%s,samples in A,in B,change,instructions", subject).text);
    for (size_t i = 0; i < MIN(changes->count, CHANGES_LISTED); i++)
        add_change_row(printer, &table, &changes->items[i]);

    end_line(printer);
    table_print(printer, &table);
    if (changes->count > CHANGES_LISTED)
        say_line(printer, STYLE_FAINT, "and %zu more, which --json lists", changes->count - CHANGES_LISTED);
}

static void say_kernel(struct printer *printer, enum style style, const char *side,
                       const struct profiled_kernel *kernel)
{
    say(printer, style, "%s: ", side);
    say(printer, STYLE_ACCENT, "%s", kernel->name);
    say(printer, STYLE_PLAIN, ": %s", kernel_size_text(kernel).text);
}

static void print_kernel_names(struct printer *printer, const struct profiled_kernel *a,
                               const struct profiled_kernel *b)
{
    assert(a || b);
    if (!b) {
        say_kernel(printer, STYLE_WARNING, "only in A", a);
    } else if (!a) {
        say_kernel(printer, STYLE_WARNING, "only in B", b);
    } else {
        say_kernel(printer, STYLE_STRONG, "A", a);
        end_line(printer);
        say_kernel(printer, STYLE_STRONG, "B", b);
        if (weight_of(a->totals) && weight_of(b->totals))
            say(printer, STYLE_STRONG, " (%.2fx)",
                (double)weight_of(b->totals) / (double)weight_of(a->totals));
    }
    end_line(printer);
}

void print_profile_diff(struct printer *printer, const struct profile_diff *diff)
{
    for (size_t i = 0; i < diff->kernels.count; i++) {
        const struct kernel_change *change = &diff->kernels.items[i];
        print_kernel_names(printer, change->kernels[IN_A], change->kernels[IN_B]);
        print_changes(printer, &change->reasons, "reason");
        print_changes(printer, &change->opcodes, "opcode");
        end_line(printer);
    }
    if (diff->equal)
        say_line(printer, STYLE_GOOD, "equal, by reason and by opcode");
    else
        say_line(printer, STYLE_FAINT,
                 "Samples stand for time only if both were taken at one sampling interval.");
}

/* ---- JSON ---- */

static void json_changes(struct json *json, const char *key, const change_list *changes, bool are_opcodes)
{
    json_open(json, key, '[');
    for (size_t i = 0; i < changes->count; i++) {
        const struct change *change = &changes->items[i];
        json_open(json, NULL, '{');
        json_string(json, are_opcodes ? "opcode" : "reason", change_name(change, MAX_NAME_IN_JSON).text);
        json_unsigned(json, "a", change->samples[IN_A]);
        json_unsigned(json, "b", change->samples[IN_B]);
        if (are_opcodes) {
            json_unsigned(json, "instructions_a", change->instructions[IN_A]);
            json_unsigned(json, "instructions_b", change->instructions[IN_B]);
        }
        json_close(json, '}');
    }
    json_close(json, ']');
}

/* The kernel is NULL if only the other profile has it. */
static void json_kernel(struct json *json, const char *name_key, const char *samples_key,
                        const struct profiled_kernel *kernel)
{
    json_string(json, name_key, kernel ? kernel->name : NULL);
    if (kernel && has_figure(kernel, FIGURE_SAMPLES))
        json_unsigned(json, samples_key, kernel->totals[FIGURE_SAMPLES]);
    else
        json_null(json, samples_key);
}

void print_profile_diff_json(struct printer *printer, const struct profile_diff *diff)
{
    struct json json = json_begin(printer);
    json_bool(&json, "equal", diff->equal);
    json_open(&json, "kernels", '[');
    for (size_t i = 0; i < diff->kernels.count; i++) {
        const struct kernel_change *change = &diff->kernels.items[i];
        json_open(&json, NULL, '{');
        json_kernel(&json, "name_a", "samples_a", change->kernels[IN_A]);
        json_kernel(&json, "name_b", "samples_b", change->kernels[IN_B]);
        json_changes(&json, "reasons", &change->reasons, false);
        json_changes(&json, "opcodes", &change->opcodes, true);
        json_close(&json, '}');
    }
    json_close(&json, ']');
    json_finish(printer, &json);
}
