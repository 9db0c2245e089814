/* Reports the diff of two traces as text: the first and the worst difference, the verdict, and then the
 * errors by tag and by size. */
#include "trace/report/diff_report.h"

#include "trace/report/describe.h"
#include "trace/report/explanation_report.h"
#include "trace/report/health_report.h"

enum { ITEMS_LISTED = 8, TAGS_LISTED = 40, BAR_WIDTH = 30, BIN_LABEL_WIDTH = 13 };

/* ---- Where the traces diverge ---- */

/* "dispatch 0, "acc" iter 2, thread 15", or only the element for an array. */
static void describe_entry_identity(const struct entry *entry, uint32_t iter, struct text *out)
{
    if (entry->dispatch->is_array) {
        describe_element(entry, out);
        return;
    }
    struct brief spare;
    describe_dispatch(entry->dispatch, out);
    text_add(out, ", ");
    if (entry->kind == KIND_TENSOR)
        describe_element(entry, out);
    else
        text_format(out, "\"%s\" iter %" PRIu32, entry_tag_name(entry, &spare), iter);
    text_add(out, ", ");
    describe_thread(entry->dispatch, entry->thread, out);
}

/* Gives the value that one side has in a difference. */
static void describe_side(const struct diff *diff, struct difference difference, enum side side,
                          struct text *out)
{
    if (difference.positions[side] == NO_POSITION) {
        text_add(out, "not logged");
        return;
    }
    struct entry entry = difference_entry(diff, difference, side);
    text_add(out, entry_value_text(&entry).text);
    if (kind_is_finding(entry.kind))
        text_format(out, " (%s)", kind_names[entry.kind]);
}

static void describe_error(const struct error *error, struct text *out)
{
    text_format(out, "  (off by %s", short_number(error->absolute).text);
    if (error->ulp)
        text_format(out, ", %s ULP", brief_count(error->ulp).text);
    text_add(out, ")");
}

static void print_difference(struct printer *printer, const struct diff *diff, const char *title,
                             const struct ranked_difference *ranked_difference)
{
    struct entry entry =
        difference_entry(diff, ranked_difference->at, difference_subject(diff, ranked_difference->at));
    struct text text = {0};
    say(printer, STYLE_FAINT, "%s: ", title);
    describe_entry_identity(&entry, ranked_difference->iter, &text);
    print_built(printer, NULL, STYLE_BAD, &text);

    describe_side(diff, ranked_difference->at, SIDE_A, &text);
    print_built(printer, side_name(diff, SIDE_A), STYLE_PLAIN, &text);

    describe_side(diff, ranked_difference->at, SIDE_B, &text);
    if (ranked_difference->error.absolute > 0)
        describe_error(&ranked_difference->error, &text);
    print_built(printer, side_name(diff, SIDE_B), STYLE_PLAIN, &text);

    print_source(printer, entry_source(&entry));
}

/* Prints the pattern of the threads that diverge as early as the first. */
static void print_origin(struct printer *printer, const struct explanation *origin)
{
    struct text text = {0};
    describe_pattern(origin, &text);
    if (text.length && origin->hint)
        text_format(&text, "  (%s)", origin->hint);
    print_built(printer, "starts at", STYLE_ACCENT, &text);
}

static struct brief counted_members(const struct diff *diff, uint64_t count)
{
    return diff->clusters_are_elements ? brief_plural(count, "element", "elements")
                                       : brief_plural(count, "thread", "threads");
}

static void print_cluster(struct printer *printer, const struct diff *diff, size_t number)
{
    const struct cluster *cluster = &diff->clusters[number];
    say_label(printer, brief("cluster %zu", number + 1).text);
    if (cluster->pattern)
        say(printer, STYLE_ACCENT, "%s", cluster->pattern);
    else
        say(printer, STYLE_PLAIN, "no short pattern");
    say_line(printer, STYLE_FAINT, "  (%s)", counted_members(diff, cluster->count).text);

    struct text text = {0};
    struct difference at = cluster->first.at;
    struct entry entry = difference_entry(diff, at, difference_subject(diff, at));
    struct brief spare;
    if (entry.kind == KIND_TENSOR) {
        text_add(&text, "from ");
        describe_element(&entry, &text);
    } else {
        text_format(&text, "from \"%s\" iter %" PRIu32 " of %s", entry_tag_name(&entry, &spare),
                    cluster->first.iter, thread_name(&entry.dispatch->geometry, entry.thread).text);
    }
    if (entry_has_line(&entry))
        text_format(&text, ", at %s", source_line_text(entry_source(&entry)).text);
    text_add(&text, ": ");
    describe_side(diff, at, SIDE_A, &text);
    text_format(&text, " in %s, ", side_name(diff, SIDE_A));
    describe_side(diff, at, SIDE_B, &text);
    text_format(&text, " in %s", side_name(diff, SIDE_B));
    print_built(printer, "", STYLE_PLAIN, &text);
}

static void print_clusters(struct printer *printer, const struct diff *diff)
{
    for (size_t i = 0; i < diff->cluster_count; i++)
        print_cluster(printer, diff, i);
    if (diff->cluster_count > 0 && diff->unclustered > 0)
        say_field(printer, "others", STYLE_PLAIN, "%s", counted_members(diff, diff->unclustered).text);
}

/* Prints where a thread's control flow first differs. */
static void print_fork(struct printer *printer, const struct diff *diff)
{
    struct text text = {0};
    describe_fork(diff, &text);
    if (diff->forked_threads > 1)
        text_format(&text, "; %s took another path",
                    brief_plural(diff->forked_threads, "thread", "threads").text);
    print_built(printer, "path", STYLE_PLAIN, &text);

    describe_fork_point(diff, &text);
    print_built(printer, "", STYLE_PLAIN, &text);
}

static void print_divergence(struct printer *printer, const struct diff *diff)
{
    print_difference(printer, diff, "first difference", &diff->first);
    print_origin(printer, &diff->origin_explanation);
    const char *pattern = diff->explanation.pattern;
    const char *leading = diff->clusters[0].pattern; /* which need not be shown twice */
    if (diff->cluster_count == 0 || (pattern && (!leading || strcmp(pattern, leading) != 0)))
        print_explanation(printer, &diff->explanation, &diff->affected);
    print_clusters(printer, diff);
    if (diff->fork.where.present)
        print_fork(printer, diff);
    end_line(printer);

    bool worst_is_first = memcmp(&diff->worst.at, &diff->first.at, sizeof diff->first.at) == 0;
    if (diff->worst.present && !worst_is_first) {
        print_difference(printer, diff, "worst difference", &diff->worst);
        end_line(printer);
    }
}

/* ---- The verdict ---- */

static void print_verdict(struct printer *printer, const struct diff *diff)
{
    if (diff->equal)
        say(printer, STYLE_GOOD, "equal");
    else if (diff->complete)
        say(printer, STYLE_STRONG, "different");
    else
        say(printer, STYLE_STRONG, "not equal, as a trace is incomplete");

    if (diff->differing)
        say(printer, STYLE_PLAIN, ": %s of %s differ", brief_count(diff->differing).text,
            brief_plural(diff->compared, "pair", "pairs").text);
    else
        say(printer, STYLE_PLAIN, ": %s%s", brief_plural(diff->compared, "pair agrees", "pairs agree").text,
            diff->largest.absolute > 0 ? " within the tolerance" : "");

    for (enum side side = SIDE_A; side <= SIDE_B; side++)
        if (diff->only[side])
            say(printer, STYLE_PLAIN, ", %s only in %s",
                brief_plural(diff->only[side], "entry", "entries").text, side_name(diff, side));
    end_line(printer);
}

/* Says which trace a side is, and why it is incomplete. */
static void print_side(struct printer *printer, const struct diff *diff, enum side side)
{
    const struct trace *trace = diff->scopes[side].trace;
    if (!diff->equal)
        say_field(printer, side_name(diff, side), STYLE_PLAIN, "%s", trace->name);
    print_health(printer, brief("  %s: ", side_name(diff, side)).text, trace, &diff->health[side]);
}

static void print_passing_tolerance(struct printer *printer, const struct diff *diff)
{
    struct text text = {0};
    describe_passing_tolerance(diff, &text);
    if (text.length)
        text_add(&text, " would pass");
    print_built(printer, "tolerance", STYLE_ACCENT, &text);
}

/* As say_unlisted(), but indented like the labelled lines above it. */
static void print_unlisted(struct printer *printer, size_t count, size_t listed)
{
    if (count > listed)
        say_label(printer, "");
    say_unlisted(printer, count, listed);
}

static void print_unmatched_dispatches(struct printer *printer, const struct diff *diff)
{
    size_t listed = 0;
    for (size_t i = 0; i < diff->pairs.count && listed < ITEMS_LISTED; i++) {
        struct dispatch_pair pair = diff->pairs.items[i];
        if (pair.of[SIDE_A] && pair.of[SIDE_B])
            continue;
        enum side side = pair.of[SIDE_B] ? SIDE_B : SIDE_A;
        struct text text = {0};
        assert(pair.of[side]);
        if (pair.of[side]->is_array && pair.of[side]->kernel)
            text_format(&text, "\"%s\"", pair.of[side]->kernel);
        else
            describe_dispatch(pair.of[side], &text);
        text_format(&text, " is only in %s", side_name(diff, side));
        print_built(printer, "unmatched", STYLE_WARNING, &text);
        listed++;
    }
    print_unlisted(printer, diff->unmatched[SIDE_A] + diff->unmatched[SIDE_B], ITEMS_LISTED);
}

static void print_device_differences(struct printer *printer, const struct diff *diff)
{
    for (size_t i = 0; i < MIN(diff->device.count, ITEMS_LISTED); i++) {
        const struct device_difference *difference = &diff->device.items[i];
        struct text text = {0};
        if (diff->pairs.count > 1) {
            enum side side = difference->pair.of[SIDE_B] ? SIDE_B : SIDE_A;
            text_format(&text, "dispatch %" PRIu32 ", ", difference->pair.of[side]->number);
        }
        describe_device_difference(diff, difference, &text);
        print_built(printer, "device", STYLE_PLAIN, &text);
    }
    print_unlisted(printer, diff->device.count, ITEMS_LISTED);
}

/* ---- The errors ---- */

static void add_error_cell(struct printer *printer, struct table *table, double error)
{
    table_add(printer, table, STYLE_PLAIN, error > 0 ? short_number(error).text : "");
}

static void print_tags(struct printer *printer, const struct diff *diff)
{
    struct table table = {.alignment = "lrrrrrrr"};
    table_headings(printer, &table,
                   brief("tag,compared,differing,only %s,only %s,max abs,max rel,max ULP",
                         side_name(diff, SIDE_A), side_name(diff, SIDE_B))
                       .text);
    for (size_t i = 0; i < MIN(diff->tags.count, TAGS_LISTED); i++) {
        const struct tag_diff *tag = &diff->tags.items[i];
        table_add(printer, &table, STYLE_STRONG, tag->name);
        table_add(printer, &table, STYLE_PLAIN, brief_count(tag->compared).text);
        table_add(printer, &table, tag->differing ? STYLE_BAD : STYLE_FAINT,
                  brief_count(tag->differing).text);
        table_add_nonzero(printer, &table, STYLE_WARNING, tag->only[SIDE_A]);
        table_add_nonzero(printer, &table, STYLE_WARNING, tag->only[SIDE_B]);
        add_error_cell(printer, &table, tag->largest.absolute);
        add_error_cell(printer, &table, tag->largest.relative);
        table_add_nonzero(printer, &table, STYLE_PLAIN, tag->largest.ulp);
    }

    if (diff->tags.count)
        end_line(printer);
    table_print(printer, &table);
    print_unlisted(printer, diff->tags.count, TAGS_LISTED);
}

static struct brief error_bin_label(int bin)
{
    if (bin == ERROR_BINS - 1)
        return brief("above %g", error_bin_limit((size_t)bin - 1));
    return brief("up to %g", error_bin_limit((size_t)bin));
}

static void print_error_histogram(struct printer *printer, const struct diff *diff)
{
    uint64_t peak = 0;
    for (int bin = 0; bin < ERROR_BINS; bin++)
        peak = MAX(peak, diff->error_bins[bin]);
    if (peak == 0)
        return;

    end_line(printer);
    say_line(printer, STYLE_FAINT, "absolute error of finite pairs");
    int count_width = 1 + (int)strlen(brief_count(peak).text);
    for (int bin = 0; bin < ERROR_BINS; bin++) {
        uint64_t count = diff->error_bins[bin];
        if (count == 0)
            continue;
        say_padded(printer, STYLE_PLAIN, error_bin_label(bin).text, -BIN_LABEL_WIDTH);
        say_padded(printer, STYLE_PLAIN, brief_count(count).text, count_width);
        say_spaces(printer, 1);
        say_bar(printer, STYLE_ACCENT, count, peak, BAR_WIDTH);
        end_line(printer);
    }
}

void print_diff(struct printer *printer, const struct diff *diff)
{
    if (diff->first.present)
        print_divergence(printer, diff);

    print_verdict(printer, diff);
    print_side(printer, diff, SIDE_A);
    print_side(printer, diff, SIDE_B);
    for (size_t i = 0; i < MIN(diff->notes.count, ITEMS_LISTED); i++)
        say_field(printer, "note", STYLE_WARNING, "%s", diff->notes.items[i]);
    print_unlisted(printer, diff->notes.count, ITEMS_LISTED);
    print_passing_tolerance(printer, diff);
    print_unmatched_dispatches(printer, diff);
    print_device_differences(printer, diff);

    if (!diff->equal || diff->largest.absolute > 0) {
        print_tags(printer, diff);
        print_error_histogram(printer, diff);
    }
}
