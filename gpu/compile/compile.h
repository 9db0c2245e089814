/* From a kernel's source or SPIR-V file to a module and its names. */
#pragma once

#include "gpu/compile/preprocess.h"
#include "trace/base/input.h"

struct compile_options {
    const char *compiler;   /* NULL goes by GPUTRACE_COMPILER, then tries glslc and glslangValidator */
    const char *target_env; /* NULL for vulkan1.1 */
    string_list defines, include_dirs;
};

struct kernel {
    const char *name;
    struct input spirv;
    struct symbols symbols;
    struct text messages; /* lines from the preprocessor and the compiler */
};

/* Free the kernel even on failure, after showing its messages. */
bool kernel_compile(struct task *task, const char *path, const char *text,
                    const struct compile_options *options, struct kernel *kernel);

/* Takes GLSL, or SPIR-V with the names in the .tags.json beside it. */
bool kernel_load(struct task *task, const char *path, const struct compile_options *options,
                 struct kernel *kernel);
void kernel_free(struct kernel *kernel);
