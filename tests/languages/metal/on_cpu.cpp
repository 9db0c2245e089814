// Runs the Metal kernel of k.metal as C++, a thread at a time, to check the header's logic where there is no Mac. The
// debug buffer comes from standard input, and goes to standard output.
//
// C++ cannot bind a variable by an attribute, so the test first turns each built-in at program scope into a reference
// to the variable of the attribute's name below.
#include <cstdio>
#include <vector>

#include <metal_stdlib>

#ifndef WIDTH
#define WIDTH 16
#endif

namespace builtin {
uint3 thread_position_in_grid;
uint3 threads_per_grid(WIDTH, 4, 1);
uint3 dispatch_threads_per_threadgroup(8, 2, 1);
uint threads_per_simdgroup = 4;
} // namespace builtin

#include "k.metal"

int main()
{
    std::vector<uint> buffer(1 << 20);
    buffer.resize(fread(buffer.data(), sizeof(uint), buffer.size(), stdin));
    float data[4 * WIDTH] = {};
    for (uint t = 4 * WIDTH; t-- > 0;) {
        builtin::thread_position_in_grid = uint3(t % WIDTH, t / WIDTH, 0);
        example(data, uint2(t % WIDTH, t / WIDTH), buffer.empty() ? nullptr : buffer.data());
    }
    fwrite(buffer.data(), sizeof(uint), buffer.size(), stdout);
}
