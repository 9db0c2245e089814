/* The logs of other tools, printed arrays and plain printf. */
#include "tests/support/shell.h"

SUITE(tool_logs);

#define FILES "$ROOT/tests/fixtures/files/"

static cJSON *check(const char *file)
{
    return report(1, "gputrace check %s --json", file);
}

static void expect_one_finding(const char *file, const char *members)
{
    cJSON *result = check(file);
    cr_expect_eq(length(result, "findings"), 1, "%s", file);
    expect_members(cJSON_GetArrayItem(cJSON_GetObjectItem(result, "findings"), 0), members);
}

/* The values of a log, as "tag=value" with any index after the tag, in the order of a dump. */
static const char *values_of(const char *lines, const char *options)
{
    save_text("a.txt", lines);
    return succeed("gputrace dump a.txt --format jsonl %s | sed -E "
                   "'s/.*\"tag\":\"([^\"]*)\".*\"value\":\"?([^,\"]*)(.*\"index\":"
                   "(\\[[0-9,]*\\]))?.*/\\1\\4=\\2/' | tr '\\n' ' '",
                   options);
}

/* ---- compute-sanitizer ---- */

Test(tool_logs, memcheck_in_both_layouts)
{
    const char *expected = "kind=bounds; count=4; file=scale.cu; line=14; kernel=scale_rows; group=[3,0,0]; "
                           "local=[28,0,0]; thread=null; size=496";
    expect_one_finding(FILES "memcheck.log", expected);
    succeed("sed 's/at scale_rows.*/at 0x1c8 in scale.cu:14:scale_rows(float *, int)/' " FILES
            "memcheck.log > old.log");
    expect_one_finding("old.log", expected);
    expect_one_finding("old.log --group-size 32", "thread=124; threads=4");
    expect_members(check("old.log"), "complete=true; lines_not_understood=0");
    expect_in(shell("gputrace check old.log").out, "write of 4 bytes at 0x7f00000001f0, 1 byte after");
}

Test(tool_logs, a_sanitizer_log_passes_only_if_it_is_whole_and_clean)
{
    static const struct {
        const char *lines, *why;
    } logs[] = {
        {"", "ends before its summary"},
        {"========= ERROR SUMMARY: 3 errors\n", "more errors than it printed"},
        {"========= RACECHECK SUMMARY: 0 hazards displayed (0 errors, 7 warnings)\n", "more errors"},
        {"========= Program hit cudaErrorX\n========= ERROR SUMMARY: 1 error\n", "of no thread"},
        {"========= Invalid __global__ read of size 4 bytes\n", "lacks its details"},
    };
    for (size_t i = 0; i < COUNT_OF(logs); i++) {
        save_text("a.log", format("========= COMPUTE-SANITIZER\n%s", logs[i].lines));
        expect_in(member(check("a.log"), "notes.0"), logs[i].why);
    }
    succeed("(cat " FILES
            "memcheck.log; echo '========= ERROR SUMMARY: 96 errors were not printed.') > b.log");
    expect_members(check("b.log"), "complete=false; findings.0.count=4");

    save_text("c.log", "========= COMPUTE-SANITIZER\ndone\n========= ERROR SUMMARY: 0 errors\n");
    expect_members(report(0, "gputrace check c.log --json"), "complete=true; entries=0");
    succeed("echo 'tid=3 v=nan' >> c.log");
    expect_one_finding("c.log", "thread=3");
    refuse("not a trace", "echo '========= 3 passed =========' | gputrace check -");
}

Test(tool_logs, racecheck)
{
    expect_one_finding(FILES "racecheck.log",
                       "kind=race; count=96; line=11; other_line=15; other_file=sum.cu");
    expect_one_finding(FILES "racecheck-hazards.log",
                       "kind=race; count=2; line=20; other_line=23; group=[1,0,0]; local=[0,0,0]");
    succeed("gputrace convert " FILES "racecheck.log -o a.bin");
    expect_one_finding("a.bin",
                       "count=96; message=a write at line 11 and a read at line 15, with no barrier between");
}

Test(tool_logs, every_kind_of_report)
{
    expect_members(check("$ROOT/tests/fuzz/tools.txt"),
                   "complete=true; lines_not_understood=0; findings.0.kernel=gather; findings.0.line=260; "
                   "findings.0.size=4096; findings.1.kind=unwritten; findings.1.kernel=old_kernel; "
                   "findings.2.kernel=split; findings.3.kind=assert; findings.4.other_line=6; "
                   "findings.5.count=124; findings.6.count=4; findings.8.index=[1,1]; findings.9.line=885");
}

/* ---- Asserts and Metal ---- */

Test(tool_logs, hip_and_metal_name_no_thread)
{
    expect_one_finding(FILES "hip-assert.log",
                       "kind=assert; count=5; tag=row < rows; line=88; thread=null; kernel=lookupRows");
    expect_one_finding(FILES "metal-validation.log",
                       "kind=bounds; count=3; tag=rows; kernel=fill_rows; size=256; samples=[256,260,264]");
}

Test(tool_logs, text_glued_to_a_path_does_not_split_a_finding)
{
    expect_one_finding(FILES "glued-prefix.log", "count=4; file=/src/pick.cu");
    succeed("sed 's/^908:/loss=0.25/; s/^909:/done/; s/^910:/step3of5/; s/^911:/.../' " FILES
            "glued-prefix.log > a.log");
    expect_one_finding("a.log", "count=4; file=/src/pick.cu");
    succeed("sed 's,^9..:/src/,C:\\\\src\\\\,' " FILES "glued-prefix.log > b.log");
    expect_one_finding("b.log", "count=4; file=C:\\src\\pick.cu");
}

/* ---- Arrays ---- */

Test(tool_logs, the_interpreters_tiles_may_wrap)
{
    expect_one_finding(FILES "triton-interpreter.log", "tag=root; group=[1,0,0]; index=[3]");
    expect_members(check(FILES "triton-interpreter.log"), "entries=8");
    cr_expect_str_eq(values_of("(0, 0, 0) t [[[1.e+00 2.]\n  [3.  4.5]]\n\n [[-inf 6\n   ]]]\n", ""),
                     "t[0,0,0]=1.0 t[1,0,0]=-inf t[0,1,0]=3.0 t[0,0,1]=2.0 t[1,0,1]=6 t[0,1,1]=4.5 ");
}

Test(tool_logs, printed_tensors)
{
    expect_one_finding(FILES "printed-array.log", "tag=acc; index=[1,1]");
    expect_in(succeed("gputrace summary " FILES "printed-array.log"), "acc[i:2, j:3]");
    cJSON *result = check("$ROOT/tests/fuzz/printed.txt --where 'isnan(value) && dispatch == 2'");
    expect_members(result, "findings.0.tag=acc; findings.0.index=[1,1]; findings.1.index=[0,1,1]");

    /* A second print of a tensor is no conflict with the first. */
    save_text("a.txt", "x: [1 2]\nx: [3 4]\n");
    expect_members(report(0, "gputrace check a.txt --json"), "dispatches=2; entries=4");
}

Test(tool_logs, an_array_with_parts_missing_is_incomplete)
{
    static const char *const arrays[] = {"a = [1. 2. ... 9.]\n", "(0, 0, 0) a [1. 2.\n",
                                         "b=[0]\na [[1 2]\noops\n",
                                         "b=[0]\nptr[32b](0x1) o (_2,_2):(_1,_2):\n 1 2\n 3\n"};
    for (size_t i = 0; i < COUNT_OF(arrays); i++) {
        save_text("a.txt", arrays[i]);
        expect_members(check("a.txt"), "complete=false");
    }
    cr_expect_str_eq(values_of("a = [1 ... nan]\n", ""), "a[0]=1 a=nan ");
}

/* ---- Plain printf ---- */

Test(tool_logs, plain_printf_says_how_it_was_read)
{
    expect_one_finding(FILES "plain-printf.log", "tag=sum; thread=2");
    expect_in(member(check(FILES "plain-printf.log"), "notes.0"), "name=value, with the thread from tid");

    save_text("a.txt", "launching\n[10:00:01] Block (1,2,0), Thread 3: got sum = nan and k=4, t: 2ms\n");
    expect_one_finding("a.txt --where '@k == 4'", "tag=sum; group=[1,2,0]; local=[3,0,0]");
    expect_members(check("a.txt"), "entries=3; lines_not_understood=1");
    save_text("b.txt", "tid=0 a=1\ntid=1 a is nan\n");
    expect_members(check("b.txt"), "complete=false");
    refuse("not a trace", "echo 'Error: 5 things failed' | gputrace check -");
}

Test(tool_logs, patterns_take_lists_and_failures)
{
    const char *pattern = "--pattern 't={thread} {tag}: {values}'";
    cr_expect_str_eq(values_of("t=0 a: 1 2.5, nan ms\nt=1 b: [3,4]\nt=2 c: (5)\n", pattern),
                     "a[0]=1 a[1]=2.5 a[2]=nan b[0]=3 b[1]=4 c[0]=5 ");
    save_text("b.txt", "t=4 FAIL row is past the end\nt=5 ok\nt=6 FAIL row is past the end\n");
    expect_one_finding("b.txt --pattern 't={thread} FAIL {failure}'",
                       "kind=assert; count=2; tag=row is past the end; thread=4");
}

/* ---- No silent misreads ---- */

/* Lines that print `v` from thread %d, in each layout that has numbers. */
static const struct {
    const char *line, *options;
} layouts[] = {
    {"tid=%d v=%s\n", ""},
    {"t=%d v=%s\n", "--pattern 't={thread} v={v}'"},
    {"%d %s\n", "--pattern '{thread} {v}'"},
    {"pid (%d, 0, 0) idx () v: %s\n", ""},
    {"VVL-DEBUG-PRINTF v=%2$s\nGlobal invocation ID (x, y, z) = (%1$d, 0, 0)\n", ""},
};

static const char *two_lines(size_t layout, const char *number)
{
    const char *line = layouts[layout].line;
    return format("%s%s", format(line, 0, "7"), format(line, 1, number));
}

Test(tool_logs, a_number_is_read_whole)
{
    static const char *const numbers[][2] = {
        {"1.#INF00", "inf"}, {"-1.#INF", "-inf"},   {"1.#QNAN0", "nan"},  {"-1.#IND00e+000", "nan"},
        {"1.e+2", "100.0"},  {"\u22122.5", "-2.5"}, {"\u00A02.5", "2.5"},
    };
    for (size_t i = 0; i < COUNT_OF(layouts); i++)
        for (size_t n = 0; n < COUNT_OF(numbers); n++)
            cr_expect_str_eq(values_of(two_lines(i, numbers[n][0]), layouts[i].options),
                             format("v=7 v=%s ", numbers[n][1]), "%s in %s", numbers[n][0], layouts[i].line);
}

Test(tool_logs, or_is_counted_as_not_understood)
{
    static const char *const numbers[] = {"1,5",        "-1,500000", "1.#J", "1.2.3",
                                          "1\u00A0234", "1.5D+03",   "12ab"};
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        /* A message of the validation layer may hold any text, so only what is surely a number counts. */
        size_t count = i + 1 == COUNT_OF(layouts) ? 3 : COUNT_OF(numbers);
        for (size_t n = 0; n < count; n++) {
            save_text("a.txt", two_lines(i, numbers[n]));
            struct result result = shell(
                "gputrace dump a.txt %s --where 'value < 7 || value > 7' --format jsonl", layouts[i].options);
            cr_expect_str_eq(result.out, "", "%s in %s", numbers[n], layouts[i].line);
            expect_in(result.err, "1 line was not understood");
        }
    }
    cr_expect_str_eq(values_of("1,5 x\n", "--pattern '{a},{b}'"), "a=1 b=5 ");
    cr_expect_str_eq(values_of("VVL-DEBUG-PRINTF p=(1,5)\n", ""), "p=1 p_1=5 ");
}

Test(tool_logs, a_message_may_have_many_numbers)
{
    succeed("(printf 'VVL-DEBUG-PRINTF v='; seq -s ' ' 999 | tr -d '\\n'; echo ' nan') > a.txt");
    expect_members(check("a.txt"), "entries=1000; findings.0.tag=v_999");
}

Test(tool_logs, one_nul_spoils_one_line)
{
    static const char *const logs[] = {"tid=0 v=7\\ntid=1 v=1\\0002\\ntid=2 v=8\\n",
                                       "thread,tag,value\\n0,v,7\\n1,v,1\\0002\\n2,v,8\\n"};
    for (size_t i = 0; i < COUNT_OF(logs); i++)
        expect_members(report(0, "printf '%s' | gputrace check - --json", logs[i]),
                       "entries=2; lines_not_understood=1; tags.0.min=7");
}

Test(tool_logs, typographic_characters_read_as_plain_ones)
{
    succeed("sed 's/ /\u00A0/g; s/(/\uFF08/g; s/)/\uFF09/g' " FILES "masked-inf.log > a.log");
    expect_members(report(0, "gputrace diff a.log " FILES "masked-inf.log --json"), "compared=8");
    succeed("sed 's/(/\uFF08/g; s/)/\uFF09/g' " FILES "mbarrier.csv > a.csv");
    cr_expect_str_eq(succeed("gputrace stalls - --json < a.csv | sed 's/.*\"samples\"//'"),
                     succeed("gputrace stalls - --json < " FILES "mbarrier.csv | sed 's/.*\"samples\"//'"));
}

Test(tool_logs, a_spreadsheets_total_and_empty_cells)
{
    save_text("a.csv", "thread,tag,value\n0,a,1\n1,total,2\n");
    static const char *const totals[] = {"Total,,3", ",Total,3", ",,3"};
    for (size_t i = 0; i < COUNT_OF(totals); i++)
        expect_members(report(0, "echo %s | cat a.csv - | gputrace check - --json", totals[i]),
                       "entries=2; lines_not_understood=1");
    expect_members(report(0, "printf 'tag,value\\na\u00A0,1\\nTotal,1\\n' | gputrace check - --json"),
                   "entries=1; tags.0.tag=a");
    refuse("line 4: this row or the one before has an empty cell",
           "echo ,a,5 | cat a.csv - | gputrace check -");
    refuse("line 2: dispatch is \"\"", "printf 'dispatch,tag,value\\n,a,1\\n' | gputrace check -");
    refuse("line 2: y is \"\"", "printf 'x,y,tag,value\\n3,,a,1\\n' | gputrace check -");
    refuse("line 5: Warp Stall Sampling (All Samples) is \"\"",
           "sed 's/\"502\",\"502\"/,\"502\"/' " FILES "mbarrier.csv | gputrace stalls -");
}

/* In quadratic time, each of these would outlast the limit on a command. */
Test(tool_logs, a_long_line_takes_linear_time)
{
    succeed("(yes 'a 1' | head -n 400000 | tr '\\n' ' '; echo; echo 'a b c d=1') > a.txt");
    expect_members(report(0, "gputrace check a.txt --pattern 'a {} b {} d={value}' --json"), "entries=1");
    succeed("(yes '1' | head -n 400000 | tr '\\n' ' '; echo; echo '1 2 end') > b.txt");
    expect_members(report(0, "gputrace check b.txt --pattern '{values} end' --json"), "entries=2");
}

Test(tool_logs, a_wait_for_an_mbarrier_is_not_blamed_on_memory)
{
    const char *text = succeed("gputrace stalls " FILES "mbarrier.csv");
    expect_in(text, "an mbarrier, whose producer is late");
    expect_not_in(text, "coalescing");
    expect_in(succeed("gputrace stalls " FILES "mbarrier.csv --json"), "\"waits_for\":16");
}

TestSuite(parallel_tool_logs, .init = scratch_enter, .fini = scratch_leave);

Test(parallel_tool_logs, a_report_is_not_split_between_readers)
{
    succeed("awk '{ text = text $0 \"\\n\" } END { for (i = 0; i < 900; i++) printf \"%%s\", text }' " FILES
            "memcheck.log > a.log");
    expect_members(check("a.log"), "entries=3600; complete=true");
    succeed("awk 'BEGIN { for (i = 0; i < 90000; i++) print \"tid=\" i, \"value=\" i }' > b.log");
    expect_members(report(0, "gputrace check b.log --json"), "entries=90000; dispatches=1");
}
