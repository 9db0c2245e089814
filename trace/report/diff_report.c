#include "trace/report/report.h"

#include <math.h>

enum { ITEMS_LISTED = 8, TAGS_LISTED = 40, BAR_WIDTH = 30 };

static const char *const side_names[] = {"A", "B"};

static void describe_place(const struct entry *entry, uint32_t iter, struct text *out)
{
    struct brief spare;
    if (entry->dispatch->is_array) {
        describe_element(entry, out);
        return;
    }
    describe_dispatch(entry->dispatch, out);
    text_add(out, ", ");
    if (entry->kind == KIND_TENSOR)
        describe_element(entry, out);
    else
        text_format(out, "\"%s\" iter %" PRIu32, entry_tag_name(entry, &spare), iter);
    text_add(out, ", ");
    describe_thread(entry->dispatch, entry->thread, out);
}

static void print_landmark(struct printer *printer, const struct diff *diff, const char *title,
                           const struct landmark *landmark)
{
    struct entry entry = difference_entry(diff, landmark->at, difference_subject(diff, landmark->at));
    struct text text = {0};
    say(printer, STYLE_FAINT, "%s: ", title);
    describe_place(&entry, landmark->iter, &text);
    print_built(printer, NULL, STYLE_BAD, &text);

    for (int side = SIDE_A; side <= SIDE_B; side++) {
        struct entry own = landmark->at.positions[side] == NO_POSITION
                               ? (struct entry){0}
                               : difference_entry(diff, landmark->at, side);
        text_add(&text, own.dispatch ? entry_value_text(&own).text : "not logged");
        if (own.dispatch && kind_is_finding(own.kind))
            text_format(&text, " (%s)", kind_names[own.kind]);
        if (side == SIDE_B && landmark->error.absolute > 0)
            text_format(&text, "  (off by %s", short_number(landmark->error.absolute).text);
        if (side == SIDE_B && landmark->error.absolute > 0)
            text_add(&text, landmark->error.ulp
                                ? brief(", %s ULP)", brief_count(landmark->error.ulp).text).text
                                : ")");
        print_built(printer, side_names[side], STYLE_PLAIN, &text);
    }
    print_source(printer, entry_source(&entry));
}

static void print_divergence(struct printer *printer, const struct diff *diff)
{
    struct text text = {0};
    if (!diff->first.present)
        return;
    print_landmark(printer, diff, "first difference", &diff->first);
    describe_pattern(&diff->origin_explanation, &text);
    if (text.length && diff->origin_explanation.hint)
        text_format(&text, "  (%s)", diff->origin_explanation.hint);
    print_built(printer, "starts at", STYLE_ACCENT, &text);
    print_explanation(printer, &diff->explanation, &diff->affected);
    if (diff->fork.where.present) {
        describe_fork(diff, &text);
        if (diff->forked_threads > 1)
            text_format(&text, "; %s took another path",
                        brief_plural(diff->forked_threads, "thread", "threads").text);
        print_built(printer, "path", STYLE_PLAIN, &text);
        describe_fork_point(diff, &text);
        print_built(printer, "", STYLE_PLAIN, &text);
    }
    if (diff->worst.present && memcmp(&diff->worst.at, &diff->first.at, sizeof diff->first.at) != 0) {
        end_line(printer);
        print_landmark(printer, diff, "worst difference", &diff->worst);
    }
    end_line(printer);
}

static void print_verdict(struct printer *printer, const struct diff *diff)
{
    say(printer, diff->equal ? STYLE_GOOD : STYLE_STRONG, "%s",
        diff->equal      ? "equal"
        : diff->complete ? "different"
                         : "not equal, as a trace is incomplete");
    if (diff->differing)
        say(printer, STYLE_PLAIN, ": %s of %s differ", brief_count(diff->differing).text,
            brief_plural(diff->compared, "pair", "pairs").text);
    else
        say(printer, STYLE_PLAIN, ": %s%s", brief_plural(diff->compared, "pair agrees", "pairs agree").text,
            diff->largest.absolute > 0 ? " within the tolerance" : "");
    for (int side = SIDE_A; side <= SIDE_B; side++)
        if (diff->only[side])
            say(printer, STYLE_PLAIN, ", %s only in %s",
                brief_plural(diff->only[side], "entry", "entries").text, side_names[side]);
    end_line(printer);

    for (int side = SIDE_A; side <= SIDE_B; side++) {
        if (!diff->equal) {
            say_label(printer, side_names[side]);
            say(printer, STYLE_PLAIN, "%s", diff->scopes[side].trace->name);
            end_line(printer);
        }
        print_health(printer, brief("  %s: ", side_names[side]).text, diff->scopes[side].trace,
                     &diff->health[side]);
    }
    struct text text = {0};
    describe_passing_tolerance(diff, &text);
    text_add(&text, text.length ? " would pass" : "");
    print_built(printer, "tolerance", STYLE_ACCENT, &text);
}

static void print_remainder(struct printer *printer, size_t count)
{
    if (count <= ITEMS_LISTED)
        return;
    say_label(printer, "");
    say(printer, STYLE_FAINT, "and %s more: --json lists them all", brief_count(count - ITEMS_LISTED).text);
    end_line(printer);
}

static void print_unmatched(struct printer *printer, const struct diff *diff)
{
    struct text text = {0};
    for (size_t i = 0, shown = 0; i < diff->pairs.count && shown < ITEMS_LISTED; i++) {
        struct dispatch_pair pair = diff->pairs.items[i];
        if (pair.of[SIDE_A] && pair.of[SIDE_B])
            continue;
        enum side side = pair.of[SIDE_B] ? SIDE_B : SIDE_A;
        describe_dispatch(pair.of[side], &text);
        text_format(&text, " is only in %s", side_names[side]);
        print_built(printer, "unmatched", STYLE_WARNING, &text);
        shown++;
    }
    print_remainder(printer, diff->unmatched[SIDE_A] + diff->unmatched[SIDE_B]);
}

static void print_device_differences(struct printer *printer, const struct diff *diff)
{
    struct text text = {0};
    for (size_t i = 0; i < MIN(diff->device.count, ITEMS_LISTED); i++) {
        const struct device_difference *difference = &diff->device.items[i];
        if (diff->pairs.count > 1)
            text_format(&text, "dispatch %" PRIu32 ", ",
                        difference->pair.of[difference->pair.of[SIDE_B] != NULL]->number);
        describe_device_difference(difference, &text);
        print_built(printer, "device", STYLE_PLAIN, &text);
    }
    print_remainder(printer, diff->device.count);
}

static void print_tags(struct printer *printer, const struct diff *diff)
{
    struct table table = {.alignment = "lrrrrrrr"};
    table_headings(printer, &table, "tag,compared,differing,only A,only B,max abs,max rel,max ULP");
    for (size_t i = 0; i < MIN(diff->tags.count, TAGS_LISTED); i++) {
        const struct tag_diff *tag = &diff->tags.items[i];
        table_add(printer, &table, STYLE_STRONG, tag->name);
        table_add(printer, &table, STYLE_PLAIN, brief_count(tag->compared).text);
        table_add(printer, &table, tag->differing ? STYLE_BAD : STYLE_FAINT,
                  brief_count(tag->differing).text);
        for (int side = SIDE_A; side <= SIDE_B; side++)
            table_add(printer, &table, STYLE_WARNING,
                      tag->only[side] ? brief_count(tag->only[side]).text : "");
        table_add(printer, &table, STYLE_PLAIN,
                  tag->largest.absolute > 0 ? short_number(tag->largest.absolute).text : "");
        table_add(printer, &table, STYLE_PLAIN,
                  tag->largest.relative > 0 ? short_number(tag->largest.relative).text : "");
        table_add(printer, &table, STYLE_PLAIN, tag->largest.ulp ? brief_count(tag->largest.ulp).text : "");
    }
    if (diff->tags.count)
        end_line(printer);
    table_print(printer, &table);
    print_remainder(printer,
                    diff->tags.count > TAGS_LISTED ? diff->tags.count - TAGS_LISTED + ITEMS_LISTED : 0);
}

static double error_bin_limit(int bin)
{
    return bin == ERROR_BINS - 1 ? INFINITY : strtod(brief("1e%d", bin + LEAST_ERROR_POWER).text, NULL);
}

static void print_error_histogram(struct printer *printer, const struct diff *diff)
{
    uint64_t peak = 0;
    for (int bin = 0; bin < ERROR_BINS; bin++)
        peak = MAX(peak, diff->error_bins[bin]);
    if (peak == 0)
        return;
    end_line(printer);
    say(printer, STYLE_FAINT, "absolute error of finite pairs");
    end_line(printer);
    for (int bin = 0; bin < ERROR_BINS; bin++) {
        if (!diff->error_bins[bin])
            continue;
        say_padded(
            printer, STYLE_PLAIN,
            brief(bin == ERROR_BINS - 1 ? "above %g" : "up to %g", error_bin_limit(MIN(bin, ERROR_BINS - 2)))
                .text,
            -13);
        say_padded(printer, STYLE_PLAIN, brief("%s ", brief_count(diff->error_bins[bin]).text).text,
                   2 + (int)strlen(brief_count(peak).text));
        say_bar(printer, STYLE_ACCENT, diff->error_bins[bin], peak, BAR_WIDTH);
        end_line(printer);
    }
}

void print_diff(struct printer *printer, const struct diff *diff)
{
    print_divergence(printer, diff);
    print_verdict(printer, diff);
    print_unmatched(printer, diff);
    print_device_differences(printer, diff);
    if (!diff->equal || diff->largest.absolute > 0) {
        print_tags(printer, diff);
        print_error_histogram(printer, diff);
    }
}
