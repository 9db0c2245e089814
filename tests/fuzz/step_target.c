/* The module, the plan and the records may each be damaged, and need not match. */
#include "tests/fuzz/step_target.h"

#include "gpu/spirv/steps/read_program.h"
#include "trace/causes/disagreement.h"
#include "trace/causes/starts.h"
#include "trace/open/open.h"
#include "trace/report/chain_report.h"
#include "trace/report/step_diff_report.h"
#include "trace/report/steps_report.h"
#include "trace/steps/locals.h"
#include "trace/steps/moments.h"
#include "trace/steps/navigate.h"

enum { STEPS_TRIED = 6 };

static void look_at_locals(struct task *task, struct step step)
{
    local_list locals = {0};
    list_locals(task, step, &locals);
    for (size_t i = 0; i < locals.count; i++) {
        local_writer(&locals.items[i], step, 0);
        next_change(&locals.items[i], step, i % 2);
    }
    free(locals.items);
}

static void move_from(struct step step, struct thread_steps *other)
{
    for (enum stride stride = STRIDE_INSTRUCTION; stride <= STRIDE_OUT; stride++) {
        take_stride(step, stride, true);
        take_stride(step, stride, false);
    }
    if (!same_step(step_numbered(step.thread, step_number(step)), step))
        abort();
    call_stack_at(step);
    run_to_line(step, step_site(step)->line);
    next_non_finite(step, true);
    next_parting(step, other);
}

static void ask_why(struct printer *printer, struct step step, struct thread_steps *good)
{
    struct chain chain;
    if (explain_value(printer->task, notable_scalar(step, good), good, &chain)) {
        print_chain(printer, &chain);
        print_chain_json(printer, &chain);
    }
    free(chain.links.items);

    struct steps *steps[] = {step.thread->steps, step.thread->steps};
    struct value_pair pair = {.of = {{.step = step}, {.step = good ? aligned_step(step, good) : step}}};
    find_disagreement(printer->task, steps, pair, &(struct disagreement){0});
}

static void read_steps(struct printer *printer, struct steps *steps)
{
    struct thread_steps *thread = steps_thread(steps, steps->thread_count / 3),
                        *other = steps_thread(steps, steps->thread_count / 2);
    print_story(printer, thread, true);
    print_story_json(printer, thread);
    first_non_finite(steps);
    last_output(thread);
    for (uint32_t i = 0; i < STEPS_TRIED; i++) {
        struct step step = step_numbered(thread, (uint64_t)thread->end * (i + 1) / STEPS_TRIED - 2);
        if (!step.thread)
            continue;
        move_from(step, other);
        look_at_locals(printer->task, step);
        last_value_on_line(thread, NULL, step_site(step)->line.line, "sum", &(uint32_t){0});
        ask_why(printer, step, i % 2 ? other : NULL);
    }
    struct step_diff diff = {0};
    if (diff_steps(printer->task, (struct steps *[]){steps, steps}, &(struct tolerance){0}, &diff))
        print_step_diff(printer, &diff);
}

void read_stepped_trace(const uint8_t *bytes, size_t size)
{
    struct task task = {0};
    struct trace *trace = trace_open_bytes(&task, "a", bytes, size, NULL);
    const struct dispatch *dispatch = trace && trace->dispatches.count ? &trace->dispatches.items[0] : NULL;
    struct steps *steps =
        dispatch && dispatch->steps.header ? open_steps_as_instructions(&task, trace, dispatch) : NULL;
    struct printer printer = {.task = &task, .out = steps ? fopen("/dev/null", "w") : NULL};
    if (printer.out) {
        read_steps(&printer, steps);
        printer_finish(&printer);
        fclose(printer.out);
    }
    steps_free(steps);
    trace_free(trace);
}
