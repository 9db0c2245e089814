/* The demos' data. It is made by integer arithmetic, so it is the same on every machine. */
#include "demo/demo.h"
#include "gpu/spirv/passes/watches.h"

/* Between -1 and 1. */
static float noise(size_t seed)
{
    uint32_t x = (uint32_t)seed * 0x9E3779B1u + 0x7F4A7C15u;
    x = (x ^ x >> 15) * 0x85EBCA6Bu;
    return (float)((x ^ x >> 13) >> 21) / 1024 - 1;
}

/* Close to a sine wave between -1 and 1, with a period of 256. */
static float wave(size_t phase)
{
    int within = (int)(phase % 128);
    return (float)((phase % 256 < 128 ? 1 : -1) * within * (128 - within)) / 4096;
}

/* Each query attends to a key that drifts with its position. From row 48 on, the newest key of each window
 * has an outlier score, as happens in real models; that is where the bug bites. */
static void make_scores(size_t input, float *scores, size_t count)
{
    (void)input;
    for (size_t i = 0; i < count; i++) {
        size_t x = i % 64, y = i / 64;
        scores[i] = 1.5f * wave(9 * x + 5 * y) + wave(3 * x + 250 * y) + noise(i) / 4;
        if (x % 16 == 15)
            scores[i] = y >= 48 ? 96 + 4 * noise(i) : MIN(scores[i], MAX(scores[i - 1], scores[i - 15]));
    }
}

static void make_matrix(size_t input, float *values, size_t count)
{
    size_t width = input == 0 ? 56 : 60;
    for (size_t i = 0; i < count; i++)
        values[i] =
            0.25f + wave(7 * (i % width) + 5 * (i / width) + 64 * input) / 2 + noise(2 * i + input) / 8;
}

/* Activations, with an outlier in the last channel of each row. */
static void make_activations(size_t input, float *values, size_t count)
{
    (void)input;
    for (size_t i = 0; i < count; i++)
        values[i] = (i % 256 == 255 ? 4 : noise(i) / 2 + wave(3 * i) / 2) * (1 + (float)(i >> 8 & 15) / 16);
}

const struct demo demos[] = {
    {"softmax",
     "windowed attention whose exp() overflows into NaN",
     {4, 4, 1},
     {0},
     0,
     {4096},
     4096,
     make_scores,
     0},
    {"gemm",
     "a tiled matrix product that is wrong at its edge",
     {4, 4, 1},
     {60, 60, 56},
     3,
     {3360, 3360},
     3600,
     make_matrix,
     0},
    {"rmsnorm",
     "a reduction that leaves out one lane",
     {32, 1, 1},
     {0},
     0,
     {8192},
     8192,
     make_activations,
     0},
    {"reduce",
     "two sums that race for one shared array",
     {16, 1, 1},
     {0},
     0,
     {1024},
     1024,
     make_activations,
     WATCH_RACES},
    {"split-store",
     "a vec4 stored in halves: see `gputrace access`",
     {32, 1, 1},
     {0},
     0,
     {8192},
     8192,
     make_activations,
     0},
    {"transpose",
     "a tile with bank conflicts: see `gputrace access`",
     {2, 2, 1},
     {0},
     0,
     {4096},
     4096,
     make_activations,
     WATCH_ACCESS},
    {0},
};
