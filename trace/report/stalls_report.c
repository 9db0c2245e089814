/* Reports a profile as text. Each kernel gets its stall reasons, its hottest instructions, its wasted memory
 * traffic, the issue interval of its tensor-core instructions (MMAs) and its split vectors. */
#include "trace/report/stalls_report.h"

#include "trace/access/request.h"

enum { HOT_SPOTS_LISTED = 5, WASTERS_LISTED = 3, SPLITS_LISTED = 6, WARP_LANES = 32 };

/* ---- Stall reasons ---- */

/* The row's bar is made of the reason's letter, so the table is also the key to the stacked bars. */
static void add_reason_row(struct printer *printer, struct table *table, const char *name,
                           struct reason_info info, enum style style, uint64_t samples, uint64_t total)
{
    char bar[BAR_CELLS + 1] = "";
    memset(bar, info.letter, (size_t)bar_length((double)samples, total, BAR_CELLS));
    table_add(printer, table, STYLE_PLAIN, name);
    table_add(printer, table, STYLE_PLAIN, brief_count(samples).text);
    table_add(printer, table, STYLE_PLAIN, share_text(samples, total).text);
    table_add(printer, table, style, bar);
    table_add(printer, table, STYLE_PLAIN, info.awaited);
    table_add(printer, table, STYLE_FAINT, info.remedy ? info.remedy : "");
}

static void print_reasons(struct printer *printer, const struct profile *profile,
                          const struct profiled_kernel *kernel)
{
    const uint64_t *totals = kernel->totals;
    struct table table = {.alignment = "lrrlll"};
    table_headings(printer, &table, "reason,samples,share,bar,the warp waits for,what usually helps");

    unsigned reasons[MAX_REASONS];
    unsigned count = rank_reasons(totals, reasons);
    for (unsigned i = 0; i < count; i++) {
        unsigned reason = reasons[i];
        add_reason_row(printer, &table, profile->reasons[reason], reason_info_in(kernel, reason),
                       reason_style(reason), stalled(totals, reason), weight_of(totals));
    }
    if (unexplained(totals) > 0) {
        struct reason_info other = {.letter = UNEXPLAINED_LETTER,
                                    .awaited = "a reason the file does not list"};
        add_reason_row(printer, &table, "other", other, STYLE_PLAIN, unexplained(totals), weight_of(totals));
    }

    end_line(printer);
    table_print(printer, &table);
}

/* ---- Hot spots ---- */

static void say_stacked_bar(struct printer *printer, const uint64_t *figures, uint64_t peak)
{
    struct stacked_bar bar = stack_reasons(figures, peak);
    int start = 0;
    while (start < BAR_CELLS) {
        int end = start + 1;
        while (end < BAR_CELLS && bar.letters[end] == bar.letters[start])
            end++;
        say(printer, bar.styles[start], "%.*s", end - start, bar.letters + start);
        start = end;
    }
}

static void print_hot_spots(struct printer *printer, const struct profile *profile,
                            const struct profiled_kernel *kernel, const struct insights *insights)
{
    size_t at = next_ranked(kernel, FIGURES, NO_INSTRUCTION);
    if (at == NO_INSTRUCTION)
        return;
    uint64_t peak = weight_of(kernel->instructions.items[at].figures);
    end_line(printer);
    say_line(printer, STYLE_STRONG, "hottest instructions");

    uint64_t gaps_withheld = 0;
    for (int listed = 0; listed < HOT_SPOTS_LISTED && at != NO_INSTRUCTION; listed++) {
        const struct instruction *instruction = &kernel->instructions.items[at];
        say(printer, STYLE_PLAIN, "%s %6s  ", offset_text(instruction).text,
            share_text(weight_of(instruction->figures), weight_of(kernel->totals)).text);
        say_stacked_bar(printer, instruction->figures, peak);
        say_line(printer, STYLE_STRONG, "  %s", instruction->text);
        explain_instruction(printer, profile, kernel, insights, at);
        if (gap_is_withheld(kernel, instruction->figures))
            gaps_withheld++;
        at = next_ranked(kernel, FIGURES, at);
    }
    if (gaps_withheld)
        say_line(printer, STYLE_FAINT,
                 "the issue gap is withheld for %" PRIu64 " of these: it needs %d selected samples",
                 gaps_withheld, LEAST_SELECTED);
}

/* ---- Wasted memory traffic ---- */

static void print_waste(struct printer *printer, const struct profiled_kernel *kernel, const char *title,
                        enum figure cost)
{
    size_t at = next_ranked(kernel, cost + EXCESS, NO_INSTRUCTION);
    if (at == NO_INSTRUCTION)
        return;
    struct text text = {0};
    text_format(&text, "%s: ", title);
    describe_excess(kernel, kernel->totals, cost, &text);
    end_line(printer);
    print_built(printer, NULL, STYLE_STRONG, &text);

    for (int listed = 0; listed < WASTERS_LISTED && at != NO_INSTRUCTION; listed++) {
        const struct instruction *instruction = &kernel->instructions.items[at];
        text_format(&text, "%s: ", instruction->text);
        describe_excess(kernel, instruction->figures, cost, &text);
        print_built(printer, offset_text(instruction).text, STYLE_PLAIN, &text);
        at = next_ranked(kernel, cost + EXCESS, at);
    }
}

/* ---- Tensor cores ---- */

static void print_mma_interval(struct printer *printer, const struct profiled_kernel *kernel,
                               const struct mma_kind *kind)
{
    struct text text = {0};
    if (kind->pairs == 0)
        text_add(&text, "unknown: it shows only where two with this opcode run back to back");
    else if (has_figure(kernel, FIGURE_REASONS + REASON_WAIT))
        describe_gap(kernel, kind->paired, &text);
    else if (kind->encoded != NOT_ENCODED)
        text_format(&text, "%d cycles, as the compiler encoded it", kind->encoded);
    else
        text_add(&text, "unknown: it needs stall reasons, or the encodings that `cuobjdump -sass` prints");
    print_built(printer, "interval", STYLE_PLAIN, &text);
}

static void print_mma(struct printer *printer, const struct profiled_kernel *kernel,
                      const struct mma_kind *kind)
{
    end_line(printer);
    say(printer, STYLE_STRONG, "tensor cores: %zu x %.*s", kind->count, (int)kind->opcode.length,
        kind->opcode.start);
    say_line(printer, STYLE_PLAIN, ", %zu of them straight after another", kind->pairs);
    print_mma_interval(printer, kernel, kind);

    uint64_t on_wait = stalled(kind->all, REASON_WAIT);
    uint64_t on_math = stalled(kind->all, REASON_MATH);
    if (on_wait || on_math)
        say_field(printer, "samples", STYLE_PLAIN, "%s on wait and %s on math, so %s",
                  brief_count(on_wait).text, brief_count(on_math).text,
                  on_math > on_wait ? "warps queue for the pipe" : "warps seldom find the pipe busy");
}

static void print_mmas(struct printer *printer, const struct profiled_kernel *kernel,
                       const struct insights *insights)
{
    static const char *const why[] = {
        "The compiler makes a warp wait a fixed time after each MMA, even if nothing needs its result.",
        "With one warp per scheduler the pipe is free when that time is up, so every stall shows as wait.",
        "With several, another warp has taken the pipe meanwhile, and the rest of the stall shows as math.",
    };
    if (insights->mmas.count == 0)
        return;
    for (size_t i = 0; i < insights->mmas.count; i++)
        print_mma(printer, kernel, &insights->mmas.items[i]);
    for (size_t i = 0; i < COUNT_OF(why); i++)
        say_field(printer, i == 0 ? "why" : "", STYLE_PLAIN, "%s", why[i]);
}

/* ---- Split vectors ---- */

/* NULL if none accesses global memory. */
static const struct split_vector *widest_global_split(const struct profiled_kernel *kernel,
                                                      const struct insights *insights)
{
    const struct split_vector *widest = NULL;
    for (size_t i = 0; i < insights->splits.count; i++) {
        const struct split_vector *split = &insights->splits.items[i];
        struct sass first = sass_parse(kernel->instructions.items[split->parts[0]].text);
        if (sass_is(&first, "LDG STG") && (!widest || split->bytes > widest->bytes))
            widest = split;
    }
    return widest;
}

/* Works out what a split costs, on the assumption that the lanes' vectors lie end to end. */
static void print_estimated_cost(struct printer *printer, const struct split_vector *split)
{
    unsigned sectors = WARP_LANES * split->bytes / SECTOR_BYTES;
    say_field(printer, "cost", STYLE_PLAIN,
              "with lanes %u B apart, each part touches all of a warp's %u sectors: "
              "%u x %u = %u, where %u would do",
              split->bytes, sectors, split->count, sectors, split->count * sectors, sectors);
}

static void print_splits(struct printer *printer, const struct profiled_kernel *kernel,
                         const struct insights *insights)
{
    if (insights->splits.count == 0)
        return;
    end_line(printer);
    say_line(printer, STYLE_STRONG, "split vectors: %s",
             brief_plural(insights->splits.count, "candidate", "candidates").text);

    for (size_t i = 0; i < MIN(insights->splits.count, SPLITS_LISTED); i++) {
        const struct split_vector *split = &insights->splits.items[i];
        const struct instruction *first = &kernel->instructions.items[split->parts[0]];
        struct text text = {0};
        describe_split(kernel, split, &text);
        if (first->file)
            text_format(&text, ", at %s", instruction_source_text(first).text);
        print_built(printer, "split", STYLE_WARNING, &text);
    }

    const struct split_vector *widest = widest_global_split(kernel, insights);
    bool cost_was_measured = has_figure(kernel, FIGURE_SECTORS);
    if (widest && !cost_was_measured)
        print_estimated_cost(printer, widest);
    say_field(printer, "why", STYLE_PLAIN,
              "usually a type whose alignment the compiler cannot prove: use float4 or alignas(16)");
}

/* ---- The whole ---- */

void print_profiled_kernel(struct printer *printer, const struct profile *profile,
                           const struct profiled_kernel *kernel)
{
    say_line(printer, STYLE_ACCENT, "%s", kernel->name);
    say_line(printer, STYLE_PLAIN, "%s", kernel_size_text(kernel).text);

    struct insights insights;
    if (find_insights(printer->task, kernel, &insights)) {
        if (has_reasons(kernel) && weight_of(kernel->totals))
            print_reasons(printer, profile, kernel);
        print_hot_spots(printer, profile, kernel, &insights);
        print_waste(printer, kernel, "poor coalescing", FIGURE_SECTORS);
        print_waste(printer, kernel, "bank conflicts", FIGURE_WAVEFRONTS);
        print_mmas(printer, kernel, &insights);
        print_splits(printer, kernel, &insights);
    }
    insights_free(&insights);
}

static void print_how_to_get_reasons(struct printer *printer, const struct profile *profile)
{
    bool lacks_reasons = false;
    bool lacks_samples = false;
    for (size_t i = 0; i < profile->kernels.count; i++) {
        const struct profiled_kernel *kernel = &profile->kernels.items[i];
        if (has_reasons(kernel))
            continue;
        lacks_reasons = true;
        if (!has_figure(kernel, FIGURE_SAMPLES))
            lacks_samples = true;
    }
    if (!lacks_reasons)
        return;

    end_line(printer);
    say_line(printer, STYLE_WARNING,
             "This file has no stall %s. For those:", lacks_samples ? "samples" : "reasons");
    if (lacks_samples)
        say_line(printer, STYLE_PLAIN, "  ncu --section SourceCounters -o REPORT PROGRAM");
    say_line(printer, STYLE_PLAIN, "  ncu -i REPORT.ncu-rep " EXPORT_OPTIONS " > profile.csv");
}

void print_profile(struct printer *printer, const struct profile *profile)
{
    size_t count = profile->kernels.count;
    for (size_t i = 0; i < count; i++) {
        if (i > 0)
            end_line(printer);
        if (count > 1)
            say(printer, STYLE_FAINT, "[%zu/%zu] ", i + 1, count);
        print_profiled_kernel(printer, profile, &profile->kernels.items[i]);
    }
    print_how_to_get_reasons(printer, profile);
}
