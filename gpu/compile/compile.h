/* Makes a SPIR-V module and its symbols from a kernel's file, which holds either source or SPIR-V already. */
#pragma once

#include "gpu/compile/preprocess.h"
#include "trace/base/input.h"

struct compile_options {
    const char
        *compiler; /* if NULL, it goes by GPUTRACE_COMPILER, and then tries glslc and glslangValidator */
    const char *target_env; /* NULL for vulkan1.1 */
    string_list defines, include_dirs;
};

struct kernel {
    const char *name; /* the last part of its path */
    struct input spirv;
    bool is_from_source; /* it was compiled here, and not given as SPIR-V */
    struct symbols symbols;
    struct text messages; /* lines from the preprocessor and the compiler */
};

/* `text` is the GLSL or HLSL in the file at `path`. Free the kernel even on failure, after showing its
 * messages. */
bool kernel_compile(struct task *task, const char *path, const char *text,
                    const struct compile_options *options, struct kernel *kernel);

/* The same for a file, which may also be SPIR-V. That gets its symbols from a .tags.json beside it. */
bool kernel_load(struct task *task, const char *path, const struct compile_options *options,
                 struct kernel *kernel);
void kernel_free(struct kernel *kernel);
