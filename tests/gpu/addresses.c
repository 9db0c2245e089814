/* Replaying kernels that use device addresses. The recordings are made by hand, at addresses that no process
 * has, and their results are worked out on the host. */
#include "tests/support/jobs.h"

SUITE(addresses);

enum { THREADS = 4, NODES = 5 };

/* Each thread walks a list and adds up its own column of each node's matrix. The list starts in a bound
 * buffer, and the output's address is a push constant. The links are vectors, since SwiftShader crashes on a
 * loop over pointers. */
static const char list_glsl[] =
    "#version 450\n"
    "#extension GL_EXT_buffer_reference : require\n"
    "#extension GL_EXT_buffer_reference_uvec2 : require\n"
    "layout(local_size_x = 4) in;\n"
    "layout(buffer_reference, row_major) buffer Node { mat4 m; uvec2 next; };\n"
    "layout(buffer_reference, buffer_reference_align = 8) buffer Out { Node last; uint visits; float sums[]; "
    "};\n"
    "layout(binding = 0) readonly buffer Head { uvec2 head; };\n"
    "layout(push_constant) uniform Push { Out result; };\n"
    "float column_sum(Node node, uint t) { vec4 c = node.m[t]; return c.x + c.y + c.z + c.w; }\n"
    "void main() {\n"
    "    uint t = gl_LocalInvocationIndex; float sum = 0;\n"
    "    for (uvec2 at = head; at != uvec2(0); at = Node(at).next) {\n"
    "        Node node = Node(at);\n"
    "        sum += column_sum(node, t); atomicAdd(result.visits, 1); if (t == 0) result.last = node;\n"
    "    }\n"
    "    result.sums[t + SHIFT] = FINISH(sum);\n"
    "}\n";

struct list_node {
    float rows[4][4];
    uint64_t next;
};

struct output {
    uint64_t last;
    uint32_t visits;
    float sums[THREADS];
};
#define OUTPUT_BYTES                                                                                         \
    (offsetof(struct output, sums) + sizeof(float[THREADS])) /* with no padding at its end                   \
                                                              */

struct list {
    uint64_t head;
    struct list_node nodes[NODES];
    uint64_t output_address;
    struct output before, after;
};

/* The nodes lie in falling order, and the first crosses a multiple of 2^32. The output is aligned to only 8.
 */
static uint64_t address_of_node(uint64_t base, int n)
{
    return base + (UINT64_C(5) << 32) - 32 - (uint64_t)n * 0x70000000;
}

static struct list *make_list(uint64_t base)
{
    struct list *list = keep(calloc(1, sizeof *list));
    list->head = address_of_node(base, 0);
    list->output_address = base + 0x1008;
    for (int n = 0; n < NODES; n++) {
        list->nodes[n].next = n + 1 < NODES ? address_of_node(base, n + 1) : 0;
        for (int row = 0; row < 4; row++) {
            for (int column = 0; column < THREADS; column++) {
                list->nodes[n].rows[row][column] = (float)(100 * n + 10 * row + column);
                list->after.sums[column] += list->nodes[n].rows[row][column];
            }
        }
    }
    list->after.last = address_of_node(base, NODES - 1);
    list->after.visits = THREADS * NODES;
    return list;
}

/* The output is @0, and the nodes are @1 to @5. */
static void save_list(const char *folder, const struct list *list, uint64_t base)
{
    struct task task = {0};
    struct job job = job_of_kernel("k.spv");
    add_push_constants(&job, &list->output_address, sizeof list->output_address);
    bind_region(&job, RESOURCE_STORAGE, add_region(&job, &list->head, NULL, sizeof list->head));

    add_region(&job, &list->before, &list->after, OUTPUT_BYTES);
    LIST_LAST(&job.regions)->address = list->output_address;
    for (int n = 0; n < NODES; n++) {
        add_region(&job, &list->nodes[n], &list->nodes[n], sizeof list->nodes[n]);
        LIST_LAST(&job.regions)->address = address_of_node(base, n);
    }
    cr_assert(job_add_addressed_resources(&task, &job, (struct address_use){.reads = true, .writes = true}));
    save_recording(folder, &job);
}

#define BASE     UINT64_C(0x123400000000)
#define AS_GIVEN "-DSHIFT=0 -DFINISH= "

static void record_list(void)
{
    compile_glsl("k", AS_GIVEN "--target-env=vulkan1.2", list_glsl);
    save_list("rec", make_list(BASE), BASE);
}

Test(addresses, pointers_in_constants_and_in_buffers_lead_to_the_recorded_memory)
{
    static const char *const options[] = {"--target-env=vulkan1.0", "--target-env=vulkan1.3 -O"};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        compile_glsl("k", format(AS_GIVEN "%s", options[i]), list_glsl);
        save_list("rec", make_list(BASE), BASE);
        expect_members(replay_report(0, ""), "verified=1");
    }
}

Test(addresses, memory_with_no_binding_is_verified_and_has_a_name)
{
    compile_glsl("k", AS_GIVEN "--target-env=vulkan1.2", list_glsl);
    struct list *list = make_list(BASE);
    list->after.visits++;
    save_list("rec", list, BASE);
    expect_members(replay_report(1, ""), "failed=1");
    expect_in(shell("gputrace replay rec").out, "buffer @0");
    expect_in(succeed("gputrace summary rec"), "@5 rw u32[18]");
    expect_in(succeed("gputrace tensor rec --binding @3 --as 'f32[4,4]'"), "231");
}

Test(addresses, an_address_outside_every_buffer_fails_the_dispatch_and_nothing_else)
{
    record_list();
    compile_glsl("past", "-DSHIFT=1 -DFINISH= --target-env=vulkan1.2", list_glsl);
    const char *reason = member(replay_report(1, "--shader past.spv -o t.bin"), "dispatch_list.0.reason");
    expect_in(member(report(1, "gputrace check t.bin --json"), "notes.0"), reason);
    expect_in(reason, "1 access through device addresses outside every recorded buffer");
    expect_in(reason, format("0x%" PRIx64, BASE + 0x1008 + OUTPUT_BYTES));

    /* Each thread loads a column and a pointer from nowhere. What it finds there is zeros. */
    struct list *list = make_list(BASE);
    list->nodes[NODES - 1].next = 0xDEAD0000;
    save_list("rec", list, BASE);
    expect_in(member(replay_report(1, ""), "dispatch_list.0.reason"), "8 accesses");
}

Test(addresses, they_work_with_watches_an_edited_kernel_and_a_new_recording)
{
    record_list();
    expect_members(replay_report(0, "--watch-nan --watch-races --record again"), "verified=1");
    succeed("gputrace diff rec again; gputrace replay again");

    compile_glsl("edited", "-g -DSHIFT=0 '-DFINISH(x)=sqrt(t == 2 ? -x : x)' --target-env=vulkan1.2",
                 list_glsl);
    cJSON *result = replay_report(1, "--shader edited.spv --watch-nan");
    expect_members(result, "failed=1; dispatch_list.0.reason=null; findings.0.count=1; findings.0.thread=2");
}

Test(addresses, tune_rejects_a_variant_that_leaves_its_buffers)
{
    record_list();
    replay_report(0, "");
    expect_members(report(0, "gputrace tune rec --json --config '{\"opt\": \"-O\"}'"), "status=verified");
    cJSON *wider = report(1, "gputrace tune rec --json --config '{\"group_size\": 5}'");
    expect_members(wider, "status=wrong");
    expect_in(member(wider, "reason"), "outside every recorded buffer");
}

Test(addresses, diff_takes_addresses_for_the_places_that_they_lead_to)
{
    const uint64_t other_base = UINT64_C(0x777700000000);
    record_list();
    struct list *list = make_list(other_base);
    save_list("moved", list, other_base);
    succeed("gputrace diff rec moved");

    list->nodes[1].next = list->nodes[2].next;
    save_list("shorter", list, other_base);
    struct result diff = shell("gputrace diff rec shorter");
    cr_expect_eq(diff.status, 1);
    expect_in(diff.out, "buffer @2");
}

Test(addresses, run_says_that_it_has_no_memory_for_them)
{
    record_list();
    replay_report(0, "");
    refuse("`run` has no memory behind them",
           "gputrace run k.spv --groups 1 --buffer 0=zeros:8 --push u64:4096 -o t.bin");
}

Test(addresses, a_manifest_must_list_each_addressed_region)
{
    record_list();
    succeed("cp -r rec good; sed -i 's/,\"address\":\"[^\"]*\"//' rec/manifest.json");
    refuse("one device_address for each region", "gputrace summary rec");
    succeed("sed -i 's/\"address\":\"[^\"]*\"/\"address\":\"0xffffffffffffffff\"/' good/manifest.json");
    refuse("a device address in hex", "gputrace summary good");
}

/* Records k.spv with one buffer at BASE, whose address it pushes, and then `number`. */
static void record_one_buffer(const void *before, const void *after, size_t size, uint32_t number)
{
    struct task task = {0};
    struct job job = job_of_kernel("k.spv");
    add_region(&job, before, after, size);
    job.regions.items[0].address = BASE;
    add_push_constants(&job, &job.regions.items[0].address, sizeof(uint64_t));
    add_push_constants(&job, &number, sizeof number);
    cr_assert(job_add_addressed_resources(&task, &job, (struct address_use){.writes = true}));
    save_recording("rec", &job);
}

Test(addresses, a_kernel_that_can_only_store_narrow_numbers_stays_valid)
{
    static const uint16_t before[3] = {0};
    static const uint16_t after[3] = {0, 0, 0x3C00}; /* 1.0 */
    compile_glsl("k", "--target-env=vulkan1.2",
                 "#version 450\n#extension GL_EXT_buffer_reference : require\n"
                 "#extension GL_EXT_shader_16bit_storage : require\n"
                 "layout(buffer_reference) buffer Halves { float16_t v[]; };\n"
                 "layout(push_constant) uniform Push { Halves to; uint i; };\n"
                 "void main() { to.v[i] = float16_t(float(i) / 2); }\n");
    record_one_buffer(before, after, sizeof before, 2);
    expect_members(replay_report(0, ""), "verified=1");
}

Test(addresses, the_padding_after_a_value_need_not_lie_in_its_buffer)
{
    static const float before[7] = {0};
    static const float after[7] = {2, 2, 2, 0, 3, 3, 3};
    compile_glsl("k", "--target-env=vulkan1.2 -O",
                 "#version 450\n#extension GL_EXT_buffer_reference : require\n"
                 "layout(buffer_reference) buffer Points { vec3 v[2]; };\n"
                 "layout(push_constant) uniform Push { Points to; uint n; };\n"
                 "void main() { to.v = vec3[2](vec3(n), vec3(n + 1)); }\n");
    record_one_buffer(before, after, sizeof before, 2);
    expect_members(replay_report(0, ""), "verified=1");
}

/* The output holds its results beforehand, as it does when a program repeats a dispatch. */
static void record_repeated_copy(void)
{
    static const float values[4] = {1, 2, 3, 4};
    static const uint64_t pointers[] = {BASE, BASE + 0x1000};
    compile_glsl("k", "--target-env=vulkan1.2",
                 "#version 450\n#extension GL_EXT_buffer_reference : require\n"
                 "layout(constant_id = 0) const uint COUNT = 4;\n"
                 "layout(buffer_reference) buffer Floats { float v[]; };\n"
                 "layout(push_constant) uniform Push { Floats from, to; };\n"
                 "void main() { for (uint i = 0; i < COUNT; i++) to.v[i] = from.v[i]; }\n");
    struct task task = {0};
    struct job job = job_of_kernel("k.spv");
    add_push_constants(&job, pointers, sizeof pointers);
    for (size_t i = 0; i < COUNT_OF(pointers); i++) {
        add_region(&job, values, values, sizeof values);
        LIST_LAST(&job.regions)->address = pointers[i];
    }
    struct address_use use = {.reads = true, .writes = true, .element = TYPE_F32};
    cr_assert(job_add_addressed_resources(&task, &job, use));
    save_recording("rec", &job);
}

Test(addresses, tune_poisons_a_buffer_that_the_kernel_turns_out_not_to_read)
{
    record_repeated_copy();
    replay_report(0, "");
    expect_members(report(0, "gputrace tune rec --json --config '{\"opt\": \"-O\"}'"), "status=verified");
    expect_members(report(1, "gputrace tune rec --json --config '{\"spec.0\": 1}'"), "status=wrong");
}

Test(addresses, a_buffer_that_did_not_change_is_an_output_only_if_it_is_asked_for)
{
    record_repeated_copy();
    expect_members(report(0, "gputrace dispatches rec --json"), "dispatch_list.0.outputs=[]");
    expect_members(report(0, "gputrace dispatches rec --binding @1 --json"),
                   "dispatch_list.0.outputs.0.max=4");
}

/* The matrix is 8 by 8, with a stride of 16, so it ends just where its buffer does. */
Test(addresses, a_cooperative_matrix_must_lie_whole_in_its_buffer)
{
    enum { SIDE = 8, STRIDE = 16, COUNT = (SIDE - 1) * STRIDE + SIDE };
    compile_glsl(
        "k", "--target-env=vulkan1.3",
        "#version 450\n"
        "#pragma use_vulkan_memory_model\n"
        "#extension GL_KHR_cooperative_matrix : require\n"
        "#extension GL_KHR_memory_scope_semantics : require\n"
        "#extension GL_EXT_buffer_reference : require\n"
        "layout(local_size_x = 64) in;\n"
        "layout(buffer_reference) buffer Floats { float v[]; };\n"
        "layout(push_constant) uniform Push { Floats to; uint stride; };\n"
        "#define MATRIX coopmat<float, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator>\n"
        "void main() { coopMatStore(MATRIX(2.0), to.v, 0, stride, gl_CooperativeMatrixLayoutRowMajor); }\n");
    float before[COUNT] = {0};
    float after[COUNT];
    for (int i = 0; i < COUNT; i++)
        after[i] = i % STRIDE < SIDE ? 2 : 0;

    static const uint32_t strides[] = {STRIDE, STRIDE + 1, 1 << 24};
    for (size_t i = 0; i < COUNT_OF(strides); i++) {
        record_one_buffer(before, after, sizeof before, strides[i]);
        if (strides[i] == STRIDE)
            expect_members(replay_report(0, ""), "verified=1");
        else
            expect_in(member(replay_report(1, ""), "dispatch_list.0.reason"),
                      "outside every recorded buffer");
    }
}
