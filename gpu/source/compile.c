/* The compiler is a child process: the libraries behind it do not link on every distribution. */
#include "gpu/source/compile.h"

#include "trace/base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

enum { SOURCE, MODULE, LOG, SCRATCH_FILES };

struct scratch {
    char folder[1024];
    char paths[SCRATCH_FILES][1040];
    const char *hlsl_entry_point; /* NULL for GLSL */
};

static bool scratch_create(struct task *task, struct scratch *scratch)
{
    static const char *const names[SCRATCH_FILES] = {"kernel.comp", "kernel.spv", "log"};
    const char *base = getenv("TMPDIR");
    snprintf(scratch->folder, sizeof scratch->folder, "%s/gputrace-XXXXXX", base && *base ? base : "/tmp");
    if (!mkdtemp(scratch->folder))
        return task_fail(task, GPUTRACE_E_IO, "cannot make %s: %s; set TMPDIR", scratch->folder,
                         strerror(errno));
    for (size_t i = 0; i < SCRATCH_FILES; i++)
        snprintf(scratch->paths[i], sizeof scratch->paths[i], "%s/%s", scratch->folder, names[i]);
    return true;
}

static void scratch_remove(const struct scratch *scratch)
{
    for (size_t i = 0; i < SCRATCH_FILES; i++)
        unlink(scratch->paths[i]);
    rmdir(scratch->folder);
}

typedef LIST(char *) argument_list;

static void add_argument(struct task *task, argument_list *arguments, const char *prefix, const char *rest)
{
    struct text argument = {0};
    text_format(&argument, "%s%s", prefix, rest);
    if (argument.failed ? !task_out_of_memory(task) : !LIST_PUSH(task, arguments, argument.bytes))
        text_free(&argument);
}

static bool build_arguments(struct task *task, const char *compiler, const struct compile_options *options,
                            const struct scratch *scratch, argument_list *arguments)
{
    const char *target = options->target_env ? options->target_env : "vulkan1.1";
    add_argument(task, arguments, "", compiler);
    const char *entry_point = scratch->hlsl_entry_point;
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
    add_argument(task, arguments, "", scratch->paths[MODULE]);
    add_argument(task, arguments, "", scratch->paths[SOURCE]);
    return LIST_PUSH(task, arguments, NULL) && task_running(task);
}

/* Returns 0, an errno if it could not start, or -1 if it failed. */
static int run_compiler(char *const arguments[], const char *log)
{
    posix_spawn_file_actions_t actions;
    pid_t child;
    int error = posix_spawn_file_actions_init(&actions), status = 0;
    if (error)
        return error;
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    error = posix_spawnp(&child, arguments[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    while (!error && waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    return error ? error : status ? -1 : 0;
}

static int try_compiler(struct task *task, const char *compiler, const struct compile_options *options,
                        const struct scratch *scratch)
{
    argument_list arguments = {0};
    int result = build_arguments(task, compiler, options, scratch, &arguments)
                     ? run_compiler(arguments.items, scratch->paths[LOG])
                     : ENOMEM;
    for (size_t i = 0; i < arguments.count; i++)
        free(arguments.items[i]);
    free(arguments.items);
    return result;
}

/* The user never saw our copy of the source, so messages name theirs. */
static void add_log(struct kernel *kernel, const struct scratch *scratch, const char *path)
{
    struct task quiet = {0};
    char *log = read_text_file(&quiet, scratch->paths[LOG]);
    const char *rest = log ? log : "";
    for (const char *found; (found = strstr(rest, scratch->paths[SOURCE]));
         rest = found + strlen(scratch->paths[SOURCE]))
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
    if (!write_file(task, scratch->paths[SOURCE], source->code.bytes, source->code.length))
        return false;
    int result = try_compiler(task, chosen ? chosen : "glslc", options, scratch);
    if (result == ENOENT && !chosen)
        result = try_compiler(task, "glslangValidator", options, scratch);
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
    return input_open(task, scratch->paths[MODULE], &kernel->spirv) ||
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
        scratch.hlsl_entry_point = source.language != LANGUAGE_HLSL ? NULL
                                   : *source.entry_point.text       ? source.entry_point.text
                                                                    : "main";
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
