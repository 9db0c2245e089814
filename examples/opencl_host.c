/* Runs the kernel `example` of an OpenCL source on 16 x 4 threads, and saves its trace.
 *
 *     gputrace preprocess example.cl -o k.cl
 *     cc opencl_host.c $(pkg-config --cflags --libs gputrace OpenCL) -o host
 *     ./host k.cl k.tags.json trace.bin
 */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <gputrace.h>
#include <stdlib.h>

static void require(bool ok, const char *message)
{
    if (!ok) {
        fprintf(stderr, "%s\n", message);
        exit(1);
    }
}

/* Returns the text of a file, in a buffer that the next call reuses. */
static const char *read_source(const char *path)
{
    static char text[1 << 20];
    FILE *file = fopen(path, "r");
    require(file != NULL, "cannot open the kernel");
    size_t length = fread(text, 1, sizeof text - 1, file);
    require(length > 0 && feof(file), "the kernel is empty, unreadable or too long");
    text[length] = '\0';
    fclose(file);
    return text;
}

static cl_kernel build_kernel(cl_context context, cl_device_id device, const char *path)
{
    const char *source = read_source(path);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    cl_int status = clBuildProgram(program, 1, &device, "", NULL, NULL);

    static char build_log[1 << 20];
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof build_log, build_log, NULL);
    require(status == CL_SUCCESS, build_log);
    return clCreateKernel(program, "example", NULL);
}

/* Runs the kernel with `bytes` as its debug buffer, and reads them back. */
static void run_kernel(const char *path, void *bytes, size_t size)
{
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    require(clGetPlatformIDs(1, &platform, NULL) == CL_SUCCESS, "no OpenCL platform");
    require(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) == CL_SUCCESS, "no OpenCL device");
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_kernel kernel = build_kernel(context, device, path);

    /* The debug buffer is the kernel's last argument. */
    float zeros[64] = {0};
    cl_mem data = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof zeros, zeros, NULL);
    cl_mem debug = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, bytes, NULL);
    require(clSetKernelArg(kernel, 0, sizeof(cl_mem), &data) == CL_SUCCESS, "cannot pass the data");
    require(clSetKernelArg(kernel, 1, sizeof(cl_mem), &debug) == CL_SUCCESS, "cannot pass the debug buffer");

    const size_t threads[] = {16, 4}, group_size[] = {8, 2};
    cl_int status = clEnqueueNDRangeKernel(queue, kernel, 2, NULL, threads, group_size, 0, NULL, NULL);
    require(status == CL_SUCCESS, "the kernel did not run");
    status = clEnqueueReadBuffer(queue, debug, CL_TRUE, 0, size, bytes, 0, NULL, NULL);
    require(status == CL_SUCCESS, "cannot read the debug buffer back");
}

static void check(gputrace_status status, const gputrace_error *error)
{
    require(status == GPUTRACE_OK, error->message);
}

int main(int argc, char **argv)
{
    require(argc == 4, "usage: host KERNEL.cl TAGS.json TRACE");

    /* Size and initialise the debug buffer. */
    size_t size = gputrace_buffer_size(10000);
    void *bytes = calloc(size, 1);
    require(bytes != NULL, "out of memory");
    gputrace_buffer_init(bytes, size);

    run_kernel(argv[1], bytes, size);

    /* Collect it, print it and save it. */
    gputrace_trace *trace = NULL;
    gputrace_error error = {0};
    check(gputrace_trace_create("OpenCL", &trace, &error), &error);
    check(gputrace_trace_load_tags(trace, argv[2], &error), &error);
    check(gputrace_trace_add(trace, bytes, size, "example", 0, &error), &error);
    check(gputrace_trace_print(trace, GPUTRACE_REPORT_SUMMARY, NULL, stdout, &error), &error);
    check(gputrace_trace_save(trace, argv[3], &error), &error);
    gputrace_trace_close(trace);
    free(bytes);
    return 0;
}
