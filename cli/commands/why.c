/* gputrace why: the chain of causes behind one value of a trace with steps, or behind one element of a
 * recording's output, whose group it replays. */
#include "cli/commands/diagnostics.h"
#include "cli/commands/inputs.h"
#include "cli/commands/launch.h"
#include "cli/commands/outputs.h"
#include "cli/commands/stepped.h"
#include "gpu/run/replay_steps.h"
#include "gpu/spirv/steps/read_program.h"
#include "trace/base/parse.h"
#include "trace/causes/starts.h"
#include "trace/format/binary/saved.h"
#include "trace/report/chain_report.h"
#include "trace/report/describe.h"
#include "trace/report/step_text.h"

static void print_causes(struct cli *cli, struct value_ref start)
{
    struct thread_steps *good = NULL;
    if (has_option(cli, OPT_GOOD) && !(good = chosen_thread(cli, start.step.thread->steps, OPT_GOOD)))
        return;
    if (start.component == WHOLE_VALUE)
        start = notable_scalar(start.step, good);

    struct chain chain;
    if (explain_value(&cli->task, start, good, &chain)) {
        if (has_option(cli, OPT_JSON))
            print_chain_json(begin_output(cli), &chain);
        else
            print_chain(begin_output(cli), &chain);
    }
    free(chain.links.items);
}

/* ---- A value that the options name ---- */

static struct value_ref value_at_step(struct cli *cli, struct thread_steps *thread)
{
    uint64_t number = 0;
    if (!option_count(&cli->task, &cli->arguments, OPT_STEP, 0, UINT64_MAX, &number))
        return (struct value_ref){0};
    struct step step = step_numbered(thread, number);
    struct brief name = step_thread_name(thread);
    if (number >= thread->logged->steps)
        task_fail(&cli->task, GPUTRACE_E_INVALID, "%s has only %s", name.text,
                  brief_plural(thread->logged->steps, "step", "steps").text);
    else if (!step.thread)
        task_fail(&cli->task, GPUTRACE_E_INVALID,
                  "step %" PRIu64 " of %s did not fit: record again with --window %" PRIu64, number,
                  name.text, number - number / 16);
    else if (step_site(step)->type == 0)
        task_fail(&cli->task, GPUTRACE_E_INVALID, "step %" PRIu64 " of %s is an %s, which has no value",
                  number, name.text, step_site(step)->op);
    return (struct value_ref){.step = step, .component = WHOLE_VALUE};
}

static struct value_ref value_on_line(struct cli *cli, struct thread_steps *thread)
{
    const char *given = cli_option(cli, OPT_LINE), *name = cli_option(cli, OPT_NAME);
    const char *colon = strrchr(given, ':');
    struct brief file = brief("%.*s", colon ? (int)MIN(colon - given, 120) : 0, given);
    struct value_ref ref = {.is_outcome = true};
    uint64_t line;
    if (!parse_count(colon ? colon + 1 : given, &line) || line > UINT32_MAX) {
        fail_option(&cli->task, OPT_LINE, given, "a line, as in 34 or softmax.comp:34");
        return ref;
    }
    ref.step =
        last_value_on_line(thread, colon ? base_name(file.text) : NULL, (uint32_t)line, name, &ref.component);
    const struct source_file *made = &thread->steps->program.made;
    if (made->name && ref.step.thread)
        warn("the module has no lines, so that is a line of %s, as `gputrace steps` shows it", made->name);
    struct brief what = name ? brief("value of %.60s", name) : brief("value");
    if (!ref.step.thread)
        task_fail(&cli->task, GPUTRACE_E_INVALID,
                  "%s has no %s on line %.100s%s: `gputrace steps` shows what it did",
                  step_thread_name(thread).text, what.text, given,
                  thread_is_cut(thread) ? " among the steps that fit" : "");
    else if (thread_is_cut(thread) && (ref.step.record < thread->gap || thread_lacks_end(thread)) &&
             !site_runs_once(step_program(ref.step), step_site(ref.step)))
        warn("this is the last value there that was recorded; the steps that did not fit may have had later "
             "ones");
    return ref;
}

/* ---- The first finding ---- */

static struct value_ref value_of_first_finding(struct cli *cli, const struct summary *summary,
                                               uint64_t thread)
{
    struct value_ref ref = {0};
    for (size_t i = 0; i < summary->findings.count && !ref.step.thread && task_running(&cli->task); i++) {
        struct finding finding = summary->findings.items[i];
        if (!find_recorded_hit(cli->traces[0], summary->hits, cli->steps[0] ? cli->steps[0]->dispatch : NULL,
                               thread, &finding.first))
            continue;
        if (!cli->steps[0])
            cli->steps[0] = open_steps(&cli->task, cli->traces[0], finding.first.dispatch);
        ref = cli->steps[0] ? value_of_entry(cli->steps[0], &finding.first) : ref;
        if (!ref.step.thread)
            continue;
        struct text text = {0};
        describe_finding(&finding, &text);
        bool is_first = i == 0 && finding.first.position == summary->findings.items[0].first.position;
        warn("starting from the first finding%s: %s",
             is_first ? "" : " among the threads asked for and recorded", text_string(&text));
        text_free(&text);
    }
    return ref;
}

/* With no finding: a thread's last output, or the first NaN of any thread. */
static struct value_ref value_without_finding(struct cli *cli, struct thread_steps *thread, size_t findings)
{
    struct value_ref ref = {.component = WHOLE_VALUE};
    if (thread)
        ref.step = last_output(thread);
    else if (cli->steps[0] || open_chosen_steps(cli, cli->traces[0]))
        ref = first_non_finite(cli->steps[0]);
    if (ref.step.thread)
        warn("starting from %s", thread ? "the thread's last store to a buffer"
                                        : "the first NaN or infinity of the recorded threads");
    else if (thread)
        task_fail(&cli->task, GPUTRACE_E_INVALID,
                  "%s has no finding and no last store to a buffer%s, so give --line or --step",
                  step_thread_name(thread).text, thread_is_cut(thread) ? " among the steps that fit" : "");
    else
        task_fail(&cli->task, GPUTRACE_E_INVALID, "%s, so say which value is wrong: --thread N --line L",
                  findings ? "no finding lies in the recorded steps" : "there is no finding to start from");
    return ref;
}

static struct value_ref value_by_default(struct cli *cli, struct thread_steps *thread)
{
    struct summary summary = {0};
    struct value_ref ref = {0};
    if (summarise_unexplained(&cli->task, &(struct scope){.trace = cli->traces[0]}, &summary))
        ref = value_of_first_finding(cli, &summary, thread ? thread->logged->number : NO_THREAD);
    if (!ref.step.thread && task_running(&cli->task))
        ref = value_without_finding(cli, thread, summary.findings.count);
    summary_free(&summary);
    return ref;
}

/* ---- A trace ---- */

static bool check_question(struct cli *cli)
{
    const char *fault = NULL;
    if (has_option(cli, OPT_ELEMENT) || has_option(cli, OPT_BINDING) || has_option(cli, OPT_OUTPUT))
        fault = "--binding, --element and -o are for a recording, and this is a trace";
    else if (has_option(cli, OPT_LINE) && has_option(cli, OPT_STEP))
        fault = "give --line or --step, and not both";
    else if (has_option(cli, OPT_NAME) && !has_option(cli, OPT_LINE))
        fault = "--name needs --line";
    else if ((has_option(cli, OPT_LINE) || has_option(cli, OPT_STEP)) && !has_option(cli, OPT_THREAD))
        fault = "--line and --step need --thread";
    return !fault || task_fail(&cli->task, GPUTRACE_E_INVALID, "%s", fault);
}

static int ask_of_trace(struct cli *cli)
{
    struct trace *trace = check_question(cli) ? open_whole_trace(cli) : NULL;
    bool names_dispatch =
        has_option(cli, OPT_THREAD) || has_option(cli, OPT_DISPATCH) || has_option(cli, OPT_GOOD);
    if (!trace || (names_dispatch && !open_chosen_steps(cli, trace)))
        return EXIT_TROUBLE;
    struct thread_steps *thread =
        has_option(cli, OPT_THREAD) ? chosen_thread(cli, cli->steps[0], OPT_THREAD) : NULL;
    if (!task_running(&cli->task) ||
        (has_option(cli, OPT_GOOD) && !chosen_thread(cli, cli->steps[0], OPT_GOOD)))
        return EXIT_TROUBLE;

    struct value_ref start;
    if (thread && has_option(cli, OPT_STEP))
        start = value_at_step(cli, thread);
    else if (thread && has_option(cli, OPT_LINE))
        start = value_on_line(cli, thread);
    else
        start = value_by_default(cli, thread);
    if (start.step.thread && task_running(&cli->task))
        print_causes(cli, start);
    return warn_of_health(cli, trace);
}

/* ---- A recording ---- */

static void explain_element(struct cli *cli, const struct recording *recording,
                            const struct recorded_element *element)
{
    struct step_request limits;
    struct stepped_job stepped = {0};
    struct value_ref store;
    if (read_step_request(cli, &limits) &&
        replay_to_element(&cli->task, recording, element, cli_option(cli, OPT_DEVICE), limits, &stepped,
                          &store)) {
        warn("%s wrote %s, replayed on %s", step_thread_name(store.step.thread).text,
             element_text(element).text, stepped.trace->device);
        if (stepped_job_caveat(&stepped))
            warn("%s", stepped_job_caveat(&stepped));
        tell_notes(stepped.trace);
        if (!has_option(cli, OPT_OUTPUT) ||
            trace_save(&cli->task, stepped.trace, NULL, cli_option(cli, OPT_OUTPUT)))
            print_causes(cli, store);
    }
    stepped_job_free(&stepped);
}

static int ask_of_recording(struct cli *cli)
{
    struct task *task = &cli->task;
    if (!has_option(cli, OPT_BINDING) || !has_option(cli, OPT_ELEMENT) || has_option(cli, OPT_THREAD)) {
        task_fail(task, GPUTRACE_E_INVALID,
                  "of a recording, ask about an element: --dispatch N --binding B --element I. For a thread, "
                  "replay it with --steps");
        return EXIT_TROUBLE;
    }
    uint64_t number = ANY_JOB, index = 0;
    struct recording recording = {0};
    if (option_count(task, &cli->arguments, OPT_DISPATCH, 0, UINT32_MAX, &number) &&
        option_count(task, &cli->arguments, OPT_ELEMENT, 0, UINT64_MAX, &index) &&
        (!has_option(cli, OPT_OUTPUT) || output_file_beside_results(cli)) &&
        recording_open(task, operand(cli, 0), &recording)) {
        const struct job *job = recording_job(task, &recording, number);
        struct recorded_element element;
        if (job && find_recorded_element(task, job, cli_option(cli, OPT_BINDING), cli_option(cli, OPT_AS),
                                         index, &element))
            explain_element(cli, &recording, &element);
    }
    recording_free(&recording);
    return EXIT_CLEAN;
}

static int run_why(struct cli *cli)
{
    return is_folder(operand(cli, 0)) ? ask_of_recording(cli) : ask_of_trace(cli);
}

const struct command why_command = {
    .summary = "follow a wrong value back to its cause",
    .run = run_why,
    .syntax.command = "why",
    .syntax.operands = "TRACE|DIR",
    .syntax.least_operands = 1,
    .syntax.most_operands = 1,
    .syntax.options = {OPT_THREAD, OPT_LINE, OPT_NAME, OPT_STEP, OPT_GOOD, OPT_DISPATCH, OPT_BINDING,
                       OPT_ELEMENT, OPT_AS, OPT_OUTPUT, OPT_DEVICE, OPT_MAX_STEPS, OPT_WINDOW, OPT_JSON},
    .syntax.own_help = {{OPT_THREAD, "N",
                         "start from this thread's first finding, or else from\n"
                         "its last store to a buffer"},
                        {OPT_DISPATCH, "N", "the dispatch, if there are several"},
                        {OPT_AS, "TYPE", "in a recording: the type of that binding, as in f16"},
                        {OPT_OUTPUT, "TRACE", "for a recording: save the replayed steps as a trace"}},
    .syntax.details = "Prints the chain of causes of a value, from the effect back to its origin. A\n"
                      "link that is marked ? is a guess.\n"
                      "\n"
                      "TRACE must have been made with --steps. The chain starts from the first finding,\n"
                      "unless you give --thread, perhaps with --line or --step.\n"
                      "\n"
                      "For a recording DIR, give --binding and --element. It finds the thread that\n"
                      "wrote that element, and replays that thread's group to get its steps.",
    .syntax.examples = "  gputrace why trace.bin\n"
                       "  gputrace why trace.bin --thread 56 --line 44 --good 55\n"
                       "  gputrace why rec --dispatch 12 --binding 2 --element 1000\n",
};
