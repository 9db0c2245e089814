/* The languages that kernels are written in. */
#pragma once

#include "trace/base/common.h"

enum language {
    LANGUAGE_GLSL,
    LANGUAGE_HLSL,
    LANGUAGE_CUDA,
    LANGUAGE_OPENCL,
    LANGUAGE_METAL,
    LANGUAGE_COUNT
};

struct language_info {
    const char *name;
    const char *header;        /* ours, for kernels in that language */
    const char *extensions[3]; /* of its files; the later ones may be NULL */
    bool is_for_vulkan;
};

extern const struct language_info language_infos[LANGUAGE_COUNT];

/* It goes by the file's extension, or else by the header that its text names. GLSL is the default. */
enum language language_of(const char *path, const char *text);
