/* gputrace stalls, on made-up profiles whose sums are done by hand and on real ones from Nsight Compute. */
#include "tests/support/shell.h"

#include <math.h>

SUITE(stalls);

#define PROFILE "\"$ROOT\"/tests/fixtures/profile.csv"

/* Links the folder of sample profiles as real/, or skips the test. */
static void require_real_profiles(void)
{
    if (shell("ln -s \"$ROOT\"/../shared/formats/nsight real && test -d real/").status != 0)
        cr_skip_test("there are no sample profiles in ../shared/formats/nsight");
}

Test(stalls, totals_gaps_causes_and_splits)
{
    cJSON *json = report(0, "gputrace stalls " PROFILE " --json");
    expect_members(
        json, "kernels.0.name=scale(float *, int); kernels.0.samples=2620; kernels.0.unexplained=20;"
              "kernels.0.stalls={\"selected\":280,\"wait\":820,\"math\":90,\"long_sb\":1400,\"novel\":10};"
              "kernels.0.excess_sectors=88; kernels.0.wavefronts=null;"
              "kernels.0.instructions.0.issue_gap=null; kernels.0.instructions.3.issue_gap=4;"
              "kernels.0.instructions.3.offset=48; kernels.0.instructions.3.waits_for=16;"
              "kernels.0.mma.0.pairs=1; kernels.0.mma.0.interval=8;"
              "kernels.0.split_accesses=[{\"opcode\":\"STG.E.64\",\"offsets\":[112,96],\"bytes\":16}]");
    const char *text = succeed("gputrace stalls - < " PROFILE);
    expect_in(text, "(700 wait + 100 selected) / 100 = 8.00 cycles, give or take 10%");
    expect_in(text, "cause     0x0010  LDG.E.128 R4, [R2.64]");
    expect_in(text, "64 sectors where 8 would do (8.00x)");
    expect_in(text, "one warp per scheduler");
}

Test(stalls, subtotals_and_inlined_rows_count_once)
{
    expect_members(
        report(0, "gputrace stalls \"$ROOT\"/tests/fixtures/profile-lines.csv --json"),
        "kernels.0.samples=34; kernels.0.stalls.long_sb=25; kernels.0.instructions.0.file=/src/load.h;"
        "kernels.0.instructions.0.line=2; kernels.0.instructions.1.waits_for=0");
}

Test(stalls, a_new_base_a_label_or_a_predicate_parts_two_accesses)
{
    expect_members(
        report(0, "gputrace stalls \"$ROOT\"/tests/fixtures/listing.sass --json"),
        "kernels.0.split_accesses=[{\"opcode\":\"LDS\",\"offsets\":[96,80],\"bytes\":8}];"
        "kernels.0.samples=null; kernels.0.instructions.1.encoded_gap=5; kernels.0.instructions.1.line=3");
}

Test(stalls, a_file_saved_again_gives_the_same_result)
{
    static const char *const changes[] = {
        "sed 's/$/\\r/' | iconv -t UTF-16",
        "{ printf '\\357\\273\\277'; sed 1d; }",
        "sed 's/,\"\\([0-9]*\\)\"/,\\1/g; s/\",/\", /g; s/stall_long_sb/Stall Long Sb/'",
        "tr '\\n' '\\r'",
        "sed 's/\",\"/\";\"/g; s/\",$/\";;;/; s/\"1500\"/1.500/; s/\"900\"/900,00/'",
        "sed 's/\",\"/\\t/g; s/\",$//; s/\"//g; s/1400/1,400/'",
        "sed '1s/.*/My profile,,,/; 3y/abcdefghijklmnopqrstuvwxyz/ABCDEFGHIJKLMNOPQRSTUVWXYZ/; 5s/^/,,,\\n/'",
        "{ cat > whole; sed 3q whole; sed 1,3d whole | sort -r; }",
    };
    const char *clean = succeed("gputrace stalls " PROFILE " --json");
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        succeed("cat " PROFILE " | %s > again.csv", changes[i]);
        cr_expect_str_eq(succeed("gputrace stalls again.csv --json"), clean, "%s", changes[i]);
        succeed("gputrace diff again.csv " PROFILE);
    }
}

Test(stalls, utf16_is_recognised_by_its_characters_and_not_by_its_bytes)
{
    /* After the byte order mark, these bytes are seven Chinese characters. */
    succeed("printf '\\377\\376address,source' > log.txt; printf '\\npid (0, 0, 0) idx (1) x: 2\\n' | "
            "iconv -t UTF-16LE >> log.txt");
    expect_members(report(0, "gputrace check log.txt --json"), "entries=1; lines_not_understood=1");

    const char *listing = "\"$ROOT\"/tests/fixtures/listing.sass";
    succeed("{ printf '\\376\\377'; iconv -t UTF-16BE %s; } > wide.sass", listing);
    cr_expect_str_eq(succeed("gputrace stalls wide.sass --json"),
                     succeed("gputrace stalls %s --json", listing));
    refuse("which `gputrace stalls` reads", "gputrace summary wide.sass");
}

Test(stalls, a_bad_file_gets_its_cause)
{
    refuse("line 7: Warp Stall Sampling (All Samples) is \"1.5E+03\": it has been rounded",
           "sed 's/\"1500\"/1.5E+03/' " PROFILE " | gputrace stalls -");
    refuse("not percentages", "sed 's/\"1500\"/57.3%%/' " PROFILE " | gputrace stalls -");
    refuse("quotes were lost", "tr -d '\"' < " PROFILE " | gputrace stalls -");
    refuse("ERR_NVGPUCTRPERM", "echo '==ERROR== ERR_NVGPUCTRPERM' | gputrace stalls -");
    refuse("details page", "echo 'ID,Process ID,Metric Name' | gputrace stalls -");
    refuse("no instructions", "sed 3q " PROFILE " | gputrace stalls -");
    refuse("no kernel matches", "gputrace stalls " PROFILE " --kernel gemm");
    refuse("which `gputrace stalls` reads", "gputrace summary " PROFILE);
    struct result cut = shell("head -c -20 " PROFILE " | gputrace stalls - --json");
    expect_in(cut.err, "cut short");
    expect_in(cut.out, "\"complete\":false");
}

Test(stalls, a_report_goes_through_ncu_or_the_command_is_given)
{
    succeed("mkdir bin; printf 'NVR\\0' > r.ncu-rep; cp r.ncu-rep 'a $b.ncu-rep'");
    refuse("run `ncu -i r.ncu-rep --page source --csv", "PATH=$BUILD/bin gputrace stalls r.ncu-rep");
    refuse("run `ncu -i REPORT.ncu-rep", "PATH=$BUILD/bin gputrace stalls a*.ncu-rep");
    save_text("bin/ncu", "#!/bin/sh\necho \"$2|$4\" > asked; cat " PROFILE "\n");
    expect_members(report(0, "chmod +x bin/ncu; PATH=$PWD/bin:$PATH gputrace stalls a*.ncu-rep --json"),
                   "kernels.0.samples=2620");
    cr_expect_str_eq(load("asked", NULL), "a $b.ncu-rep|source\n");
}

Test(stalls, two_profiles_differ_by_reason_and_opcode)
{
    succeed(
        "sed '/0x7f0000001060/d; s/STG.E.64/STG.E.128/; s/\"1500\"/\"500\"/; s/\"1400\"/\"400\"/' " PROFILE
        " > b.csv");
    expect_members(report(1, "gputrace diff " PROFILE " b.csv --json"),
                   "equal=false; kernels.0.samples_b=1615; "
                   "kernels.0.reasons.0={\"reason\":\"long_sb\",\"a\":1400,\"b\":400};"
                   "kernels.0.opcodes.0.opcode=FMUL; kernels.0.opcodes.1.opcode=STG.E.64;"
                   "kernels.0.opcodes.1.instructions_a=2; kernels.0.opcodes.1.instructions_b=0");
    expect_in(shell("cat " PROFILE " b.csv | gputrace diff - b.csv").out, "only in A: scale");
}

Test(stalls, kernels_pair_by_name_and_a_missing_column_is_no_change)
{
    succeed("sed 's/scale/other/; s/1500/1600/' " PROFILE " > other.csv; cat " PROFILE " other.csv > a.csv;"
            "cat other.csv " PROFILE " | sed 's/stall_math/unknown/' > b.csv; gputrace diff a.csv b.csv");
}

Test(stalls, wide_operands_and_rewritten_predicates)
{
    save_text(
        "p.csv",
        "Address;Source;stall_short_sb;stall_long_sb\n"
        "0x00;LDS R5, [R0]\n0x10;LDS R7, [R1]\n0x20;LDS R10, [R2]\n"
        "0x30;HMMA.16816.F32 R12, R4, R8, R12;9\n"
        "0x40;TLD.SCR.LZ RZ, R4, R4, 0x0, 0x58, 1D, 0x3\n0x50;MOV.256 UR255.64, R3\n0x60;FADD R7, R5, "
        "R5;0;9\n"
        "0x70;@P0 LDG.E R4, [R2.64]\n0x80;ISETP.GE.AND P0, PT, R0, R1, PT\n0x90;@P0 LDG.E R5, [R2.64+0x4]\n");
    expect_members(report(0, "gputrace stalls p.csv --json"),
                   "kernels.0.instructions.3.waits_for=16; kernels.0.instructions.6.waits_for=64; "
                   "kernels.0.split_accesses=[]");
}

/* ---- Real files ---- */

static void expect_same(const cJSON *actual, const char *path, const cJSON *expected,
                        const char *expected_path)
{
    cr_expect_str_eq(member(actual, path), member(expected, expected_path), "%s of %s", path,
                     member(actual, "name"));
}

/* The instruction at the offset that a row of expected.json gives. Each takes 16 bytes. */
static const cJSON *instruction_at(const cJSON *kernel, const cJSON *row)
{
    int index = (int)(strtol(member(row, "offset"), NULL, 16) / 16);
    return cJSON_GetArrayItem(cJSON_GetObjectItem(kernel, "instructions"), index);
}

/* Compares our JSON for a kernel with its figures in expected.json. */
static void expect_kernel(const cJSON *actual, const cJSON *expected)
{
    static const char *const pairs[][2] = {{"name", "name"},
                                           {"samples", "total_samples"},
                                           {"executed", "instructions_executed"},
                                           {"sectors", "memory.sectors"},
                                           {"ideal_sectors", "memory.sectors_ideal"},
                                           {"excess_sectors", "memory.sectors_excessive"},
                                           {"wavefronts", "memory.wavefronts"},
                                           {"ideal_wavefronts", "memory.wavefronts_ideal"},
                                           {"excess_wavefronts", "memory.wavefronts_excessive"}};
    const cJSON *item;
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        expect_same(actual, pairs[i][0], expected, pairs[i][1]);
    cr_expect(length(actual, "instructions") == number(expected, "rows"));
    cr_expect(cJSON_GetArraySize(cJSON_GetObjectItem(actual, "stalls")) ==
              cJSON_GetArraySize(cJSON_GetObjectItem(expected, "stalls")));
    cJSON_ArrayForEach (item, cJSON_GetObjectItem(expected, "stalls")) {
        cr_expect(number(actual, format("stalls.%s", item->string + strlen("stall_"))) == item->valuedouble,
                  "%s", item->string);
    }
    if (cJSON_HasObjectItem(expected, "samples_without_reason_column"))
        expect_same(actual, "unexplained", expected, "samples_without_reason_column");
    cJSON_ArrayForEach (item, cJSON_GetObjectItem(expected, "top3")) {
        expect_same(instruction_at(actual, item), "samples", item, "samples");
        expect_same(instruction_at(actual, item), "text", item, "text");
    }
    cJSON_ArrayForEach (item, cJSON_GetObjectItem(expected, "hmma_rows")) {
        cr_expect(fabs(number(instruction_at(actual, item), "issue_gap") - number(item, "interval")) < 1e-3);
    }
}

Test(stalls, real_profiles_have_the_totals_of_nsight_compute)
{
    require_real_profiles();
    const cJSON *file;
    const cJSON *files = report(0, "cat real/expected.json");
    cr_assert(cJSON_GetArraySize(files) >= 8);
    cJSON_ArrayForEach (file, files) {
        const cJSON *actual =
            cJSON_GetObjectItem(report(0, "gputrace stalls real/%s --json", file->string), "kernels");
        cr_assert(cJSON_GetArraySize(actual) == (int)length(file, "kernels"), "%s", file->string);
        for (int i = 0; i < cJSON_GetArraySize(actual); i++)
            expect_kernel(cJSON_GetArrayItem(actual, i),
                          cJSON_GetArrayItem(cJSON_GetObjectItem(file, "kernels"), i));
    }
    expect_in(succeed("gputrace stalls real/*hmma.cli2023.csv"),
              "(297 wait + 41 selected) / 41 = 8.24 cycles");
    expect_in(succeed("gputrace stalls real/*default.csv"), "ncu -i REPORT.ncu-rep --page source");
    refuse("raw page", "gputrace stalls real/*raw*");
}

Test(stalls, real_listings_show_the_split_stores)
{
    require_real_profiles();
    static const struct {
        const char *name, *interval; /* only cuobjdump prints the encoding */
    } tools[] = {{"cuobjdump", "8"}, {"nvdisasm", "null"}};
    for (size_t i = 0; i < COUNT_OF(tools); i++)
        expect_members(
            report(0, "gputrace stalls real/*%s.sass --json", tools[i].name),
            format("kernels.0.split_accesses=[]; kernels.0.mma.0.encoded_interval=%s;"
                   "kernels.1.name=store4x32; kernels.1.split_accesses.0.opcode=STG.E;"
                   "kernels.1.split_accesses.0.bytes=16; kernels.2.split_accesses.0.opcode=STG.E.64;"
                   "kernels.3.name=store128; kernels.3.split_accesses=[]",
                   tools[i].interval));
}
