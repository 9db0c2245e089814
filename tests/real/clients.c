/* `make test-clients`: real programs under `gputrace capture`. Their kernels take minutes to compile. */
#include "tests/support/spirv.h"

SUITE(clients);

#define LLAMA_HOME "\"$ROOT/build/real/llama\""
#define LLAMA      LLAMA_HOME "/bin/llama-simple -n 2 -ngl 99"
#define ON_VULKAN  "GGML_VK_VISIBLE_DEVICES=0 GGML_VK_DEBUG_MARKERS=1 "

static void require_llama(void)
{
    command_seconds = 1800;
    if (shell("test -x " LLAMA_HOME "/bin/llama-simple").status != 0)
        cr_skip_test("llama.cpp comes from conda-forge, which needs micromamba");
}

/* Writes m.gguf, with a NaN in the tensor that is named; or with none, for "". */
static void write_model(const char *poisoned_tensor)
{
    require_llama();
    succeed("\"$ROOT/build/real/venv/bin/python\" \"$ROOT/tests/real/tiny_model.py\" m.gguf %s",
            poisoned_tensor);
}

static const char *ffmpeg_with(const char *filter)
{
    return format("ffmpeg -v error -nostdin -init_hw_device vulkan=v -filter_hw_device v -f lavfi "
                  "-i testsrc2=s=160x120:d=0.2 -vf format=yuv420p,hwupload,%s,hwdownload,"
                  "format=yuv420p -f framemd5 -",
                  filter);
}

/* Expects ffmpeg to give the same frames under the NaN watch as without, and returns the summary. */
static cJSON *same_frames(const char *filter)
{
    const char *ffmpeg = ffmpeg_with(filter);
    const char *frames = succeed("%s", ffmpeg);
    cr_assert(count_of(frames, "\n0,") == 5, "%s", frames);
    cr_expect_str_eq(succeed("gputrace capture --watch-nan -o t.bin -- %s", ffmpeg), frames, "%s", filter);
    return report(0, "gputrace summary t.bin --json");
}

Test(clients, ffmpeg_gives_the_same_frames)
{
    expect_members(same_frames("gblur_vulkan"), "dispatches=10; complete=true; findings=[]");
    expect_members(same_frames("avgblur_vulkan"), "dispatches=10; complete=true; findings=[]");
    expect_members(same_frames("hflip_vulkan"), "dispatches=5; complete=true; findings=[]");
    expect_members(same_frames("scale_vulkan=w=100:h=80"), "dispatches=5; complete=true; findings=[]");
    expect_in(member(same_frames("libplacebo=w=200:h=100"), "notes"), "graphics stages ran untouched");
    /* This filter normalises the offset from the centre, which is zero at the centre. */
    expect_members(same_frames("chromaber_vulkan=dist_x=3"), "findings.0.message=0.0 / 0.0 gives nan");
}

Test(clients, llama_gives_the_same_text_and_no_finding)
{
    write_model("");
    cr_expect_str_eq(succeed(ON_VULKAN "gputrace capture --watch-nan -o t.bin -- " LLAMA " -m m.gguf Hello"),
                     succeed(ON_VULKAN LLAMA " -m m.gguf Hello"));
    cJSON *check = report(0, "gputrace summary t.bin --json");
    expect_members(check,
                   "complete=true; findings=[]; notes.0=nothing was recorded: no NaN was born or loaded, "
                   "and no logging call was reached");
    cr_expect(number(check, "dispatches") > 50);
}

Test(clients, a_nan_in_a_weight_is_found_in_the_first_dispatch_that_reads_it)
{
    write_model("blk.1.ffn_up");
    succeed(ON_VULKAN "gputrace capture --watch-nan -o t.bin -- " LLAMA " -m m.gguf Hello");
    cJSON *summary = report(0, "gputrace summary t.bin --json");
    expect_in(member(summary, "findings.0.kernel"), "mul_mat");
    expect_in(member(summary, "findings.0.message"), "arrives from binding 0");

    /* Three matrices of a layer are 128 x 64 floats, and are used in the order gate, up, down. */
    size_t dispatch = 0;
    const int up_of_second_layer = 3 + 2;
    for (int seen = 0; seen < up_of_second_layer && dispatch < length(summary, "dispatch_list"); dispatch++) {
        double range = number(summary, format("dispatch_list.%zu.bindings.0.range", dispatch));
        if (range == sizeof(float) * 128 * 64 &&
            number(summary, format("dispatch_list.%zu.bindings.0.buffer", dispatch)) == 0)
            seen++;
    }
    cr_expect(number(summary, "findings.0.dispatch") == (double)dispatch - 1);
}

/* With 9 tokens, the aligned matrix product loads a whole tile of 32 columns, and flash attention reads all 4
 * rows of a block of queries that has only one. Both throw the results away. */
Test(clients, llama_has_no_race_and_two_harmless_reads)
{
    write_model("");
    cr_expect_str_eq(
        succeed(ON_VULKAN "gputrace capture --watch-races -o t.bin -- " LLAMA " -m m.gguf Hello"),
        succeed(ON_VULKAN LLAMA " -m m.gguf Hello"));
    const cJSON *summary = report(0, "gputrace summary t.bin --json");
    expect_members(summary, "complete=true");
    cr_expect(number(summary, "dispatches") > 50);

    const cJSON *finding;
    cJSON_ArrayForEach (finding, cJSON_GetObjectItem(summary, "findings")) {
        const char *kind = member(finding, "kind");
        const char *kernel = member(finding, "kernel");
        const char *message = member(finding, "message");
        bool is_known =
            (strcmp(kind, "bounds") == 0 && strstr(kernel, "matmul") && strstr(kernel, "aligned")) ||
            (strcmp(kind, "unwritten") == 0 && strstr(kernel, "flash_attn"));
        cr_expect(is_known && strstr(message, " reads "), "%s: %s", kernel, message);
    }
}

enum { SPIRV_HEADER_LENGTH = 5 };

/* Returns the length of the module that starts at `words`, or 0 if none does. It ends with the first
 * OpFunctionEnd that no function follows. */
static size_t module_length(const uint32_t *words, size_t room)
{
    const uint32_t function_start = 5u << SpvWordCountShift | SpvOpFunction;
    uint32_t major_version = words[1] >> 16;
    if (words[0] != SpvMagicNumber || major_version != 1)
        return 0;

    size_t at = SPIRV_HEADER_LENGTH;
    while (at + 1 < room && word_count(words + at) > 0) {
        bool last = opcode(words + at) == SpvOpFunctionEnd && words[at + 1] != function_start;
        at += word_count(words + at);
        if (last)
            return at;
    }
    return 0;
}

/* They include KHR cooperative matrices and bfloat16, which are newer than Debian 12's SPIR-V headers. */
Test(clients, every_kernel_of_llama_still_validates)
{
    require_llama();
    size_t size;
    size_t modules = 0;
    succeed("cp \"$(find " LLAMA_HOME "/ -name 'libggml-vulkan.so*' | head -n 1)\" library");
    const uint32_t *words = (const uint32_t *)load("library", &size);
    size_t library_words = size / sizeof *words;

    for (size_t at = 0; at + SPIRV_HEADER_LENGTH < library_words; at++) {
        size_t count = module_length(words + at, library_words - at);
        word_list result = count ? rewrite_words(words + at, count) : (word_list){0};
        if (result.count) {
            save_bytes(format("%zu.in", modules), words + at, count * sizeof *words);
            save_bytes(format("%zu.out", modules++), result.items, result.count * sizeof *words);
        }
        free(result.items);
    }
    cr_log_info("%zu modules were rewritten", modules);
    cr_expect(modules > 500);
    cr_expect_str_empty(succeed("valid() { " LLAMA_HOME
                                "/bin/spirv-val --target-env vulkan1.3 --scalar-block-layout $1; };"
                                "for m in *.in; do valid ${m%%.in}.out 2>why || ! valid $m 2>/dev/null || "
                                "{ echo $m; head -n 3 why; }; done"));
}

static void expect_exact_replay(size_t least)
{
    cJSON *summary = report(0, "gputrace summary rec --json");
    cr_expect(number(summary, "dispatches") >= (double)least);
    expect_members(report(0, "gputrace replay rec --json"),
                   format("verified=%s; failed=0; skipped=0", member(summary, "dispatches_seen")));
}

Test(clients, every_dispatch_of_ffmpeg_replays_exactly)
{
    const char *ffmpeg = ffmpeg_with("gblur_vulkan");
    cr_expect_str_eq(succeed("gputrace record --max-per-kernel 0 -o rec -- %s", ffmpeg),
                     succeed("%s", ffmpeg));
    expect_exact_replay(10);
}

Test(clients, every_dispatch_of_llama_replays_exactly)
{
    write_model("");
    cr_expect_str_eq(
        succeed(ON_VULKAN "gputrace record --max-per-kernel 0 -o rec -- " LLAMA " -m m.gguf Hello"),
        succeed(ON_VULKAN LLAMA " -m m.gguf Hello"));
    expect_exact_replay(50);
}
