// Just enough of CUDA for a C++ compiler to run the kernel of k.cu, a thread at a time. It checks the header's logic
// where there is no GPU, and writes the raw buffer to standard output.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <vector>

#define __device__
#define __global__
#define __forceinline__ inline
#define __launch_bounds__(threads)
using std::max;
using std::min;

#define VECTORS(T, name)                                                                                     \
    struct name##2 { T x, y; };                                                                              \
    struct name##3 { T x, y, z; };                                                                           \
    struct name##4 { T x, y, z, w; };                                                                        \
    inline name##2 make_##name##2(T x, T y) { return {x, y}; }                                               \
    inline name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }                                       \
    inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
VECTORS(int, int)
VECTORS(unsigned, uint)
VECTORS(float, float)
VECTORS(double, double)

struct __half { unsigned short bits; };
struct __nv_bfloat16 { unsigned short bits; };
struct __half2 { __half x, y; };

static uint3 gridDim = {2, 2, 1}, blockDim = {8, 2, 1}, blockIdx, threadIdx;
static const int warpSize = 4;

inline unsigned exchange(unsigned *word, unsigned value) { std::swap(*word, value); return value; }
inline unsigned atomicAdd(unsigned *word, unsigned value) { return exchange(word, *word + value); }
inline unsigned atomicMin(unsigned *word, unsigned value) { return exchange(word, min(*word, value)); }
inline unsigned atomicMax(unsigned *word, unsigned value) { return exchange(word, max(*word, value)); }
inline unsigned atomicCAS(unsigned *word, unsigned was, unsigned value) { return exchange(word, *word == was ? value : *word); }
inline float __uint_as_float(unsigned bits) { float x; memcpy(&x, &bits, 4); return x; }
inline unsigned __float_as_uint(float x) { unsigned bits; memcpy(&bits, &x, 4); return bits; }
inline int __clz(unsigned word) { return __builtin_clz(word); }
inline unsigned __umulhi(unsigned a, unsigned b) { return (unsigned long long)a * b >> 32; }
inline long long clock64() { return 1; }
inline size_t __cvta_generic_to_shared(const void *) { return 0; }

#include "k.cu"

int main()
{
    std::vector<uint4> buffer(1 << 17);
    float data[64] = {};
    buffer[0].x = buffer.size() * sizeof(uint4);
    for (unsigned t = 0; t < 64; t++) {
        blockIdx = {t / 16 % 2, t / 32, 0};
        threadIdx = {t % 8, t / 8 % 2, 0};
        example(data, buffer.data());
    }
    fwrite(buffer.data(), sizeof(uint4), buffer.size(), stdout);
}
