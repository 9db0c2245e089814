/* The list of demos, and their data. That starts from integer arithmetic, with no call to libm, so it is the
 * same on every machine. */
#include "demo/demo.h"
#include "gpu/spirv/passes/watches.h"

/* Returns a hash of the seed, as a number between -1 and 1. */
static float noise(size_t seed)
{
    uint32_t x = (uint32_t)seed * 0x9E3779B1u + 0x7F4A7C15u;
    x = (x ^ x >> 15) * 0x85EBCA6Bu;
    uint32_t top_11_bits = (x ^ x >> 13) >> 21;
    return (float)top_11_bits / 1024 - 1;
}

/* It is close to a sine wave between -1 and 1, and made of parabolas. */
static float wave(size_t phase)
{
    enum { PERIOD = 256, HALF = PERIOD / 2, PEAK = HALF * HALF / 4 };
    int within_half = (int)(phase % HALF);
    int height = within_half * (HALF - within_half);
    if (phase % PERIOD >= HALF)
        height = -height;
    return (float)height / PEAK;
}

/* Attention scores. Each query attends to a key that drifts with its position. In the later rows, the newest
 * key of each window has an outlier score, as happens in real models, and that is what exposes the bug. In
 * the earlier rows it is never the greatest. */
static void make_scores(size_t input, float *scores, size_t count)
{
    enum { WIDTH = 64, WINDOW = 16, FIRST_OUTLIER_ROW = 48 };
    (void)input;
    for (size_t i = 0; i < count; i++) {
        size_t x = i % WIDTH;
        size_t y = i / WIDTH;
        scores[i] = 1.5f * wave(9 * x + 5 * y) + wave(3 * x + 250 * y) + noise(i) / 4;
        if (x % WINDOW != WINDOW - 1)
            continue;

        if (y >= FIRST_OUTLIER_ROW) {
            scores[i] = 96 + 4 * noise(i);
        } else {
            float other = MAX(scores[i - 1], scores[i - (WINDOW - 1)]);
            scores[i] = MIN(scores[i], other);
        }
    }
}

/* The product is of an M x K matrix and a K x N one. */
enum { GEMM_M = 60, GEMM_N = 60, GEMM_K = 56 };

static void make_matrix(size_t input, float *values, size_t count)
{
    size_t width = input == 0 ? GEMM_K : GEMM_N;
    for (size_t i = 0; i < count; i++) {
        size_t x = i % width;
        size_t y = i / width;
        values[i] = 0.25f + wave(7 * x + 5 * y + 64 * input) / 2 + noise(2 * i + input) / 8;
    }
}

/* Activations, with an outlier in the last channel of each row. */
static void make_activations(size_t input, float *values, size_t count)
{
    enum { CHANNELS = 256 };
    (void)input;
    for (size_t i = 0; i < count; i++) {
        size_t row = i / CHANNELS;
        float row_scale = 1 + (float)(row % 16) / 16;
        float value = i % CHANNELS == CHANNELS - 1 ? 4 : noise(i) / 2 + wave(3 * i) / 2;
        values[i] = value * row_scale;
    }
}

const struct demo demos[] = {
    {
        .name = "softmax",
        .about = "windowed attention whose exp() overflows into NaN",
        .groups = {4, 4, 1},
        .input_counts = {4096},
        .output_count = 4096,
        .make_input = make_scores,
    },
    {
        .name = "gemm",
        .about = "a tiled matrix product that is wrong at its edge",
        .groups = {4, 4, 1},
        .push = {GEMM_M, GEMM_N, GEMM_K},
        .push_count = 3,
        .input_counts = {(size_t)GEMM_M * GEMM_K, (size_t)GEMM_K *GEMM_N},
        .output_count = (size_t)GEMM_M * GEMM_N,
        .make_input = make_matrix,
    },
    {
        .name = "rmsnorm",
        .about = "a reduction that leaves out one lane",
        .groups = {32, 1, 1},
        .input_counts = {8192},
        .output_count = 8192,
        .make_input = make_activations,
    },
    {
        .name = "reduce",
        .about = "two sums that race for one shared array",
        .groups = {16, 1, 1},
        .input_counts = {1024},
        .output_count = 1024,
        .make_input = make_activations,
        .watches = WATCH_RACES,
    },
    {
        .name = "split-store",
        .about = "a vec4 stored in halves: see `gputrace access`",
        .groups = {32, 1, 1},
        .input_counts = {8192},
        .output_count = 8192,
        .make_input = make_activations,
    },
    {
        .name = "transpose",
        .about = "a tile with bank conflicts: see `gputrace access`",
        .groups = {2, 2, 1},
        .input_counts = {4096},
        .output_count = 4096,
        .make_input = make_activations,
        .watches = WATCH_ACCESS,
    },
    {0},
};
