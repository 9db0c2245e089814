/* The fuzz targets. Each feeds its bytes to a parser and, if that accepts them, runs everything that would
 * use the result. Spare bits of the input, such as its size, choose among options. */
#include "tests/fuzz/targets.h"

#include "gpu/compile/preprocess.h"
#include "gpu/spirv/passes/rewrite.h"
#include "gpu/spirv/steps/instrument.h"
#include "tests/fuzz/step_target.h"
#include "trace/base/parse.h"
#include "trace/base/path.h"
#include "trace/format/binary/saved.h"
#include "trace/open/open.h"
#include "trace/query/only.h"
#include "trace/query/zone_bounds.h"
#include "trace/report/access_report.h"
#include "trace/report/diff_json.h"
#include "trace/report/diff_report.h"
#include "trace/report/entries_report.h"
#include "trace/report/histogram_report.h"
#include "trace/report/pivot_report.h"
#include "trace/report/profile_diff_report.h"
#include "trace/report/recording_diff_report.h"
#include "trace/report/recording_report.h"
#include "trace/report/stalls_json.h"
#include "trace/report/stalls_report.h"
#include "trace/report/summary_report.h"
#include "trace/report/tensor_report.h"
#include "trace/tensor/export.h"

/* Where reports go. */
static FILE *sink(void)
{
    static FILE *out;
    if (!out)
        out = fopen("/dev/null", "w");
    return out;
}

/* A copy that is aligned and ends in a NUL. The caller frees it. */
static char *as_string(const uint8_t *bytes, size_t size)
{
    char *text = calloc(size + 1, 1);
    if (size > 0)
        memcpy(text, bytes, size);
    return text;
}

static struct path fixture_path(const char *name)
{
    return path_in(getenv("ROOT"), brief("tests/fixtures/%s", name).text);
}

/* ---- Traces ---- */

static void print_tag_views(struct printer *printer, const struct scope *scope, const struct tag_summary *tag)
{
    struct histogram_options options = {.bins = 5, .logarithmic = tag->entries.count % 2};
    struct histogram entries = {0};
    struct histogram device = {0};
    histogram_of_entries(printer->task, scope->trace, scope->selection, tag, &options, &entries);
    if (task_running(printer->task) && tag->histogram)
        histogram_of_device(printer->task, tag->histogram, &options, &device);
    if (task_running(printer->task))
        print_histograms(printer, tag->name, &entries, tag->histogram ? &device : NULL);
    histogram_free(&entries);
    histogram_free(&device);
}

static void print_tensor_views(struct printer *printer, const struct scope *scope, const char *name)
{
    enum { MAX_PRINTED_ELEMENTS = 1 << 12 };
    struct tensor tensor = {0};
    size_t dispatches = 0;
    const struct dispatch *dispatch = last_dispatch_with(printer->task, scope, name, &dispatches);
    bool built = dispatch && tensor_build(printer->task, scope, dispatch, name, &tensor);
    if (built && axes_volume(&tensor.shape.axes) < MAX_PRINTED_ELEMENTS) {
        struct slice slice = default_slice(&tensor.shape);
        struct dense_slice dense;
        print_tensor(printer, &tensor, &slice);
        print_tensor_json(printer, &tensor, &slice);
        export_slice(printer->task, &tensor, &slice, &dense);
        dense_slice_free(&dense);
    }
    tensor_free(&tensor);
}

static void print_access_views(struct printer *printer, const struct scope *scope)
{
    struct accesses accesses;
    if (analyse_accesses(printer->task, scope, 0, &accesses)) {
        print_accesses(printer, scope->trace, &accesses);
        print_accesses_json(printer, &accesses);
    }
    for (size_t i = 0; i < accesses.sites.count; i++)
        if (accesses.sites.items[i].worst)
            draw_request(worst_request(&accesses, &accesses.sites.items[i]), &(struct request_picture){0});
    accesses_free(&accesses);
}

/* What a reader accepts, every analysis must cope with. */
static void analyse(struct task *task, const struct scope *scope, const struct scope *other)
{
    struct printer printer = {.task = task, .out = sink()};
    struct summary summary = {0};
    struct index index = {0};
    struct diff diff = {0};
    struct scope sides[2] = {*other, *scope};
    struct tolerance exact = {0};
    if (summarise(task, scope, &summary) && index_whole_threads(task, scope->trace, scope->selection, &index))
        diff_traces(task, sides, &exact, 4, &diff);

    if (task_running(task)) {
        print_summary(&printer, scope, &summary, true);
        print_summary_json(&printer, scope, &summary);
        print_entries(&printer, scope, &index, index.count % 4, index.count % 3 == 0);
        print_pivot(&printer, scope, &index, DUMP_CSV);
        print_diff(&printer, &diff);
        print_diff_json(&printer, &diff, NULL);
        print_access_views(&printer, scope);
        if (summary.tags.count)
            print_tag_views(&printer, scope, LIST_LAST(&summary.tags));
        trace_save(task, scope->trace, scope->selection, "/dev/null");
        if (summary.tags.count)
            print_tensor_views(&printer, scope, summary.tags.items->name);
    }
    printer_finish(&printer);
    diff_free(&diff);
    index_free(&index);
    summary_free(&summary);
}

/* The trace is also compared with a copy in which one byte differs. The last byte chooses which. */
static void read_trace(const uint8_t *bytes, size_t size)
{
    struct task task = {0};
    struct trace *trace = trace_open_bytes(&task, "a", bytes, size, NULL);
    if (!trace)
        return;

    uint8_t *changed = (uint8_t *)as_string(bytes, size);
    changed[bytes[size - 1] * size / 256]++;
    struct task other_task = {0};
    struct trace *other = trace_open_bytes(&other_task, "b", changed, size, NULL);

    analyse(&task, &(struct scope){.trace = trace}, &(struct scope){.trace = other ? other : trace});
    trace_free(trace);
    trace_free(other);
    free(changed);
}

/* The first line is the pattern, and the input's size says which of the grid's sizes are given. */
static void read_with_pattern(const uint8_t *bytes, size_t size)
{
    static const uint64_t grid[3] = {64, 2, 1};
    static const uint32_t group[3] = {32, 1, 1};
    char *pattern = as_string(bytes, size);
    pattern[strcspn(pattern, "\n")] = '\0';

    struct open_options options = {.pattern = pattern};
    if (size & 1)
        memcpy(options.size, grid, sizeof grid);
    if (size & 2)
        memcpy(options.group_size, group, sizeof group);

    struct task task = {0};
    struct trace *trace = trace_open_bytes(&task, "a", bytes, size, &options);
    if (trace)
        analyse(&task, &(struct scope){.trace = trace}, &(struct scope){.trace = trace});
    trace_free(trace);
    free(pattern);
}

/* ---- Recordings, profiles and files of tags ---- */

/* The input stands in for the manifest of a real recording, and is compared with that recording. */
static void read_manifest(const uint8_t *bytes, size_t size)
{
    struct task task = {0};
    struct printer printer = {.task = &task, .out = sink()};
    struct path folder = fixture_path("v1-recording");
    struct recording sides[2] = {{.folder = folder.text}, {.folder = folder.text}};
    struct recording_diff diff = {0};
    char *text = as_string(bytes, size);

    bool opened = manifest_parse(&task, text, &sides[0]) && recording_open(&task, folder.text, &sides[1]);
    if (opened && diff_recordings(&task, sides, &(struct recording_diff_options){0}, &diff)) {
        print_recording_diff(&printer, &diff);
        print_recording(&printer, &sides[0]);
        print_recording_json(&printer, &sides[0]);
    }

    printer_finish(&printer);
    recording_diff_free(&diff);
    recording_free(&sides[0]);
    recording_free(&sides[1]);
    free(text);
}

/* The profile is also compared with its own first seven eighths. */
static void read_profile(const uint8_t *bytes, size_t size)
{
    struct task task = {0};
    struct printer printer = {.task = &task, .out = sink()};
    struct profile profiles[2] = {0};
    struct profile_diff diff = {0};
    struct input whole = {.bytes = bytes, .size = size};
    struct input part = {.bytes = bytes, .size = size - size / 8};

    profile_recognises(&whole);
    if (profile_read(&task, "a", &whole, &profiles[0])) {
        print_profile(&printer, &profiles[0]);
        print_profile_json(&printer, &profiles[0]);
    }
    bool has_both = task_running(&task) && profile_read(&task, "b", &part, &profiles[1]);
    if (has_both && diff_profiles(&task, profiles, &diff)) {
        print_profile_diff(&printer, &diff);
        print_profile_diff_json(&printer, &diff);
    }
    printer_finish(&printer);
    profile_diff_free(&diff);
    profile_free(&profiles[0]);
    profile_free(&profiles[1]);
}

static void read_tags(const uint8_t *bytes, size_t size)
{
    struct task task = {0};
    struct symbols symbols = {0};
    struct json json = {0};
    char *text = decode_text(&task, &(struct input){.bytes = bytes, .size = size});
    if (text && symbols_parse(&task, text, strlen(text), &symbols))
        symbols_write(&json, &symbols);
    for (uint32_t location = 0; location < 20; location++)
        source_text(symbols_locate(&symbols, location));
    text_free(&json.text);
    symbols_free(&symbols);
    free(text);
}

/* ---- What users type ---- */

static struct trace *fixture_trace(void)
{
    static struct trace *trace;
    if (!trace) {
        struct task task = {0};
        struct path tags = fixture_path("v1.tags.json");
        struct open_options options = {.tags_path = tags.text};
        trace = trace_open(&task, fixture_path("v1-raw.bin.zst").text, &options);
        if (trace && !trace_bound_zones(&task, trace))
            abort();
    }
    if (!trace)
        abort();
    return trace;
}

/* The block filter and the plain evaluator must agree on every entry. */
static void check_selection(const struct filter *filter, const struct trace *trace, const uint64_t *selection)
{
    for (uint32_t position = 0; position < trace->position_count; position++) {
        if (!bit_test(trace->entries, position))
            continue;
        struct entry entry = entry_at(trace, position);
        bool holds = node_holds(filter, filter->root, &(struct subject){.entry = &entry});
        if (holds != bit_test(selection, position))
            abort();
    }
}

static void try_as_filter(const char *text)
{
    struct task task = {0};
    struct trace *trace = fixture_trace();
    struct filter *filter = filter_parse(&task, text, NULL);
    if (!filter)
        return;

    uint64_t *selection = select_matching(&task, trace, filter, NULL);
    if (selection && !(filter_uses(filter) & USES_HISTORY))
        check_selection(filter, trace, selection);
    free(selection);

    static const uint32_t group_size[3] = {8, 4, 2};
    uint32_t header[GPUTRACE_HEADER_WORDS] = {0};
    size_t error_offset;
    only_compile(&task, filter, trace->symbols.items[0], group_size, header, &error_offset);
    filter_free(filter);
}

/* A slice that parses must lie inside its tensor. */
static void try_as_slice(const char *text)
{
    struct task task = {0};
    struct axes axes = {.rank = 3, .of = {{"iter", 2}, {"M", 3}, {"N", 1}}};
    struct slice slice;
    size_t error_offset;
    if (!slice_parse(&task, &axes, text, 2, &slice, &error_offset))
        return;
    struct slice_layout slice_layout = lay_out_slice(&slice, &axes);
    if (nth_cell(&slice_layout, slice_layout.count - 1) >= axes_volume(&axes))
        abort();
}

/* The text is tried as a filter, and as each of the smaller languages of the command line. */
static void read_filter(const uint8_t *bytes, size_t size)
{
    char *text = as_string(bytes, size);
    try_as_filter(text);
    try_as_slice(text);
    split_declaration(&(struct task){0}, text, &(size_t){0}, &(struct axes){0});
    array_parse_text(text, &(struct array){0});
    parse_extent32(text, (uint32_t[3]){0});
    scalar_parse(text, size % TYPE_COUNT, &(struct scalar){0});
    free(text);
}

/* ---- Kernels ---- */

static void read_source(const uint8_t *bytes, size_t size)
{
    char *text = as_string(bytes, size);
    struct preprocessed result;
    preprocess(&(struct task){0}, "kernel.comp", text, NULL, &result);
    preprocessed_free(&result);
    free(text);
}

/* The module is reflected, with one specialisation constant set or with none, and then given every watch. It
 * is also made to record its steps. */
static void read_spirv(const uint8_t *bytes, size_t size)
{
    char *aligned = as_string(bytes, size);
    const uint32_t *words = (const uint32_t *)(void *)aligned;
    size_t word_count = size / sizeof *words;
    spirv_may_log(words, word_count);
    spirv_has_watches(words, word_count);

    struct specialisation given = {.text = "7"};
    specialisation_list constants = {.items = &given, .count = word_count % 2, .capacity = 1};
    struct rewrite_options options = {.watches = ~0u, .loop_limit = 1000};
    struct task task = {0};
    struct kernel_interface kernel;
    struct symbols symbols = {0};
    struct rewritten result = {0};
    if (spirv_reflect(&task, (uint8_t *)aligned, size, NULL, &constants, &kernel))
        spirv_rewrite(&task, words, word_count, &kernel, &options, &symbols, &result);

    word_list stepped = {0};
    site_plan plan = {0};
    struct step_rewrite_options for_steps = {.constants = &constants, .clamps_indices = true};
    if (task_running(&task))
        spirv_record_steps(&task, words, word_count, &kernel, &for_steps, &stepped, &plan);
    free(stepped.items);
    free(plan.items);
    rewritten_free(&result);
    symbols_free(&symbols);
    kernel_interface_free(&kernel);
    free(aligned);
}

/* Targets that share a function differ in their seeds, which run.sh makes. */
const struct fuzz_target fuzz_targets[] = {
    {"saved", read_trace},         {"raw", read_trace},
    {"metal", read_trace},         {"npy", read_trace},
    {"log", read_trace},           {"csv", read_trace},
    {"json", read_trace},          {"pattern", read_with_pattern},
    {"manifest", read_manifest},   {"tags", read_tags},
    {"filter", read_filter},       {"source", read_source},
    {"spirv", read_spirv},         {"profile", read_profile},
    {"sass", read_profile},        {"tools", read_trace},
    {"safetensors", read_trace},   {"npz", read_trace},
    {"steps", read_stepped_trace}, {0},
};
