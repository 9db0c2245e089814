/* Finds the tag that a command is asked about, and the dispatch to show it in. */
#include "cli/commands/tag_scope.h"

#include "cli/commands/diagnostics.h"
#include "cli/commands/inputs.h"
#include "trace/tensor/tensor.h"

enum { TAGS_SUGGESTED = 12 };

static bool fail_unknown_tag(struct task *task, const struct trace *trace, const char *name,
                             const tag_list *all)
{
    if (all->count == 0)
        return task_fail(task, GPUTRACE_E_INVALID, "%s has no tag \"%.60s\": nothing was recorded",
                         trace->name, name);

    char names[300] = "";
    for (size_t i = 0; i < MIN(all->count, TAGS_SUGGESTED); i++)
        append_to(names, sizeof names, "%s%.40s", i ? ", " : "", all->items[i].name);
    return task_fail(task, GPUTRACE_E_INVALID, "%s has no tag \"%.60s\". Its tags are %s%s", trace->name,
                     name, names, all->count > TAGS_SUGGESTED ? ", ..." : "");
}

/* For a tag with nothing in scope. That is an error if the trace lacks it, but only worth a remark if --where
 * left it out. */
static bool explain_missing_tag(struct task *task, const struct scope *scope, const char *name)
{
    tag_list all;
    if (summarise_tags(task, &(struct scope){.trace = scope->trace}, &all, NULL)) {
        if (find_tag(&all, name))
            warn("no entry matches %s", scope->filter->text);
        else
            fail_unknown_tag(task, scope->trace, name, &all);
    }
    tag_list_free(&all);
    return task_running(task);
}

bool open_tag(struct cli *cli, struct tag_scope *found)
{
    struct task *task = &cli->task;
    const char *name = operand(cli, 1);
    string_list only_that_tag = {.items = &name, .count = 1};
    *found = (struct tag_scope){0};
    if (!open_scope(cli, name ? &only_that_tag : NULL, &found->scope))
        return false;
    if (!summarise_tags(task, &found->scope, &found->tags, NULL))
        return false;

    if (!name) {
        found->tag = choose_default_tag(task, &found->scope, &found->tags, "say which tag");
        return found->tag != NULL;
    }
    found->tag = find_tag(&found->tags, name);
    if (found->tag)
        return true;

    found->unmatched.name = (char *)name;
    found->tag = &found->unmatched;
    return explain_missing_tag(task, &found->scope, name);
}

void tag_scope_free(struct tag_scope *found)
{
    tag_list_free(&found->tags);
}

const struct dispatch *dispatch_to_show(struct cli *cli, const struct tag_scope *found)
{
    const struct tag_summary *tag = found->tag;
    if ((tag->device || tag->histogram) && tag->entries.count == 0) {
        task_fail(&cli->task, GPUTRACE_E_INVALID,
                  "\"%.100s\" was gathered on the device, so it has no value for each thread", tag->name);
        return NULL;
    }

    size_t count;
    const struct dispatch *last = last_dispatch_with(&cli->task, &found->scope, tag->name, &count);
    if (!task_running(&cli->task))
        return NULL;
    if (!last)
        return LIST_LAST(&found->scope.trace->dispatches);
    if (count > 1)
        warn("this is dispatch %" PRIu32 ", the last of %zu; pick another with --where 'dispatch == N'",
             last->number, count);
    return last;
}
