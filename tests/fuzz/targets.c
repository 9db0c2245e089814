#include "tests/fuzz/targets.h"

#include "gpu/compile/preprocess.h"
#include "gpu/spirv/passes/rewrite.h"
#include "trace/base/parse.h"
#include "trace/format/binary/saved.h"
#include "trace/open/open.h"
#include "trace/query/only.h"
#include "trace/report/access_report.h"
#include "trace/report/recording_report.h"
#include "trace/report/stalls_report.h"
#include "trace/tensor/export.h"

static FILE *sink(void)
{
    static FILE *out;
    return out = out ? out : fopen("/dev/null", "w");
}

static char *as_string(const uint8_t *bytes, size_t size)
{
    char *text = calloc(size + 1, 1);
    return size ? memcpy(text, bytes, size) : text;
}

static void print_tag_views(struct printer *printer, const struct scope *scope, const struct tag_summary *tag)
{
    struct histogram_options options = {.bins = 5, .logarithmic = tag->entries.count % 2};
    struct histogram entries = {0}, device = {0};
    if (histogram_of_entries(printer->task, scope->trace, scope->selection, tag, &options, &entries) &&
        (!tag->histogram || histogram_of_device(printer->task, tag->histogram, &options, &device)))
        print_histograms(printer, tag->name, &entries, tag->histogram ? &device : NULL);
    histogram_free(&entries);
    histogram_free(&device);
}

static void print_tensor_views(struct printer *printer, const struct scope *scope, const char *name)
{
    struct tensor tensor = {0};
    const struct dispatch *dispatch = last_dispatch_with(printer->task, scope, name, &(size_t){0});
    if (dispatch && tensor_build(printer->task, scope, dispatch, name, &tensor) &&
        axes_volume(&tensor.shape.axes) < 1 << 12) {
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
    if (summarise(task, scope, &summary) &&
        index_whole_threads(task, scope->trace, scope->selection, &index) &&
        diff_traces(task, (struct scope[]){*other, *scope}, &(struct tolerance){0}, 4, &diff)) {
        print_summary(&printer, scope, &summary, true);
        print_summary_json(&printer, scope, &summary);
        print_entries(&printer, scope, &index, index.count % 4, index.count % 3 == 0);
        print_pivot(&printer, scope, &index, DUMP_CSV);
        print_diff(&printer, &diff);
        print_diff_json(&printer, &diff);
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

/* It is compared with a copy in which one byte differs. */
static void read_trace(const uint8_t *bytes, size_t size)
{
    struct task task = {0};
    uint8_t *changed = (uint8_t *)as_string(bytes, size);
    changed[size ? bytes[size - 1] * size / 256 : 0]++;
    struct trace *trace = trace_open_bytes(&task, "a", bytes, size, NULL);
    struct trace *other = trace ? trace_open_bytes(&(struct task){0}, "b", changed, size, NULL) : NULL;
    if (trace)
        analyse(&task, &(struct scope){.trace = trace}, &(struct scope){.trace = other ? other : trace});
    trace_free(trace);
    trace_free(other);
    free(changed);
}

/* The first line is the pattern. */
static void read_with_pattern(const uint8_t *bytes, size_t size)
{
    struct task task = {0};
    char *pattern = as_string(bytes, size);
    pattern[strcspn(pattern, "\n")] = '\0';
    struct open_options options = {.pattern = pattern,
                                   .size = {size % 2 * 64, size % 2 * 2, size % 2},
                                   .group_size = {size / 2 % 2 * 32, size / 2 % 2, size / 2 % 2}};
    struct trace *trace = trace_open_bytes(&task, "a", bytes, size, &options);
    if (trace)
        analyse(&task, &(struct scope){.trace = trace}, &(struct scope){.trace = trace});
    trace_free(trace);
    free(pattern);
}

static void read_manifest(const uint8_t *bytes, size_t size)
{
    struct task task = {0};
    struct printer printer = {.task = &task, .out = sink()};
    struct brief folder = brief("%.90s/tests/fixtures/v1-recording", getenv("ROOT"));
    struct recording twice[2] = {{.folder = folder.text}, {.folder = folder.text}};
    struct recording_diff diff = {0};
    char *text = as_string(bytes, size);
    if (manifest_parse(&task, text, &twice[0]) && recording_open(&task, folder.text, &twice[1]) &&
        diff_recordings(&task, twice, NULL, &diff)) {
        print_recording_diff(&printer, &diff);
        print_recording(&printer, twice);
        print_recording_json(&printer, twice);
    }
    printer_finish(&printer);
    free(diff.pairs.items);
    recording_free(&twice[0]);
    recording_free(&twice[1]);
    free(text);
}

static void read_profile(const uint8_t *bytes, size_t size)
{
    struct task task = {0};
    struct printer printer = {.task = &task, .out = sink()};
    struct profile profiles[2] = {0};
    struct profile_diff diff = {0};
    profile_recognises(&(struct input){.bytes = bytes, .size = size});
    if (profile_read(&task, "a", &(struct input){.bytes = bytes, .size = size}, &profiles[0])) {
        print_profile(&printer, profiles);
        print_profile_json(&printer, profiles);
    }
    if (task_running(&task) &&
        profile_read(&task, "b", &(struct input){.bytes = bytes, .size = size - size / 8}, &profiles[1]) &&
        diff_profiles(&task, profiles, &diff)) {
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

/* The vectorised path and the plain evaluator must agree on whatever parses. */
static void apply_filter(struct task *task, const struct filter *filter, struct trace *trace)
{
    uint64_t *selection = select_matching(task, trace, filter, NULL);
    for (uint32_t at = 0; selection && !(filter_uses(filter) & USES_HISTORY) && at < trace->position_count;
         at++) {
        struct entry entry = bit_test(trace->entries, at) ? entry_at(trace, at) : (struct entry){0};
        if (entry.dispatch &&
            bit_test(selection, at) != node_holds(filter, filter->root, &(struct subject){.entry = &entry}))
            abort();
    }
    free(selection);
}

static void read_filter(const uint8_t *bytes, size_t size)
{
    static struct trace *trace;
    struct task task = {0};
    if (!trace && !(trace = trace_open(
                        &task, brief("%.100s/tests/fixtures/v1-raw.bin.zst", getenv("ROOT")).text,
                        &(struct open_options){
                            .tags_path = brief("%.100s/tests/fixtures/v1.tags.json", getenv("ROOT")).text})))
        abort();
    char *text = as_string(bytes, size);
    struct filter *filter = filter_parse(&task, text, NULL);
    uint32_t header[GPUTRACE_HEADER_WORDS] = {0};
    if (filter) {
        apply_filter(&task, filter, trace);
        only_compile(&task, filter, trace->symbols.items[0], (uint32_t[]){8, 4, 2}, header, &(size_t){0});
    }
    struct axes axes = {3, {{"iter", 2}, {"M", 3}, {"N", 1}}};
    struct slice slice;
    if (slice_parse(&(struct task){0}, &axes, text, 2, &slice, &(size_t){0})) {
        struct placement placement = slice_placement(&slice, &axes);
        if (nth_cell(&placement, placement.count - 1) >= axes_volume(&axes))
            abort();
    }
    split_declaration(&(struct task){0}, text, &(size_t){0}, &axes);
    array_parse_text(text, &(struct array){0});
    parse_extent32(text, header);
    scalar_parse(text, size % TYPE_COUNT, &(struct scalar){0});
    filter_free(filter);
    free(text);
}

static void read_source(const uint8_t *bytes, size_t size)
{
    char *text = as_string(bytes, size);
    struct preprocessed result;
    preprocess(&(struct task){0}, "kernel.comp", text, NULL, &result);
    preprocessed_free(&result);
    free(text);
}

static void read_spirv(const uint8_t *bytes, size_t size)
{
    struct specialisation given = {.text = "7"};
    struct kernel_interface kernel;
    char *aligned = as_string(bytes, size);
    struct task task = {0};
    struct symbols symbols = {0};
    struct rewritten result = {0};
    const uint32_t *words = (const uint32_t *)(void *)aligned;
    spirv_may_log(words, size / 4);
    if (spirv_reflect(&task, (uint8_t *)aligned, size, NULL, &(specialisation_list){&given, size / 4 % 2, 1},
                      &kernel))
        spirv_rewrite(&task, words, size / 4, &kernel,
                      &(struct rewrite_options){.watches = WATCH_NAN | WATCH_ACCESS | WATCH_RACES}, &symbols,
                      &result);
    free(result.words.items);
    symbols_free(&symbols);
    kernel_interface_free(&kernel);
    free(aligned);
}

/* The trace formats differ in their seeds. */
const struct fuzz_target fuzz_targets[] = {
    {"saved", read_trace},       {"raw", read_trace},
    {"metal", read_trace},       {"npy", read_trace},
    {"log", read_trace},         {"csv", read_trace},
    {"json", read_trace},        {"pattern", read_with_pattern},
    {"manifest", read_manifest}, {"tags", read_tags},
    {"filter", read_filter},     {"source", read_source},
    {"spirv", read_spirv},       {"profile", read_profile},
    {"sass", read_profile},      {0},
};
