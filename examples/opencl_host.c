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

static cl_kernel build_kernel(cl_context context, cl_device_id device, const char *path)
{
    static char text[1 << 20];
    FILE *file = fopen(path, "r");
    require(file && fread(text, 1, sizeof text - 1, file) && fclose(file) == 0, "cannot read the kernel");
    cl_program program = clCreateProgramWithSource(context, 1, &(const char *){text}, NULL, NULL);
    bool built = clBuildProgram(program, 1, &device, "", NULL, NULL) == CL_SUCCESS;
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof text, text, NULL);
    require(built, text);
    return clCreateKernel(program, "example", NULL);
}

int main(int argc, char **argv)
{
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    require(argc == 4, "usage: host KERNEL.cl TAGS.json TRACE");
    require(!clGetPlatformIDs(1, &platform, NULL) &&
                !clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL),
            "no OpenCL device");
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_kernel kernel = build_kernel(context, device, argv[1]);

    /* Size and initialise the debug buffer. */
    size_t size = gputrace_buffer_size(10000);
    void *bytes = calloc(size, 1);
    require(bytes, "out of memory");
    gputrace_buffer_init(bytes, size);

    cl_mem data = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof(float[64]), (float[64]){0}, NULL);
    cl_mem debug = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, bytes, NULL);
    require(!clSetKernelArg(kernel, 0, sizeof(cl_mem), &data) &&
                !clSetKernelArg(kernel, 1, sizeof(cl_mem), &debug) &&
                !clEnqueueNDRangeKernel(queue, kernel, 2, NULL, (size_t[]){16, 4}, (size_t[]){8, 2}, 0, NULL,
                                        NULL) &&
                !clEnqueueReadBuffer(queue, debug, CL_TRUE, 0, size, bytes, 0, NULL, NULL),
            "the kernel did not run");

    /* Collect it, print it and save it. */
    gputrace_trace *trace = NULL;
    gputrace_error error = {0};
    require(!gputrace_trace_create("OpenCL", &trace, &error) &&
                !gputrace_trace_load_tags(trace, argv[2], &error) &&
                !gputrace_trace_add(trace, bytes, size, "example", 0, &error) &&
                !gputrace_trace_print(trace, GPUTRACE_REPORT_SUMMARY, NULL, stdout, &error) &&
                !gputrace_trace_save(trace, argv[3], &error),
            error.message);
    gputrace_trace_close(trace);
    free(bytes);
    return 0;
}
