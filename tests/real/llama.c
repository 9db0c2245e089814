/* llama.cpp, on a model of two layers. Its kernels take minutes to compile. */
#include "tests/real/real.h"
#include "tests/support/spirv.h"

SUITE(llama);

#define LLAMA_HOME "\"$REAL/llama\""
#define LLAMA      LLAMA_HOME "/bin/llama-simple -n 2 -ngl 99 -m m.gguf Hello"

static void require_llama(void)
{
    require_from_conda_forge("$REAL/llama", "llama.cpp");
    setenv("GGML_VK_VISIBLE_DEVICES", "0", true); /* it passes over a CPU device otherwise */
    setenv("GGML_VK_DEBUG_MARKERS", "1", true);
    setenv("GALLIVM_PERF", "nopt", true); /* lavapipe then compiles faster */
}

/* Writes m.gguf, with a NaN in the tensor that is named; or with none, for "". */
static void write_model(const char *poisoned_tensor)
{
    require_llama();
    succeed(PYTHON "\"$ROOT/tests/real/tiny_model.py\" m.gguf %s", poisoned_tensor);
}

static void expect_same_text_and_exact_replay(void)
{
    const char *text;
    write_model("");
    cJSON *summary = expect_same_under_capture("--watch-nan", LLAMA, &text);
    expect_members(summary, "findings=[]");
    cr_expect_gt(number(summary, "dispatches"), 50);
    expect_exact_replay(LLAMA, text, 50);
}

Test(llama, it_gives_the_same_text_and_replays_exactly)
{
    expect_same_text_and_exact_replay();
}

/* There it uses cooperative matrices and device addresses. */
Test(llama, it_does_so_on_current_mesa_too)
{
    use_current_mesa();
    setenv("GGML_VK_DISABLE_COOPMAT2", "1", true);
    expect_same_text_and_exact_replay();
}

Test(llama, a_nan_in_a_weight_is_found_in_the_first_dispatch_that_reads_it)
{
    write_model("blk.1.ffn_up");
    succeed("gputrace capture --watch-nan -o t.bin -- " LLAMA);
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
Test(llama, it_has_no_race_and_two_harmless_reads)
{
    write_model("");
    const char *text;
    const cJSON *summary = expect_same_under_capture("--watch-all", LLAMA, &text);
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
static void expect_all_to_validate(word_list (*rewrite)(const uint32_t *words, size_t count))
{
    require_llama();
    size_t size;
    size_t modules = 0;
    succeed("cp \"$(find " LLAMA_HOME "/ -name 'libggml-vulkan.so*' | head -n 1)\" library");
    const uint32_t *words = (const uint32_t *)load("library", &size);
    size_t library_words = size / sizeof *words;

    for (size_t at = 0; at + SPIRV_HEADER_LENGTH < library_words; at++) {
        size_t count = module_length(words + at, library_words - at);
        word_list result = count ? rewrite(words + at, count) : (word_list){0};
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

Test(llama, each_of_its_kernels_still_validates)
{
    expect_all_to_validate(rewrite_words);
}

Test(llama, each_of_its_kernels_validates_when_it_records_steps)
{
    expect_all_to_validate(rewrite_for_steps);
}

/* The chain behind an element starts with the store of its recorded value, and gets back to an input. */
static void expect_to_step_through(const char *kernel, const char *output_binding)
{
    const cJSON *list = report(0, "gputrace dispatches rec --kernel '%s' --json", kernel);
    const char *dispatch = member(list, "dispatch_list.0.dispatch");
    const cJSON *why = report(0, "gputrace why rec --dispatch %s --binding %s --element 3 -o t.bin --json",
                              dispatch, output_binding);
    const cJSON *recorded = report(
        0, "gputrace dump rec --dispatch %s --binding %s --as f32 --where 'thread == 3' --format jsonl",
        dispatch, output_binding);
    cr_expect_str_eq(member(why, "chain.0.value"), member(recorded, "value"));
    cr_expect_gt(length(why, "chain"), 3);
    expect_members(why, "changed_outputs=false");
    expect_in(succeed("gputrace steps t.bin --thread %s", member(why, "chain.0.thread")), "barrier 1");
}

Test(llama, its_matrix_product_and_its_softmax_can_be_stepped)
{
    write_model("");
    succeed("gputrace record --kernel 'matmul|soft_max' -o rec -- " LLAMA_HOME
            "/bin/llama-bench -m m.gguf -p 16 -n 0 -r 1 -fa 0 --no-warmup");
    expect_to_step_through("matmul", "2");
    expect_to_step_through("soft_max", "3");
}
