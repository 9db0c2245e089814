/* Reports what recorded dispatches wrote. */
#include "trace/report/output_report.h"

struct brief output_name_text(const struct dispatch_output *output)
{
    const struct resource *resource = output->resource;
    struct brief id = resource_id(resource);
    return *resource->name ? brief("%s (%s)", id.text, resource->name) : id;
}

/* ---- Text ---- */

static void print_nan_count(struct printer *printer, const struct dispatch_output *output)
{
    say_label(printer, "output");
    say(printer, STYLE_PLAIN, "%s holds %s NaN", resource_text(output->resource).text,
        brief_count(output->contents.nan).text);
    if (output->new_nan == 0)
        say(printer, STYLE_PLAIN, ", in elements that were NaN before the dispatch too");
    else if (output->new_nan < output->contents.nan)
        say(printer, STYLE_PLAIN, ", %s of them new, from element %" PRIu64,
            brief_count(output->new_nan).text, output->first_new_nan);
    else
        say(printer, STYLE_PLAIN, ", %s element %" PRIu64, output->new_nan > 1 ? "from" : "at",
            output->first_new_nan);
    end_line(printer);
}

/* Some compilers keep floats in buffers of words, where no NaN would be seen. */
static void print_no_nan(struct printer *printer, const struct dispatch_list *list)
{
    size_t floats = 0;
    size_t words = 0;
    for (size_t i = 0; i < list->dispatches.count; i++) {
        const struct listed_dispatch *item = &list->dispatches.items[i];
        for (size_t k = 0; k < item->outputs.count; k++) {
            enum type type = item->outputs.items[k].contents.type;
            if (type_is_float(type))
                floats++;
            else if (type == TYPE_U32 || type == TYPE_I32)
                words++;
        }
    }
    if (floats + words > 0)
        end_line(printer);
    if (floats > 0)
        say_line(printer, STYLE_PLAIN, "no NaN in the %s of floats",
                 brief_plural(floats, "recorded output", "recorded outputs").text);
    if (words > 0)
        say_line(printer, STYLE_FAINT, "%s taken as 32-bit integers: to look for NaNs there, add --as f32",
                 brief_plural(words, "output was", "outputs were").text);
}

void print_first_nan(struct printer *printer, const struct recording *recording,
                     const struct dispatch_list *list, const struct first_nan *first_nan)
{
    const struct listed_dispatch *item = first_nan->dispatch;
    if (!item) {
        print_no_nan(printer, list);
        return;
    }
    end_line(printer);
    say(printer, STYLE_FAINT, "first NaN: ");
    say_line(printer, STYLE_BAD, "dispatch %" PRIu32 " (%s)", item->number, item->kernel);
    print_nan_count(printer, first_nan->output);
    if (first_nan->input)
        say_field(
            printer, "input", STYLE_PLAIN, "%s held a NaN already%s", resource_text(first_nan->input).text,
            first_nan->input->type == RESOURCE_ADDRESSED ? ", if it holds floats; it may not have been read"
                                                         : "");
    if (first_nan->earlier_unmeasured > 0)
        say_field(printer, "but", STYLE_WARNING, "%s before it %s not recorded or not listed",
                  brief_plural(first_nan->earlier_unmeasured, "dispatch", "dispatches").text,
                  first_nan->earlier_unmeasured == 1 ? "was" : "were");
    struct text next = {0};
    text_add(&next, "gputrace replay ");
    shell_quote(&next, recording->folder);
    text_format(&next, " --dispatch %" PRIu32 " --watch-nan -o nan.bin", item->number);
    print_built(printer, "next", STYLE_PLAIN, &next);
}

static void add_output_row(struct printer *printer, struct table *table, const struct listed_dispatch *item,
                           const struct dispatch_output *output)
{
    const struct contents *contents = &output->contents;
    table_add(printer, table, contents->nan ? STYLE_BAD : STYLE_STRONG, brief_unsigned(item->number).text);
    table_add(printer, table, STYLE_ACCENT, item->kernel);
    table_add(printer, table, STYLE_PLAIN, output_name_text(output).text);
    table_add(printer, table, STYLE_FAINT, contents_type_name(contents));
    table_add(printer, table, STYLE_PLAIN, brief_count(contents->count).text);
    table_add_figure(printer, table, contents->min);
    table_add_figure(printer, table, contents->max);
    table_add_figure(printer, table, contents->mean);
    table_add_nonzero(printer, table, STYLE_BAD, contents->nan);
    table_add_nonzero(printer, table, STYLE_BAD, contents->inf);
}

void print_output_table(struct printer *printer, const struct dispatch_list *list)
{
    struct table table = {.alignment = "rlllrrrrrr"};
    table_headings(printer, &table, "dispatch,kernel,output,type,count,min,max,mean,NaN,Inf");
    for (size_t i = 0; i < list->dispatches.count; i++) {
        const struct listed_dispatch *item = &list->dispatches.items[i];
        for (size_t k = 0; k < item->outputs.count; k++)
            add_output_row(printer, &table, item, &item->outputs.items[k]);
    }
    table_print(printer, &table);
}

/* ---- JSON ---- */

static void json_output_name(struct json *json, const struct dispatch_output *output)
{
    const struct resource *resource = output->resource;
    bool is_bound = resource->type != RESOURCE_ADDRESSED;
    json_string(json, "id", resource_id(resource).text);
    json_unsigned_if(json, "set", is_bound, resource->set);
    json_unsigned_if(json, "binding", is_bound, resource->binding);
    if (resource->count > 1)
        json_unsigned(json, "element", resource->element);
    json_string(json, "name", *resource->name ? resource->name : NULL);
}

void json_output_members(struct json *json, const struct dispatch_output *output)
{
    const struct contents *contents = &output->contents;
    json_output_name(json, output);
    json_string(json, "type", contents_type_name(contents));
    json_unsigned(json, "count", contents->count);
    json_scalar(json, "min", contents->min);
    json_scalar(json, "max", contents->max);
    json_scalar(json, "mean", contents->mean);
    json_unsigned_if(json, "nan", output->has_type, contents->nan);
    json_unsigned_if(json, "inf", output->has_type, contents->inf);
    json_unsigned_if(json, "new_nan", output->has_type, output->new_nan);
}

void json_outputs_as_tags(struct json *json, const struct dispatch_list *list)
{
    json_open(json, "tags", '[');
    for (size_t i = 0; i < list->dispatches.count; i++) {
        const struct listed_dispatch *item = &list->dispatches.items[i];
        for (size_t k = 0; k < item->outputs.count; k++) {
            json_open(json, NULL, '{');
            json_string(json, "tag", ARRAY_TAG);
            json_unsigned(json, "dispatch", item->number);
            json_string(json, "kernel", item->kernel);
            json_output_members(json, &item->outputs.items[k]);
            json_unsigned(json, "dropped", 0);
            json_close(json, '}');
        }
    }
    json_close(json, ']');
}

void json_extent_of_recording(struct json *json, const struct recording *recording,
                              const struct dispatch_list *list)
{
    json_bool(json, "complete", !recording->incomplete);
    json_open(json, "notes", '[');
    if (recording->incomplete)
        json_string(json, NULL, recording->incomplete);
    json_close(json, ']');
    json_unsigned(json, "dispatches_seen", list->unfiltered);
    json_unsigned(json, "measured", list->all.by_status[DISPATCH_RECORDED]);
}

void json_first_nan(struct json *json, const struct first_nan *first_nan)
{
    if (!first_nan->dispatch) {
        json_null(json, "first_nan");
        return;
    }
    const struct dispatch_output *output = first_nan->output;
    json_open(json, "first_nan", '{');
    json_unsigned(json, "dispatch", first_nan->dispatch->number);
    json_output_name(json, output);
    json_unsigned_if(json, "index", output->new_nan > 0, output->first_new_nan);
    json_bool(json, "in_input", first_nan->input != NULL);
    json_unsigned(json, "unmeasured_before", first_nan->earlier_unmeasured);
    json_close(json, '}');
}
