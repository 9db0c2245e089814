/* Preprocesses a kernel into a temporary file, and runs glslc or glslangValidator on that. The compiler is a
 * child process, because the libraries behind it do not link on every distribution. */
#include "gpu/compile/compile.h"

#include "trace/base/output.h"
#include "trace/base/tool.h"

#include <errno.h>
#include <unistd.h>

/* ---- Running the compiler ---- */

struct compilation {
    struct task *task;
    const char *path; /* of the user's file */
    const struct compile_options *options;
    struct preprocessed source;
    struct scratch scratch;
};

/* NULL for GLSL, whose entry point is always main. */
static const char *hlsl_entry_point(const struct preprocessed *source)
{
    if (source->language != LANGUAGE_HLSL)
        return NULL;
    return source->entry_point.text[0] ? source->entry_point.text : "main";
}

/* Adds the arguments that the two compilers spell differently. */
static void add_language_arguments(const struct compilation *job, const char *compiler,
                                   argument_list *arguments)
{
    struct task *task = job->task;
    const char *target = job->options->target_env ? job->options->target_env : "vulkan1.1";
    const char *entry_point = hlsl_entry_point(&job->source);
    if (!strstr(base_name(compiler), "glslang")) {
        add_argument(task, arguments, "--target-env=", target);
        if (entry_point) {
            add_argument(task, arguments, "", "-xhlsl");
            add_argument(task, arguments, "-fentry-point=", entry_point);
        }
        return;
    }

    if (entry_point) {
        add_argument(task, arguments, "", "-D"); /* alone, it means HLSL */
        add_argument(task, arguments, "", "-e");
        add_argument(task, arguments, "", entry_point);
    }
    add_argument(task, arguments, "", "--quiet");
    add_argument(task, arguments, "", "--target-env");
    add_argument(task, arguments, "", target);
}

/* Returns what run_tool() does. */
static int run_compiler(const struct compilation *job, const char *compiler)
{
    struct task *task = job->task;
    const struct compile_options *options = job->options;
    argument_list arguments = {0};
    add_argument(task, &arguments, "", compiler);
    add_language_arguments(job, compiler, &arguments);
    for (size_t i = 0; i < options->defines.count; i++)
        add_argument(task, &arguments, "-D", options->defines.items[i]);
    for (size_t i = 0; i < options->include_dirs.count; i++)
        add_argument(task, &arguments, "-I", options->include_dirs.items[i]);
    add_argument(task, &arguments, "", "-g"); /* printf and the watches get their lines from this */
    add_argument(task, &arguments, "", "-o");
    add_argument(task, &arguments, "", job->scratch.paths[SCRATCH_OUTPUT]);
    add_argument(task, &arguments, "", job->scratch.paths[SCRATCH_INPUT]);
    return run_tool(task, &arguments, &job->scratch);
}

/* The compiler that the user named, or NULL. */
static const char *chosen_compiler(const struct compile_options *options)
{
    const char *name = options->compiler ? options->compiler : getenv("GPUTRACE_COMPILER");
    return name && *name ? name : NULL;
}

/* Appends what the compiler printed. The user never saw our copy of the source, so the messages name theirs.
 */
static void add_compiler_messages(const struct compilation *job, struct text *messages)
{
    struct task quiet = {0};
    char *log = read_text_file(&quiet, job->scratch.paths[SCRATCH_LOG]);
    const char *our_path = job->scratch.paths[SCRATCH_INPUT];
    const char *rest = log ? log : "";
    for (const char *found = strstr(rest, our_path); found; found = strstr(rest, our_path)) {
        text_format(messages, "%.*s%s", (int)(found - rest), rest, job->path);
        rest = found + strlen(our_path);
    }
    text_add(messages, rest);
    free(log);
}

static bool fail_to_compile(const struct compilation *job)
{
    const struct preprocessed *source = &job->source;
    bool may_lack_header = !source->includes_header && strstr(text_string(&source->code), "dbg");
    if (may_lack_header)
        return task_fail(job->task, GPUTRACE_E_INVALID, "%s does not compile: add #include \"%s\"", job->path,
                         language_infos[source->language].header);
    return task_fail(job->task, GPUTRACE_E_INVALID, "%s does not compile", job->path);
}

static bool compile_in_scratch(const struct compilation *job, struct kernel *kernel)
{
    struct task *task = job->task;
    if (!write_file(task, job->scratch.paths[SCRATCH_INPUT], job->source.code.bytes, job->source.code.length))
        return false;

    const char *chosen = chosen_compiler(job->options);
    const char *compiler = chosen ? chosen : "glslc";
    int result = run_compiler(job, compiler);
    if (result == ENOENT && !chosen)
        result = run_compiler(job, "glslangValidator");
    if (result > 0)
        return task_fail(task, GPUTRACE_E_DEVICE,
                         "cannot run the GLSL compiler %s (%s): install glslc or glslang-tools, or name one "
                         "with --compiler",
                         compiler, strerror(result));

    add_compiler_messages(job, &kernel->messages);
    if (result < 0)
        return fail_to_compile(job);
    if (!input_open(task, job->scratch.paths[SCRATCH_OUTPUT], &kernel->spirv))
        return task_blame(task, "the compiler wrote no SPIR-V");
    return true;
}

static bool compile_preprocessed(struct compilation *job, struct kernel *kernel)
{
    if (!language_infos[job->source.language].is_for_vulkan)
        return task_fail(job->task, GPUTRACE_E_INVALID,
                         "%s is %s, and `run` is for Vulkan: use `gputrace preprocess` and a host of "
                         "your own, as in the examples",
                         job->path, language_infos[job->source.language].name);
    if (!scratch_create(job->task, &job->scratch))
        return false;

    text_add(&kernel->messages, text_string(&job->source.notes));
    bool compiled = compile_in_scratch(job, kernel);
    scratch_remove(&job->scratch);
    return compiled;
}

bool kernel_compile(struct task *task, const char *path, const char *text,
                    const struct compile_options *options, struct kernel *kernel)
{
    *kernel = (struct kernel){.name = base_name(path), .is_from_source = true};
    struct compilation job = {.task = task, .path = path, .options = options};
    if (preprocess(task, path, text, &options->include_dirs, &job.source))
        compile_preprocessed(&job, kernel);

    kernel->symbols = job.source.symbols;
    job.source.symbols = (struct symbols){0};
    preprocessed_free(&job.source);
    return task_running(task);
}

/* ---- Loading a file ---- */

static bool is_spirv(const char *path, const struct input *input)
{
    enum { SPIRV_MAGIC = 0x07230203 }; /* this file is also built without SPIRV-Headers */
    return ends_with(path, ".spv") ||
           (input->size >= sizeof(uint32_t) && load_u32(input->bytes) == SPIRV_MAGIC);
}

/* For k.comp.spv, it looks for k.comp.tags.json and then k.tags.json. It is no error if there is neither. */
static bool load_tags_beside(struct task *task, const char *path, struct symbols *symbols)
{
    char *tags = tags_path_beside(task, path);
    if (tags && access(tags, F_OK) != 0) {
        char *stem = tags;
        stem[strlen(stem) - strlen(".tags.json")] = '\0';
        tags = tags_path_beside(task, stem);
        free(stem);
    }
    if (tags && access(tags, F_OK) == 0)
        symbols_load(task, tags, symbols);
    free(tags);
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
    if (is_spirv(path, &input)) {
        kernel->spirv = input;
        return load_tags_beside(task, path, &kernel->symbols);
    }

    char *text = decode_text(task, &input);
    input_close(&input);
    if (!text)
        return task_blame(task, input_name(path));
    bool compiled = kernel_compile(task, path, text, options, kernel);
    free(text);
    return compiled;
}

void kernel_free(struct kernel *kernel)
{
    input_close(&kernel->spirv);
    symbols_free(&kernel->symbols);
    text_free(&kernel->messages);
}
