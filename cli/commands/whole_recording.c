/* Opens a recording, lists its dispatches and measures their outputs. */
#include "cli/commands/whole_recording.h"

#include "cli/commands/diagnostics.h"
#include "trace/format/binary/array.h"
#include "trace/recording/recording.h"

bool takes_all_outputs(const struct cli *cli)
{
    static const enum option_id picks_one[] = {OPT_DISPATCH, OPT_BINDING, OPT_BEFORE, OPT_WHERE, OPT_TAG};
    for (size_t i = 0; i < COUNT_OF(picks_one); i++)
        if (has_option(cli, picks_one[i]))
            return false;
    bool has_shape = has_option(cli, OPT_AS) && strchr(cli_option(cli, OPT_AS), '[');
    return !has_shape && !operand(cli, 1) && is_folder(operand(cli, 0));
}

static bool read_output_choice(struct cli *cli, struct output_choice *choice)
{
    *choice = (struct output_choice){.binding = cli_option(cli, OPT_BINDING)};
    const char *type = cli_option(cli, OPT_AS);
    if (!type)
        return true;

    struct array typed;
    if (!array_set_type(&typed, span_of(type)) || !type_is_number(typed.type))
        return fail_option(&cli->task, OPT_AS, type, "a type of number with no shape, such as f32");
    choice->type = typed.type;
    choice->fp8 = typed.fp8;
    return true;
}

static bool has_any_output(const struct dispatch_list *list)
{
    for (size_t i = 0; i < list->dispatches.count; i++)
        if (list->dispatches.items[i].outputs.count > 0)
            return true;
    return false;
}

bool open_whole_recording(struct cli *cli, const struct dispatch_filter *filter,
                          struct whole_recording *whole)
{
    struct task *task = &cli->task;
    struct output_choice choice;
    *whole = (struct whole_recording){0};
    if (!read_output_choice(cli, &choice) || !recording_open(task, operand(cli, 0), &whole->recording))
        return false;
    if (!list_recorded_dispatches(task, &whole->recording, filter, &whole->list))
        return false;
    if (!measure_outputs(task, &whole->recording, &choice, &whole->list, &whole->first_nan))
        return false;

    if (choice.binding && whole->list.dispatches.count > 0 && !has_any_output(&whole->list))
        return task_fail(task, GPUTRACE_E_INVALID,
                         "no dispatch writes a binding \"%.60s\": `gputrace summary` lists the bindings",
                         choice.binding);
    return true;
}

void whole_recording_free(struct whole_recording *whole)
{
    dispatch_list_free(&whole->list);
    recording_free(&whole->recording);
}

void warn_of_unrecorded(const struct whole_recording *whole)
{
    const struct recording *recording = &whole->recording;
    size_t recorded = whole->list.all.by_status[DISPATCH_RECORDED];
    size_t known = program_dispatches(recording);
    if (recording->incomplete)
        warn("%s: incomplete: %s", recording->folder, recording->incomplete);
    if (recorded < known || known == 0)
        warn("%s holds %s of the program's %s", recording->folder, brief_count(recorded).text,
             brief_plural(known, "dispatch", "dispatches").text);
}
