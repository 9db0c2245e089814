/* Reports the machine and the results of the checks, as text for a bug report and as JSON. */
#include "cli/doctor/checkup_report.h"

#include "trace/report/describe.h"

extern char **environ;

enum {
    LINE_WIDTH = 100,
    LABELLED_INDENT = 12,
    STATUS_WIDTH = 9,
    CHECK_NAME_WIDTH = 27,
    TOOL_NAME_WIDTH = 18
};

static const char *const status_names[CHECK_STATUSES] = {"passed", "failed", "skipped"};

/* ---- Text ---- */

/* Words after a label, which wrap. */
struct paragraph {
    struct printer *printer;
    const char *label;
    int column; /* 0 before the first word */
};

static void add_word(struct paragraph *paragraph, const char *word)
{
    struct printer *printer = paragraph->printer;
    int width = display_width(word);
    if (paragraph->column > 0 && paragraph->column + 1 + width <= LINE_WIDTH) {
        say(printer, STYLE_PLAIN, " %s", word);
        paragraph->column += 1 + width;
        return;
    }
    if (paragraph->column > 0)
        end_line(printer);
    say_label(printer, paragraph->column == 0 ? paragraph->label : "");
    say(printer, STYLE_PLAIN, "%s", word);
    paragraph->column = LABELLED_INDENT + width;
}

static void end_paragraph(const struct paragraph *paragraph)
{
    if (paragraph->column > 0)
        end_line(paragraph->printer);
}

/* Takes the next name from the inventory's layers. Returns false after the last. */
static bool next_layer(const char **cursor, struct brief *name)
{
    size_t length = strcspn(*cursor, " ");
    if ((*cursor)[length] == '\0')
        return false;
    *name = brief("%.*s", (int)length, *cursor);
    *cursor += length + 1;
    return true;
}

static void print_features(struct printer *printer, const struct device_facts *device, bool present)
{
    struct paragraph paragraph = {.printer = printer, .label = present ? "has" : "lacks"};
    for (const struct device_fact *feature = device->features; feature->name; feature++)
        if ((feature->value != 0) == present)
            add_word(&paragraph, feature->name);
    end_paragraph(&paragraph);
}

static void print_heap(struct printer *printer, const char *label, const struct memory_heap *heap)
{
    say_label(printer, label);
    say(printer, STYLE_PLAIN, "%s of %s memory", size_text(heap->bytes).text,
        heap->on_device ? "device" : "host");
    if (heap->host_visible)
        say(printer, STYLE_PLAIN, ", host-visible");
    if (heap->host_cached)
        say(printer, STYLE_PLAIN, ", host-cached");
    end_line(printer);
}

static void print_device(struct printer *printer, uint32_t number, const struct device_facts *device)
{
    end_line(printer);
    say(printer, STYLE_STRONG, "device %" PRIu32 ": %s", number, device->name.text);
    say_line(printer, STYLE_FAINT, "  (%s, %04" PRIx32 ":%04" PRIx32 ")", device->type, device->vendor_id,
             device->device_id);
    say_field(printer, "driver", STYLE_PLAIN, "%s%s%s; Vulkan %s", device->driver.text,
              *device->driver.text ? ", " : "", device->driver_version.text, device->vulkan_version.text);

    say_label(printer, "subgroup");
    say(printer, STYLE_PLAIN, "%" PRIu32 " threads", device->subgroup_size);
    if (device->least_subgroup_size < device->most_subgroup_size)
        say(printer, STYLE_PLAIN, ", or from %" PRIu32 " to %" PRIu32, device->least_subgroup_size,
            device->most_subgroup_size);
    end_line(printer);

    for (uint32_t i = 0; i < device->heap_count; i++)
        print_heap(printer, i == 0 ? "memory" : "", &device->heaps[i]);
    print_features(printer, device, true);
    print_features(printer, device, false);

    struct paragraph limits = {.printer = printer, .label = "limits"};
    for (const struct device_fact *limit = device->limits; limit->name; limit++)
        add_word(&limits, brief("%s=%" PRIu64, limit->name, limit->value).text);
    end_paragraph(&limits);
}

static void print_tools(struct printer *printer, const struct found_tool *tools)
{
    for (const struct found_tool *tool = tools; tool->name; tool++) {
        say_label(printer, tool == tools ? "tools" : "");
        say_padded(printer, STYLE_PLAIN, brief("%.120s ", tool->name).text, -TOOL_NAME_WIDTH);
        if (*tool->version.text)
            say_line(printer, STYLE_PLAIN, "%s", tool->version.text);
        else
            say_line(printer, STYLE_WARNING, "not found; it %s", tool->purpose);
    }
}

void print_machine(struct printer *printer, const struct machine *machine)
{
    const struct inventory *vulkan = &machine->vulkan;
    say(printer, STYLE_STRONG, "gputrace " GPUTRACE_VERSION);
    say_line(printer, STYLE_PLAIN, ", on %s", machine->system.text);
    print_tools(printer, machine->tools);
    say_field(printer, "our layer", STYLE_PLAIN, "%s",
              *machine->layer.text ? machine->layer.text : "not found");
    say_field(printer, "loader", STYLE_PLAIN, "%s",
              *vulkan->loader_version.text ? vulkan->loader_version.text : "not loaded");

    struct paragraph layers = {.printer = printer, .label = "layers"};
    struct brief name;
    for (const char *at = vulkan->layers; next_layer(&at, &name);)
        add_word(&layers, name.text);
    end_paragraph(&layers);

    struct paragraph settings = {.printer = printer, .label = "settings"};
    for (char **setting = environ; *setting; setting++)
        if (is_relevant_setting(*setting))
            add_word(&settings, *setting);
    end_paragraph(&settings);

    for (uint32_t i = 0; i < vulkan->device_count; i++)
        print_device(printer, i, &vulkan->devices[i]);
    end_line(printer);
}

void print_check_result(struct printer *printer, const struct check_result *result)
{
    static const enum style styles[CHECK_STATUSES] = {STYLE_GOOD, STYLE_BAD, STYLE_WARNING};
    say_padded(printer, styles[result->status], status_names[result->status], -STATUS_WIDTH);
    say_padded(printer, STYLE_STRONG, result->name, -CHECK_NAME_WIDTH);
    say_line(printer, result->status == CHECK_PASSED ? STYLE_FAINT : STYLE_PLAIN, "%s", result->detail);
}

void print_check_totals(struct printer *printer, const struct checkup *checkup)
{
    double seconds = 0;
    for (size_t i = 0; i < checkup->results.count; i++)
        seconds += checkup->results.items[i].seconds;
    const size_t *counts = checkup->counts;
    end_line(printer);
    say(printer, counts[CHECK_FAILED] ? STYLE_BAD : STYLE_GOOD, "%zu passed, %zu failed, %zu skipped",
        counts[CHECK_PASSED], counts[CHECK_FAILED], counts[CHECK_SKIPPED]);
    say_line(printer, STYLE_FAINT, ", in %.1f seconds", seconds);
}

/* ---- JSON ---- */

static void json_unless_empty(struct json *json, const char *key, const char *text)
{
    json_string(json, key, *text ? text : NULL);
}

static void json_heaps(struct json *json, const struct device_facts *device)
{
    json_open(json, "heaps", '[');
    for (uint32_t i = 0; i < device->heap_count; i++) {
        const struct memory_heap *heap = &device->heaps[i];
        json_open(json, NULL, '{');
        json_unsigned(json, "bytes", heap->bytes);
        json_bool(json, "device_local", heap->on_device);
        json_bool(json, "host_visible", heap->host_visible);
        json_bool(json, "host_cached", heap->host_cached);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void json_device(struct json *json, uint32_t number, const struct device_facts *device)
{
    json_open(json, NULL, '{');
    json_unsigned(json, "number", number);
    json_string(json, "name", device->name.text);
    json_string(json, "type", device->type);
    json_unsigned(json, "vendor_id", device->vendor_id);
    json_unsigned(json, "device_id", device->device_id);
    json_unless_empty(json, "driver", device->driver.text);
    json_string(json, "driver_version", device->driver_version.text);
    json_string(json, "vulkan_version", device->vulkan_version.text);
    json_unsigned_if(json, "subgroup_size", device->subgroup_size, device->subgroup_size);
    json_unsigned_if(json, "min_subgroup_size", device->least_subgroup_size, device->least_subgroup_size);
    json_unsigned_if(json, "max_subgroup_size", device->most_subgroup_size, device->most_subgroup_size);
    json_heaps(json, device);

    json_open(json, "features", '{');
    for (const struct device_fact *feature = device->features; feature->name; feature++)
        json_bool(json, feature->name, feature->value != 0);
    json_close(json, '}');
    json_open(json, "limits", '{');
    for (const struct device_fact *limit = device->limits; limit->name; limit++)
        json_unsigned(json, limit->name, limit->value);
    json_close(json, '}');
    json_close(json, '}');
}

static void json_software(struct json *json, const struct machine *machine)
{
    json_string(json, "version", GPUTRACE_VERSION);
    json_string(json, "system", machine->system.text);
    json_open(json, "tools", '[');
    for (const struct found_tool *tool = machine->tools; tool->name; tool++) {
        json_open(json, NULL, '{');
        json_string(json, "name", tool->name);
        json_unless_empty(json, "version", tool->version.text);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_unless_empty(json, "layer", machine->layer.text);
    json_unless_empty(json, "loader", machine->vulkan.loader_version.text);

    struct brief name;
    json_open(json, "other_layers", '[');
    for (const char *at = machine->vulkan.layers; next_layer(&at, &name);)
        json_string(json, NULL, name.text);
    json_close(json, ']');

    json_open(json, "settings", '[');
    for (char **setting = environ; *setting; setting++)
        if (is_relevant_setting(*setting))
            json_string(json, NULL, *setting);
    json_close(json, ']');
}

void print_checkup_json(struct printer *printer, const struct checkup *checkup)
{
    const struct inventory *vulkan = &checkup->machine->vulkan;
    struct json json = json_begin(printer);
    json_software(&json, checkup->machine);
    json_open(&json, "devices", '[');
    for (uint32_t i = 0; i < vulkan->device_count; i++)
        json_device(&json, i, &vulkan->devices[i]);
    json_close(&json, ']');
    json_unsigned_if(&json, "device", vulkan->has_chosen, vulkan->chosen);

    json_open(&json, "checks", '[');
    for (size_t i = 0; i < checkup->results.count; i++) {
        const struct check_result *result = &checkup->results.items[i];
        json_open(&json, NULL, '{');
        json_string(&json, "name", result->name);
        json_string(&json, "status", status_names[result->status]);
        json_string(&json, "detail", result->detail);
        json_close(&json, '}');
    }
    json_close(&json, ']');
    for (size_t status = 0; status < CHECK_STATUSES; status++)
        json_unsigned(&json, status_names[status], checkup->counts[status]);
    json_finish(printer, &json);
}
