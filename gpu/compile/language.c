/* The table of languages, and how a source file's is told. */
#include "gpu/compile/language.h"

#include "trace/base/text.h"

const struct language_info language_infos[LANGUAGE_COUNT] = {
    [LANGUAGE_GLSL] = {"GLSL", "gputrace.glsl", {".glsl"}, .is_for_vulkan = true},
    [LANGUAGE_HLSL] = {"HLSL", "gputrace.hlsl", {".hlsl", ".hlsli"}, .is_for_vulkan = true},
    [LANGUAGE_CUDA] = {"CUDA or HIP", "gputrace.cuh", {".cu", ".cuh", ".hip"}, .is_for_vulkan = false},
    [LANGUAGE_OPENCL] = {"OpenCL", "gputrace.cl", {".cl", ".clh"}, .is_for_vulkan = false},
    [LANGUAGE_METAL] = {"Metal", "gputrace.metal", {".metal"}, .is_for_vulkan = false},
};

static bool has_extension_of(const char *path, const struct language_info *info)
{
    for (size_t i = 0; i < COUNT_OF(info->extensions); i++)
        if (info->extensions[i] && ends_with(path, info->extensions[i]))
            return true;
    return false;
}

static bool names_header_of(const char *text, const struct language_info *info)
{
    return strstr(text, brief("%s\"", info->header).text) || strstr(text, brief("%s>", info->header).text);
}

enum language language_of(const char *path, const char *text)
{
    for (enum language language = 0; language < LANGUAGE_COUNT; language++)
        if (has_extension_of(path, &language_infos[language]))
            return language;
    for (enum language language = 0; language < LANGUAGE_COUNT; language++)
        if (names_header_of(text, &language_infos[language]))
            return language;
    return LANGUAGE_GLSL;
}
