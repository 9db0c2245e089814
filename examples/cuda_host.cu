// Runs the kernel `example` on 16 x 4 threads, and saves its trace.
//
//     gputrace preprocess example.cu -o k.cu
//     nvcc -I. cuda_host.cu $(pkg-config --cflags --libs gputrace) -o host
//     ./host k.tags.json trace.bin
//
// For HIP, change each "cuda" to "hip", and build with hipcc.
#include "k.cu"

#include <gputrace.h>
#include <stdlib.h>
#include <vector>

static void require(bool ok, const char *message)
{
    if (!ok) {
        fprintf(stderr, "%s\n", message);
        exit(1);
    }
}

static void check(cudaError_t status)
{
    require(status == cudaSuccess, cudaGetErrorString(status));
}

static void check(gputrace_status status, const gputrace_error &error)
{
    require(status == GPUTRACE_OK, error.message);
}

static void *upload(const void *bytes, size_t size)
{
    void *memory;
    check(cudaMalloc(&memory, size));
    check(cudaMemcpy(memory, bytes, size, cudaMemcpyHostToDevice));
    return memory;
}

int main(int argc, char **argv)
{
    require(argc == 3, "usage: host TAGS.json TRACE");

    // Size and initialise the debug buffer.
    std::vector<char> bytes(gputrace_buffer_size(10000));
    gputrace_buffer_init(bytes.data(), bytes.size());

    float zeros[64] = {};
    void *data = upload(zeros, sizeof zeros);
    void *debug = upload(bytes.data(), bytes.size());
    example<<<dim3(2, 2), dim3(8, 2)>>>(static_cast<float *>(data), debug);
    check(cudaGetLastError());
    check(cudaMemcpy(bytes.data(), debug, bytes.size(), cudaMemcpyDeviceToHost));

    // Collect it, print it and save it.
    gputrace_trace *trace = nullptr;
    gputrace_error error = {};
    check(gputrace_trace_create("CUDA", &trace, &error), error);
    check(gputrace_trace_load_tags(trace, argv[1], &error), error);
    check(gputrace_trace_add(trace, bytes.data(), bytes.size(), "example", 0, &error), error);
    check(gputrace_trace_print(trace, GPUTRACE_REPORT_SUMMARY, nullptr, stdout, &error), error);
    check(gputrace_trace_save(trace, argv[2], &error), error);
    gputrace_trace_close(trace);
}
