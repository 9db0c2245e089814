/* dbg_global, dbg_shared, --watch-access and dbg_clock, on kernels that run. */
#include "tests/support/client.h"
#include "trace/access/request.h"

SUITE(access);

/* Runs 128 threads, which are 4 warps, and returns the report on their accesses. */
static cJSON *accesses_of(const char *body)
{
    run_body(body, "--groups 2");
    return report(0, "gputrace access t.bin --json --warp 32");
}

/* The costs are those of one request. Each thread must have reached the site once. */
static void expect_cost(const cJSON *json, int site, const char *unit, int actual, int ideal)
{
    expect_members(json, format("sites.%d.requests=4; sites.%d.%s=%d; sites.%d.ideal_%s=%d", site, site, unit,
                                4 * actual, site, unit, 4 * ideal));
}

Test(access, global_memory_costs_its_sectors)
{
    cJSON *json =
        accesses_of("dbg_global(\"unit\", 4 * t, 4); dbg_global(\"two\", 8 * t, 4);\n"
                    "dbg_global(\"shifted\", 4096 + 4 * t + 4, 4); dbg_global(\"float4\", 16 * t, 16);\n"
                    "dbg_global(\"low\", 8192 + 16 * t, 8); dbg_global(\"high\", 8192 + 16 * t + 8, 8);");
    static const int costs[][2] = {{4, 4}, {8, 4}, {5, 4}, {16, 16}, {16, 8}, {16, 8}};
    for (int i = 0; i < (int)COUNT_OF(costs); i++)
        expect_cost(json, i, "sectors", costs[i][0], costs[i][1]);
    expect_members(json,
                   "split_accesses=[{\"tags\":[\"low\",\"high\"],\"bytes\":16,\"alignment\":16}];"
                   "sites.1.stride=8; sites.5.alignment=8; sites.0.wavefronts=null; sites.0.advice=null");
    expect_in(member(json, "sites.2.advice"), "4 B into a sector");
    expect_in(succeed("gputrace access t.bin --warp 32"),
              "2 requests and 32 sectors for a warp, where one request would need 16");
}

Test(access, shared_memory_costs_its_wavefronts)
{
    cJSON *json = accesses_of(
        "uint lane = t % 32; dbg_shared(\"column\", 128 * lane, 4); dbg_shared(\"padded\", 132 * lane, 4);\n"
        "dbg_shared(\"8\", 8 * lane, 8); dbg_shared(\"16\", 16 * lane, 16);\n"
        "dbg_shared(\"one word\", 40, 4); dbg_shared(\"two\", 1024 + 8 * lane, 4);");
    static const int costs[][2] = {{32, 1}, {1, 1}, {2, 2}, {4, 4}, {1, 1}, {2, 1}};
    for (int i = 0; i < (int)COUNT_OF(costs); i++)
        expect_cost(json, i, "wavefronts", costs[i][0], costs[i][1]);
    expect_in(member(json, "sites.0.advice"), "from 32 to 33 elements");
    expect_in(member(json, "sites.5.advice"), "a[i + i / 32]");
    expect_members(json, "split_accesses=[]; sites.0.space=shared");
}

Test(access, a_stencil_is_no_split_but_a_loop_and_a_misaligned_pair_are)
{
    cJSON *json = accesses_of("dbg_global(\"left\", 4 * t, 4); dbg_global(\"right\", 4 * t + 4, 4);\n"
                              "dbg_global(\"a\", 4100 + 8 * t, 4); dbg_global(\"b\", 4104 + 8 * t, 4);\n"
                              "for (uint i = 0; i < 4; i++) dbg_global(\"loop\", 8192 + 16 * t + 4 * i, 4);");
    expect_members(json, "split_accesses=[{\"tags\":[\"a\",\"b\"],\"bytes\":8,\"alignment\":4},"
                         "{\"tags\":[\"loop\"],\"bytes\":16,\"alignment\":16}]; sites.4.requests=16");
    expect_in(succeed("gputrace access t.bin --warp 32"), "aligned to only 4 B: align them to 8 B");
}

Test(access, warps_follow_the_group_and_leave_out_idle_lanes)
{
    write_kernel("local_size_x = 8, local_size_y = 6", "",
                 "uint y = gl_GlobalInvocationID.y; if (t % 8 != 0 || y != 0) dbg_global(\"a\", 1024 * y + 4 "
                 "* t, 4);");
    run_with("--groups 3");
    expect_members(report(0, "gputrace access t.bin --json --warp 32"),
                   "sites.0.requests=6; sites.0.sectors=18; sites.0.stride=null");
    expect_members(report(0, "gputrace access t.bin --json --warp 16"), "warp=16; sites.0.requests=9");
    expect_members(report(0, "gputrace access t.bin --json --warp 32 --where 'y == 5'"),
                   "sites.0.requests=3; sites.0.sectors=3");
    const char *text = succeed("gputrace access t.bin");
    const char *device = member(report(0, "gputrace summary t.bin --json"), "device");
    bool is_cpu = strstr(device, "llvmpipe") || strstr(device, "SwiftShader");
    expect_in(text, is_cpu ? "warps of 32, since the trace is from a CPU device" : "subgroup size");
    refuse("--warp", "gputrace access t.bin --warp 0");
    expect_in(shell("gputrace access \"$ROOT\"/tests/fixtures/v1-array.bin").err, "no addresses were logged");
}

/* The cost of some lanes of a request, found by marking each byte: the sectors touched, or the words in the
 * busiest bank. */
static uint64_t reference_cost(const struct touch *lanes, unsigned first, unsigned end, bool is_shared)
{
    enum { BANK_COUNT = 32, BYTES_PER_WORD = 4, BYTES_PER_SECTOR = 32 };
    bool touched[1024] = {0};
    for (unsigned lane = first; lane < end; lane++)
        for (uint64_t byte = lanes[lane].address; byte < lanes[lane].address + lanes[lane].bytes; byte++)
            touched[byte / (is_shared ? BYTES_PER_WORD : BYTES_PER_SECTOR)] = true;

    uint64_t in_bank[BANK_COUNT] = {0};
    uint64_t most = 0;
    uint64_t count = 0;
    for (unsigned unit = 0; unit < COUNT_OF(touched); unit++) {
        if (!touched[unit])
            continue;
        count++;
        in_bank[unit % BANK_COUNT]++;
        most = MAX(most, in_bank[unit % BANK_COUNT]);
    }
    return is_shared ? most : count;
}

Test(access, random_requests_cost_what_counting_gives)
{
    seed_random(9);
    for (int round = 0; round < 2000; round++) {
        struct touch lanes[32];
        uint32_t bytes = 1u << random_below(5);
        uint32_t reach = 1 + random_below(4000);
        uint32_t phase = 128 / MAX(bytes, 4); /* the lanes that shared memory serves at once */
        uint64_t wavefronts = 0;
        for (unsigned lane = 0; lane < 32; lane++) {
            uint32_t address = random_below(reach);
            bool is_idle = lane > 0 && random_below(4) == 0;
            lanes[lane] = (struct touch){address, is_idle ? 0 : bytes};
        }
        for (unsigned first = 0; first < 32; first += phase)
            wavefronts += reference_cost(lanes, first, first + phase, true);
        cr_assert(request_cost((struct request_view){lanes, 32, false}).actual ==
                  reference_cost(lanes, 0, 32, false));
        cr_assert(request_cost((struct request_view){lanes, 32, true}).actual == wavefronts);
    }
}

Test(access, the_demos_show_their_faults_and_their_fixes)
{
    require_device();
    static const struct {
        const char *option;
        int wavefronts;
        size_t splits;
    } versions[] = {{"", 4096, 1}, {"--fixed", 128, 0}};
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        const char *pipeline = format("%s -o - | gputrace access - --json --warp 32", versions[i].option);
        expect_members(report(0, "gputrace demo transpose %s", pipeline),
                       format("sites.2.tag=load tile #1; sites.2.line=22; sites.2.wavefronts=%d; "
                              "sites.2.ideal_wavefronts=128; sites.3.sectors=512; split_accesses=[]",
                              versions[i].wavefronts));
        cJSON *json = report(0, "gputrace demo split-store %s", pipeline);
        cr_expect(length(json, "split_accesses") == versions[i].splits);
    }
}

Test(access, the_watch_follows_layouts_and_keeps_buffers_apart)
{
    write_kernel("local_size_x = 32",
                 "struct S { float a, b; vec2 c; }; layout(binding = 0) buffer A { vec4 head; S s[]; };"
                 "layout(binding = 1) buffer B { float v[]; };",
                 "v[4 * t + 5] = s[t].a;\ns[t].c = vec2(t);\nv[4 * t + 4] = 1;");
    run_with("--groups 1 --buffer 0=zeros:1K --buffer 1=zeros:1K --watch-access");
    expect_members(report(0, "gputrace dump t.bin --json --where 'x == 2'"),
                   "0.tag=load s #1; 0.address=48; 0.bytes=4; 1.address=52;"
                   "2.tag=store s #1; 2.address=56; 2.bytes=8; 2.line=6");
    expect_members(
        report(0, "gputrace access t.bin --json --warp 32"),
        "split_accesses=[{\"tags\":[\"store v #2\",\"store v #1\"],\"bytes\":8,\"alignment\":16}]");
}

Test(access, a_structure_is_loaded_in_pieces_and_a_row_for_each_thread_is_still_poor)
{
    write_kernel("local_size_x = 32",
                 "struct S { vec4 a, b, c, d; }; layout(binding = 0) buffer A { S s[32]; float v[]; };",
                 "S mine = s[t]; float sum = mine.a.x;\nfor (uint k = 0; k < 64; k++) sum += v[64 * t + "
                 "k];\nv[t] = sum;");
    run_with("--groups 1 --buffer 0=zeros:16K --watch-access");
    cJSON *json = report(0, "gputrace access t.bin --json --warp 32");
    expect_members(json,
                   "sites.3.tag=load s #4; sites.3.bytes=16; sites.3.sectors=32; sites.3.ideal_sectors=16;"
                   "split_accesses.0.tags=[\"load v #1\"]");
    expect_in(member(json, "sites.4.advice"), "down a column");
}

Test(access, clock_marks_show_the_slow_group)
{
    write_kernel("local_size_x = 8", "layout(binding = 0) buffer B { uint v[]; };",
                 "dbg_clock(\"start\");\n"
                 "for (uint i = 0; i < (gl_WorkGroupID.x == 2 ? 30000 : 1); i++) atomicAdd(v[t], i);\n"
                 "dbg_clock(\"loop\");");
    run_with("--groups 4 --buffer 0=zeros:1K");
    expect_members(report(0, "gputrace stats t.bin start --json"), "count=32; max=0");
    /* A thread can be held up at any time, so only the lower bound is sure: an atomic takes a tick. */
    cr_expect(number(report(0, "gputrace stats t.bin loop --json --where 'group == 2'"), "min") >= 30000);
    cr_expect(number(report(0, "gputrace stats t.bin loop --json"), "max") < 1e12,
              "a time of day, not a difference");
}

/* A site first appears far into the trace, where another core may meet it first. */
Test(access, a_long_trace_gives_the_same_report_on_any_number_of_cores)
{
    write_kernel("local_size_x = 16, local_size_y = 4", "",
                 "uint y = gl_GlobalInvocationID.y, i = y * 256u + t;\n"
                 "dbg_global(\"row\", i * 4u, 4u);\n"
                 "if (y >= 100u) { dbg_global(\"re\", i * 8u, 4u); dbg_global(\"im\", i * 8u + 4u, 4u); }\n"
                 "if (t % 3u == 0u) dbg_shared(\"tile\", t * y * 4u, 4u);");
    run_with("--groups 16,64 --max-entries 1M");
    succeed("GPUTRACE_THREADS=1 gputrace access t.bin --json > one; "
            "GPUTRACE_THREADS=5 gputrace access t.bin --json | cmp - one");

    /* A warp is 2 rows of 16 threads, and 100 of the 256 rows skip the pair. */
    expect_members(report(0, "gputrace access t.bin --json"),
                   "sites.0.tag=row; sites.0.requests=2048; sites.2.tag=re; sites.2.requests=1248");
}
