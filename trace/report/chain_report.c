/* Each link is a sentence, with its line of source below it. A heading names the thread wherever that
 * changes. */
#include "trace/report/chain_report.h"

#include "trace/causes/hazards.h"
#include "trace/report/step_text.h"
#include "trace/report/steps_report.h"

static const char *const origin_names[] = {
    [ORIGIN_STEP] = NULL,
    [ORIGIN_INPUT] = "input",
    [ORIGIN_UNWRITTEN] = "unwritten",
    [ORIGIN_OUT_OF_RANGE] = "bounds",
    [ORIGIN_OVERWRITTEN] = "overwritten",
    [ORIGIN_ABSENT_LANE] = "absent_lane",
    [ORIGIN_RACE] = "race",
    [ORIGIN_UNSEEN] = "unseen",
    [ORIGIN_CUT] = "cut",
};

/* ---- Sentences ---- */

static const char *input_text(struct value_ref load)
{
    const struct step_program *program = step_program(load.step);
    struct address address = access_address(load.step);
    const struct step_variable *variable = address_variable(program, &address);
    bool may_be_written = program->variables.items[variable->memory].writer_count > 0;
    return may_be_written ? ", which no recorded thread had written" : ", an input";
}

static void describe_origin(struct value_ref load, enum origin origin, struct text *out)
{
    bool is_load = site_accesses(step_site(load.step));
    switch (origin) {
    case ORIGIN_STEP: break;
    case ORIGIN_INPUT: text_add(out, input_text(load)); break;
    case ORIGIN_UNWRITTEN:
        text_add(out, is_load ? ", which nothing had written" : ", which takes an undefined value");
        break;
    case ORIGIN_OUT_OF_RANGE: text_add(out, ", which is out of range"); break;
    case ORIGIN_OVERWRITTEN: text_add(out, ", which is not what was last stored there"); break;
    case ORIGIN_ABSENT_LANE: text_add(out, ", which reads a lane that did not take part"); break;
    case ORIGIN_RACE: text_add(out, ", in a race: no barrier orders this load and these stores"); break;
    case ORIGIN_UNSEEN: text_add(out, ", which no recorded step accounts for"); break;
    case ORIGIN_CUT: text_add(out, ", which comes from steps that were left out"); break;
    }
}

static void describe_source(const struct chain_link *link, struct text *out)
{
    struct value_ref source = link->source;
    if (!passes_value_on(source.step)) {
        text_add(out, ", from ");
        add_operation_text(source, out);
        text_add(out, step_site(source.step)->is_derived ? " (derived)" : "");
    } else if (!same_step(source.step, link->step.ref.step) && site_accesses(step_site(source.step))) {
        text_add(out, ", read from ");
        if (!add_value_name(source, out))
            text_add(out, "a temporary");
    }
    describe_origin(source, link->step.origin, out);
    if (why_undefined(source))
        text_format(out, ", which is undefined: %s", why_undefined(source));
}

static void describe_total(const struct chain_link *link, struct text *out)
{
    static const char *const totals[] = {
        [FAMILY_NONE] = "result",     [FAMILY_SUM] = "sum",         [FAMILY_PRODUCT] = "product",
        [FAMILY_MAXIMUM] = "maximum", [FAMILY_MINIMUM] = "minimum", [FAMILY_ALL] = "conjunction",
        [FAMILY_ANY] = "disjunction"};
    text_format(out, ", the %s of %s", totals[step_site(link->source.step)->arithmetic->family],
                brief_plural(link->step.terms, "term", "terms").text);
}

static void describe_value(const struct chain_link *link, struct text *out)
{
    struct value_ref ref = link->step.ref;
    text_add(out, link->step.is_index ? "for its index, " : "");
    if (add_value_name(ref, out))
        text_add(out, " is ");
    add_step_value(ref, out);
    if (link->step.good.step.thread) {
        text_add(out, " (good: ");
        add_step_value(link->step.good, out);
        text_add(out, ")");
    }

    const struct step_site *site = step_site(ref.step);
    if (link->step.terms > 0 && link->source.step.thread)
        describe_total(link, out);
    else if (link->source.step.thread)
        describe_source(link, out);
    else if (site_writes(site) &&
             program_id(step_program(ref.step), site_value_id(step_program(ref.step), site))->kind ==
                 ID_CONSTANT)
        text_add(out, ", a constant");
    if (site_writes(site) && access_address(ref.step).is_out_of_range)
        text_add(out, "; this store is out of range");
    if (link->folded > 0 && link->step.terms == 0)
        text_format(out, "; likewise %s before", brief_plural(link->folded, "time", "times").text);
}

static void describe_branch(const struct chain_link *link, struct text *out)
{
    struct step branch = link->step.ref.step;
    if (link->step.role == BRANCH_CHOSE) {
        text_add(out, "a branch chose that");
    } else if (link->step.role == BRANCH_PARTED) {
        text_format(out, "%s went the other way here", step_thread_name(link->step.good.step.thread).text);
    } else if (link->step.role == BRANCH_ENDED_LOOP) {
        text_add(out, "its loop ended");
    } else {
        text_format(out, "a branch skipped the store on line %" PRIu32,
                    step_program(branch)->sites.items[link->step.skipped_site].line.line);
        struct branch_counts counts = count_at_branch(branch);
        if (counts.went_otherwise > 0)
            text_format(out, ", unlike %" PRIu32 " of the %" PRIu32 " threads that came here",
                        counts.went_otherwise, counts.reached);
    }
    text_add(out, ": ");
    if (link->source.step.thread && step_site(link->source.step)->kind == SITE_OPERATION &&
        link->step.origin == ORIGIN_STEP) {
        add_test_text(link->source, out);
        return;
    }
    text_add(out, ref_scalar(link->step.ref).type == TYPE_BOOL ? "its condition is " : "it switches on ");
    add_step_value(link->step.ref, out);
    if (link->source.step.thread)
        describe_source(link, out);
}

void describe_link(const struct chain_link *link, struct text *out)
{
    if (link->step.role == BRANCH_NONE)
        describe_value(link, out);
    else
        describe_branch(link, out);
}

enum style link_style(const struct chain_link *link)
{
    bool is_undefined = link->source.step.thread && why_undefined(link->source);
    if (is_faulty_origin(link->step.origin) || is_undefined || !scalar_is_finite(ref_scalar(link->step.ref)))
        return STYLE_BAD;
    return link->step.role == BRANCH_NONE && link->step.origin <= ORIGIN_INPUT ? STYLE_PLAIN : STYLE_WARNING;
}

static struct writer writer_of(const struct chain_link *link)
{
    struct task task = {0};
    struct step_causes causes = {0};
    if (link->step.origin == ORIGIN_RACE)
        list_causes(&task, link->source, &causes);
    free(causes.list.items);
    return causes.writer;
}

bool describe_link_detail(const struct chain_link *link, uint32_t n, struct text *out)
{
    struct writer writer = writer_of(link);
    if (n == MAX_CANDIDATES && writer.candidate_count > n) {
        text_format(out, "and %" PRIu32 " more", writer.candidate_count - n);
        return true;
    }
    if (n >= MIN(writer.candidate_count, MAX_CANDIDATES))
        return false;
    struct value_ref store = writer.candidates[n];
    text_format(out, "%s stores %s at %s, %s", step_thread_name(store.step.thread).text,
                step_scalar_text(stored_scalar(store)).text,
                source_line_text(step_site(store.step)->line).text,
                happens_before(store.step, link->source.step) ? "before the load" : "at the same time");
    if (store_matches(store, ref_scalar(link->source)))
        text_add(out, ": the value that was read");
    return true;
}

bool describe_chain_remark(const struct chain *chain, uint32_t n, const char *good_hint, struct text *out)
{
    static const char guess_note[] = "At each ?, no operand stood out, so that link is a guess.";
    const struct chain_link *first = &chain->links.items[0];
    struct step last = LIST_LAST(&chain->links)->step.ref.step;
    const char *caveat = steps_caveat(last.thread->steps);
    bool agrees = first->step.good.step.thread &&
                  same_scalar(ref_scalar(first->step.ref), ref_scalar(first->step.good));
    if (caveat && n-- == 0)
        text_add(out, caveat);
    else if (agrees && n-- == 0)
        text_add(out, "The good thread has the same value here, so it was of no help.");
    else if (!chain->is_whole && n-- == 0)
        text_format(out, "The chain goes on from step %" PRIu32 " of %s.", step_number(last),
                    step_thread_name(last.thread).text);
    else if (chain->has_guesses && n == 0 && chain->good)
        text_add(out, guess_note);
    else if (chain->has_guesses && n == 0)
        text_format(out, "%s %s", guess_note, good_hint);
    else
        return false;
    return true;
}

/* ---- Text ---- */

static void print_link(struct printer *printer, const struct chain *chain, size_t index, int width)
{
    static const char *const crossings[] = {[VIA_SHARED] = "shared memory",
                                            [VIA_BUFFER] = "a buffer",
                                            [VIA_SUBGROUP] = "the subgroup",
                                            [VIA_BRANCH] = NULL};
    const struct chain_link *link = &chain->links.items[index];
    struct step step = link->step.ref.step;
    if (index == 0 || link[-1].step.ref.step.thread != step.thread) {
        say(printer, STYLE_STRONG, "%s", step_thread_name(step.thread).text);
        if (index > 0 && crossings[link->step.via])
            say(printer, STYLE_PLAIN, ", by way of %s", crossings[link->step.via]);
        end_line(printer);
    }

    struct text text = {0};
    say(printer, STYLE_WARNING, "%s", link->step.grounds == GROUNDS_GUESS ? "? " : "  ");
    say_padded(printer, STYLE_ACCENT, source_line_text(step_site(step)->line).text, -width);
    describe_link(link, &text);
    print_built(printer, NULL, link_style(link), &text);
    for (uint32_t n = 0; describe_link_detail(link, n, &text); n++) {
        say_spaces(printer, width + 4);
        print_built(printer, NULL, STYLE_PLAIN, &text);
    }
    text_free(&text);

    say(printer, STYLE_FAINT, "  ");
    say_padded(printer, STYLE_FAINT, brief("step %" PRIu32, step_number(step)).text, -width);
    if (index == 0 || !same_source_line(step_site(link[-1].step.ref.step)->line, step_site(step)->line))
        say_source_text(printer, STYLE_FAINT, step_site(step)->line);
    end_line(printer);
}

void print_chain(struct printer *printer, const struct chain *chain)
{
    int width = (int)strlen("step 1000000");
    for (size_t i = 0; i < chain->links.count; i++)
        width =
            MAX(width,
                display_width(source_line_text(step_site(chain->links.items[i].step.ref.step)->line).text));
    for (size_t i = 0; i < chain->links.count; i++)
        print_link(printer, chain, i, width + 2);

    struct text remark = {0};
    for (uint32_t n = 0; describe_chain_remark(
             chain, n, "--good N follows what differs from a thread that is right.", &remark);
         n++) {
        if (n == 0)
            end_line(printer);
        print_built(printer, NULL, STYLE_WARNING, &remark);
    }
    text_free(&remark);
}

/* ---- JSON ---- */

static void json_names(struct json *json, struct value_ref ref)
{
    struct brief name = assigned_variable(ref.step);
    struct text element = {0};
    bool has_element = add_value_name(ref, &element);
    if (has_element && !*name.text) {
        struct address address = access_address(ref.step);
        name = address_variable_name(step_program(ref.step), &address);
    }
    json_string(json, "name", *name.text ? name.text : NULL);
    json_string(json, "element", has_element ? text_string(&element) : NULL);
    text_free(&element);
}

static void json_link(struct json *json, const struct chain *chain, size_t index)
{
    const struct chain_link *link = &chain->links.items[index];
    struct step source = link->source.step;
    json_open(json, NULL, '{');
    json_step_place(json, link->step.ref.step);
    json_names(json, link->step.ref);
    json_string(json, "op", step_site(source.thread ? source : link->step.ref.step)->op);
    json_step_value(json, "value", link->step.ref);
    json_string(json, "via", via_names[link->step.via]);
    json_step_operands(json, "operands", link->source);
    json_unsigned_if(json, "of", link->of != NO_INDEX, link->of);
    json_string(json, "grounds", grounds_names[link->step.grounds]);
    json_string(json, "origin", origin_names[link->step.origin]);
    json_string(json, "undefined", source.thread ? why_undefined(link->source) : NULL);
    json_unsigned(json, "folded", link->folded);
    json_unsigned_if(json, "terms", link->step.terms > 0, link->step.terms);

    struct writer writer = writer_of(link);
    json_open(json, "candidates", '[');
    for (uint32_t i = 0; i < MIN(writer.candidate_count, MAX_CANDIDATES); i++) {
        json_open(json, NULL, '{');
        json_step_place(json, writer.candidates[i].step);
        json_scalar(json, "value", stored_scalar(writer.candidates[i]));
        json_close(json, '}');
    }
    json_close(json, ']');

    struct text text = {0};
    describe_link(link, &text);
    json_built(json, "text", &text);
    json_close(json, '}');
}

void print_chain_json(struct printer *printer, const struct chain *chain)
{
    const struct steps *steps = chain->links.items[0].step.ref.step.thread->steps;
    struct json json = json_begin(printer);
    json_bool(&json, "complete", chain->is_whole);
    json_bool(&json, "changed_outputs", steps_changed_outputs(steps));
    json_open(&json, "chain", '[');
    for (size_t i = 0; i < chain->links.count; i++)
        json_link(&json, chain, i);
    json_close(&json, ']');
    json_finish(printer, &json);
}
