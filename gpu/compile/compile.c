/* The compiler is a child process: the libraries behind it do not link on every distribution. */
#include "gpu/compile/compile.h"

#include "trace/base/output.h"
#include "trace/base/tool.h"

#include <errno.h>
#include <unistd.h>

/* `entry_point` is NULL for GLSL. */
static int try_compiler(struct task *task, const char *compiler, const char *entry_point,
                        const struct compile_options *options, const struct scratch *scratch)
{
    argument_list list = {0}, *arguments = &list;
    const char *target = options->target_env ? options->target_env : "vulkan1.1";
    add_argument(task, arguments, "", compiler);
    if (strstr(base_name(compiler), "glslang")) {
        for (size_t i = 0; entry_point && i < 3; i++)
            add_argument(task, arguments, "", (const char *[]){"-D", "-e", entry_point}[i]);
        add_argument(task, arguments, "--quiet", "");
        add_argument(task, arguments, "--target-env", "");
        add_argument(task, arguments, "", target);
    } else {
        add_argument(task, arguments, "--target-env=", target);
        if (entry_point) {
            add_argument(task, arguments, "-xhlsl", "");
            add_argument(task, arguments, "-fentry-point=", entry_point);
        }
    }
    for (size_t i = 0; i < options->defines.count; i++)
        add_argument(task, arguments, "-D", options->defines.items[i]);
    for (size_t i = 0; i < options->include_dirs.count; i++)
        add_argument(task, arguments, "-I", options->include_dirs.items[i]);
    add_argument(task, arguments, "-g", ""); /* printf and the watches get their lines from this */
    add_argument(task, arguments, "-o", "");
    add_argument(task, arguments, "", scratch->paths[SCRATCH_OUTPUT]);
    add_argument(task, arguments, "", scratch->paths[SCRATCH_INPUT]);
    return run_tool(task, arguments, scratch);
}

/* The user never saw our copy of the source, so messages name theirs. */
static void add_log(struct kernel *kernel, const struct scratch *scratch, const char *path)
{
    struct task quiet = {0};
    char *log = read_text_file(&quiet, scratch->paths[SCRATCH_LOG]);
    const char *rest = log ? log : "";
    for (const char *found; (found = strstr(rest, scratch->paths[SCRATCH_INPUT]));
         rest = found + strlen(scratch->paths[SCRATCH_INPUT]))
        text_format(&kernel->messages, "%.*s%s", (int)(found - rest), rest, path);
    text_add(&kernel->messages, rest);
    free(log);
}

static bool compile(struct task *task, const char *path, const struct preprocessed *source,
                    const struct compile_options *options, const struct scratch *scratch,
                    struct kernel *kernel)
{
    const char *chosen = options->compiler ? options->compiler : getenv("GPUTRACE_COMPILER");
    chosen = chosen && *chosen ? chosen : NULL;
    if (!write_file(task, scratch->paths[SCRATCH_INPUT], source->code.bytes, source->code.length))
        return false;
    const char *entry_point = source->language != LANGUAGE_HLSL ? NULL
                              : *source->entry_point.text       ? source->entry_point.text
                                                                : "main";
    int result = try_compiler(task, chosen ? chosen : "glslc", entry_point, options, scratch);
    if (result == ENOENT && !chosen)
        result = try_compiler(task, "glslangValidator", entry_point, options, scratch);
    if (result > 0)
        return task_fail(task, GPUTRACE_E_DEVICE,
                         "cannot run the GLSL compiler %s (%s): install glslc or glslang-tools, or name one "
                         "with --compiler",
                         chosen ? chosen : "glslc", strerror(result));
    add_log(kernel, scratch, path);
    if (result < 0)
        return task_fail(task, GPUTRACE_E_INVALID, "%s does not compile%s", path,
                         source->includes_header || !strstr(text_string(&source->code), "dbg")
                             ? ""
                             : brief(": add #include \"%s\"", header_names[source->language]).text);
    return input_open(task, scratch->paths[SCRATCH_OUTPUT], &kernel->spirv) ||
           task_blame(task, "the compiler wrote no SPIR-V");
}

bool kernel_compile(struct task *task, const char *path, const char *text,
                    const struct compile_options *options, struct kernel *kernel)
{
    *kernel = (struct kernel){.name = base_name(path)};
    struct preprocessed source;
    struct scratch scratch;
    if (preprocess(task, path, text, &options->include_dirs, &source) && source.language > LANGUAGE_HLSL)
        task_fail(task, GPUTRACE_E_INVALID,
                  "%s is CUDA or OpenCL, and `run` is for Vulkan: use `gputrace preprocess` and a host of "
                  "your own, as in the examples",
                  path);
    if (task_running(task) && scratch_create(task, &scratch)) {
        text_add(&kernel->messages, text_string(&source.notes));
        compile(task, path, &source, options, &scratch, kernel);
        scratch_remove(&scratch);
    }
    kernel->symbols = source.symbols;
    source.symbols = (struct symbols){0};
    preprocessed_free(&source);
    return task_running(task);
}

/* For k.comp.spv, looks for k.comp.tags.json and then k.tags.json. */
static bool load_tags_beside(struct task *task, const char *path, struct symbols *symbols)
{
    char *tags = tags_path_beside(task, path), *shorter = NULL;
    if (tags && access(tags, F_OK) != 0) {
        tags[strlen(tags) - strlen(".tags.json")] = '\0';
        shorter = tags_path_beside(task, tags);
    }
    const char *found = shorter ? shorter : tags;
    if (task_running(task) && found && access(found, F_OK) == 0)
        symbols_load(task, found, symbols);
    free(tags);
    free(shorter);
    return task_running(task);
}

bool kernel_load(struct task *task, const char *path, const struct compile_options *options,
                 struct kernel *kernel)
{
    *kernel = (struct kernel){.name = base_name(path)};
    struct input input;
    if (!input_open(task, path, &input)) {
        input_close(&input);
        return task_blame(task, input_name(path));
    }
    if (ends_with(path, ".spv") || (input.size >= 4 && load_u32(input.bytes) == 0x07230203)) {
        kernel->spirv = input;
        return load_tags_beside(task, path, &kernel->symbols);
    }
    char *text = decode_text(task, &input);
    input_close(&input);
    bool ok = text ? kernel_compile(task, path, text, options, kernel) : task_blame(task, input_name(path));
    free(text);
    return ok;
}

void kernel_free(struct kernel *kernel)
{
    input_close(&kernel->spirv);
    symbols_free(&kernel->symbols);
    text_free(&kernel->messages);
}
