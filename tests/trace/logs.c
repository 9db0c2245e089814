/* Reading text logs. Most are written here by the shell's printf or by awk, in the layout of the tool that
 * they stand for. The validation layer's own output comes from samples beside the checkout. */
#include "tests/support/shell.h"

SUITE(logs);

/* The path of a log that the validation layer wrote. Skips the test if there are none. */
static const char *sample(const char *name)
{
    if (shell("test -d $ROOT/../shared/formats/logs").status != 0)
        cr_skip_test("the validation layer's sample logs are not beside the checkout");
    return format("$ROOT/../shared/formats/logs/validation-%s.txt", name);
}

/* The first entry that a filter picks. Options may follow the name of the file. */
static cJSON *entry(const char *file, const char *where)
{
    return report(0, "gputrace dump %s --format jsonl --where '%s'", file, where);
}

/* ---- The validation layer ---- */

Test(logs, the_validation_layers_own_output)
{
    static const char *const verbose[] = {"verbose", "verbose-stdout"};
    for (size_t i = 0; i < COUNT_OF(verbose); i++)
        expect_members(entry(sample(verbose[i]), "thread == 5 && tag == x && @n == -5"),
                       "value=7.5; type=f32; x=5; y=0; file=scale.comp; line=6; message=x=7.500000 n=-5");
    expect_members(report(0, "gputrace diff %s %s --json", sample("verbose"), sample("verbose-stdout")),
                   "compared=16");
    expect_members(report(0, "gputrace check %s --json", sample("verbose")),
                   "lines_not_understood=0; entries=16");
    expect_members(entry(sample("plain"), "value == -3"), "thread=null; x=null; tag=n; type=i32");
    expect_members(report(1, "gputrace check %s --json", sample("truncated")), "complete=false");
    expect_members(report(1, "gputrace check %s --pattern 'x={x0}' --json", sample("truncated")),
                   "complete=false");
    refuse("cannot be matched", "gputrace diff %s %s", sample("plain"), sample("verbose"));
}

/* Writes new.txt, in which three threads print in each of two dispatches. */
static void write_current_layout(void)
{
    succeed("for d in 9 10; do for x in 0 1 2; do printf 'VVL-DEBUG-PRINTF v == %%d.500000\\n"
            "Stage = Compute.  Global invocation ID (x, y, z) = (%%d, 1, 0)\\nCommand buffer (0x5500aa00)\\n"
            "\\tCompute Dispatch Index %%d\\nShader Module (0x30000000003) (internal ID 1)\\n"
            "Debug shader printf message generated at a.comp:5\\n' $((d + x)) $x $d; done; done > new.txt");
}

Test(logs, details_may_follow_the_message)
{
    write_current_layout();
    expect_members(entry("new.txt", "dispatch == 1 && x == 2"),
                   "tag=v; value=12.5; y=1; thread=null; line=5; file=a.comp");
    expect_members(entry("new.txt --size 8x2", "dispatch == 0 && x == 2"), "thread=10");
    refuse("x = 2, outside --size", "gputrace summary new.txt --size 2x2");
    expect_members(report(1, "head -n -5 new.txt | gputrace check - --json"), "complete=false; entries=5");
}

Test(logs, layouts_without_threads_invent_none)
{
    save_text(
        "a.txt",
        "[app] Validation Information: [ WARNING-DEBUG-PRINTF ] | MessageID = 0x76589099 | vkQueueSubmit():  "
        "Command buffer (0x1). Compute Dispatch Index 0. Pipeline (0x2). Shader Module (0x3). "
        "Shader Instruction Index = 61. loss=nan step=3\n"
        "10:00:01 Validation Information: [ VVL-DEBUG-PRINTF ] | MessageID = 0x4fe1fef9\n"
        "10:00:01 vkQueueSubmit(): pSubmits[0] DebugPrintf:\n10:00:02 reached the end\n");
    expect_members(report(1, "gputrace check a.txt --json"),
                   "entries=3; findings.0.tag=loss; findings.0.thread=null; findings.0.where=null");
    expect_members(entry("a.txt", "reached"), "message=reached the end; value=null; thread=null");
    refuse("no thread ids", "gputrace dump a.txt --where 'thread == 0'");
}

/* ---- Triton and CUDA ---- */

/* Element i of group g holds 100 g + i, unless `wrong` picks it. */
static void write_triton(const char *name, int tile, const char *wrong)
{
    succeed("awk 'BEGIN { for (g = 3; g >= 0; g--) for (i = 0; i < %d; i++) printf \"pid (%%d, 0, 0) idx "
            "(%%3d) f(x): %%s\\n\", "
            "g, i, (%s) ? \"nan\" : sprintf(\"%%f\", 100 * g + i) }' > %s",
            tile, wrong, name);
}

Test(logs, triton_prints_pair_by_group_and_index)
{
    write_triton("a.txt", 64, "0");
    write_triton("b.txt", 64, "g == 2 && i >= 60");
    write_triton("short.txt", 63, "0");
    expect_members(entry("a.txt", "group == 1 && i == 7"),
                   "tag=f(x); value=107; index=[7]; thread=null; x=null; group=[1,0,0]");
    expect_members(report(1, "gputrace diff a.txt b.txt --json"),
                   "compared=256; differing=4; first.thread=null; first.a=260");
    expect_members(report(1, "gputrace diff a.txt short.txt --json"), "compared=252; differing=0; only_a=4");
    const char *where = member(report(1, "gputrace check b.txt --json"), "findings.0.where");
    cr_expect_str_eq(succeed("gputrace dump b.txt --where '%s'", where),
                     succeed("gputrace dump b.txt --where 'isnan(value)'"));
}

Test(logs, every_form_of_triton_line)
{
    const char *log = "$ROOT/tests/fuzz/logs.txt";
    expect_members(entry(log, "tag == y"), "index=[3,17]; group=[0,1,0]; value=nan");
    expect_members(entry(log, "value == 42"), "tag=n; type=i32");
    expect_members(entry(log, "value == 31"), "tag=(operand 1); type=u32");
    expect_members(entry(log, "tag == \"no arg\""), "value=null");
    expect_members(report(1, "gputrace check %s --json", log), "complete=false; lines_not_understood=1");
}

/* Writes cuda.txt, in which threads 78 to 127 of 200 blocks fail, among the lines of a progress bar. */
static void write_asserts(void)
{
    succeed("awk 'BEGIN { for (g = 0; g < 200; g++) for (t = 78; t < 128; t++) printf \"%%s/src/k.cu:21: "
            "void ns::step<T>(int) "
            "[with T = a::b]: block: [%%d,0,0], thread: [%%d,0,0] Assertion `i < n` failed.\\n\", "
            "t %% 7 ? \"\" : \"\\r 10%%|#  | 1/10 [00:01<00:09, 1.0it/s]\", g, t }' > cuda.txt");
}

Test(logs, a_flood_of_asserts_is_one_finding)
{
    write_asserts();
    cJSON *result = report(1, "gputrace check - --json < cuda.txt");
    cr_expect_eq(length(result, "findings"), 1);
    expect_members(
        result,
        "findings.0.count=10000; findings.0.tag=i < n; findings.0.file=/src/k.cu; findings.0.line=21; "
        "findings.0.kernel=ns::step; findings.0.thread=null; findings.0.where=local.x >= 78");
    expect_members(entry("cuda.txt --group-size 256", "group == 2 && local == 80"), "thread=592; x=592");
    refuse("give --group-size", "gputrace dump cuda.txt --where 'x == 3'");
    refuse("outside --group-size", "gputrace dump cuda.txt --group-size 64");
    expect_members(report(1, "grep -v '\\[127,0,0] A' cuda.txt | gputrace diff cuda.txt - --json"),
                   "compared=9800; only_a=200; only_b=0");
}

/* ---- Mess ---- */

Test(logs, a_messy_log_reads_as_the_clean_one)
{
    static const char *const messes[] = {
        "sed 's/$/\\r/'",
        "tr '\\n' '\\r'",
        "sed '1s/^/\\xef\\xbb\\xbf/'",
        "iconv -t UTF-16",
        "sed 's/^/2026-01-02T10:00:01.5Z [rank0]: /'",
        "sed 's/.*/\\x1b[1;31m&\\x1b[0m/'",
        "sed 's/^/ 10%|##  | 1\\/10\\r/'",
        "sed 'a epoch 3: loss 0.5\\n'",
        "head -c -1",
        "zstd -q",
    };
    write_current_layout();
    write_triton("triton.txt", 8, "i == 3");
    write_asserts();
    succeed("gputrace dump new.txt --format jsonl > dump.txt");
    static const char *const logs[] = {"new.txt", "triton.txt", "cuda.txt", "dump.txt"};
    for (size_t i = 0; i < COUNT_OF(logs); i++) {
        const char *clean = succeed("gputrace dump %s --format csv | cksum", logs[i]);
        for (size_t m = 0; m < COUNT_OF(messes); m++)
            cr_expect_str_eq(succeed("%s < %s | gputrace dump - --format csv | cksum", messes[m], logs[i]),
                             clean, "%s < %s", messes[m], logs[i]);
    }
    expect_in(shell("sed 'a noise' triton.txt | gputrace dump -").err,
              "32 lines were not understood; the first is line 2");
}

Test(logs, a_last_line_that_is_cut_anywhere_gives_no_wrong_value)
{
    write_triton("triton.txt", 2, "0");
    succeed("gputrace dump triton.txt --format jsonl > dump.txt; gputrace dump triton.txt --format csv > "
            "csv.txt");
    static const struct {
        const char *name;
        int least_cut; /* in bytes */
    } logs[] = {{"triton.txt", 2}, {"dump.txt", 2}, {"csv.txt", 5}};
    for (size_t i = 0; i < COUNT_OF(logs); i++)
        for (int cut = logs[i].least_cut; cut < 38; cut += 3)
            expect_members(report(1, "head -c -%d %s | gputrace check - --json", cut, logs[i].name),
                           "complete=false; entries=7");
}

/* ---- Patterns ---- */

Test(logs, a_pattern_reads_any_printf)
{
    save_text("a.txt",
              "start\nt=0 a=1.5\nt=  1 a=-nan\n[x] t=1 long name=18446744073709551615 t=2 a=1234.567891\n");
    const char *log = "a.txt --pattern 't={thread} {tag}={value}'";
    expect_members(report(1, "gputrace check %s --json", log),
                   "entries=4; findings.0.thread=1; lines_not_understood=1");
    expect_members(entry(log, "thread == 2"), "type=f64; value=1234.567891");
    expect_in(succeed("gputrace dump %s --where 'tag == \"long name\"'", log), "u64    18446744073709551615");

    save_text("b.txt", "k.cu:7 step 2 block 1 thread 3 {0x10 1e-3}\n");
    expect_members(entry("b.txt --group-size 4 --pattern '{file}:{line} step {dispatch} {} {group} thread "
                         "{local} {{{n} {eps}}}'",
                         "tag == n && @eps < 1"),
                   "dispatch=2; thread=7; value=16; file=k.cu; line=7");
    refuse("--pattern 't={thread}", "echo 'sum 1.5' | gputrace summary -");
    refuse("matches none of its 4 lines", "gputrace summary a.txt --pattern 'q={value}'");
    refuse("is not closed", "gputrace summary a.txt --pattern 't={thread'");
    refuse("write {group} with {local}", "gputrace summary a.txt --pattern '{group} {thread} {value}'");
}

/* ---- Dumps ---- */

Test(logs, a_round_trip_keeps_every_entry)
{
    static const char *const traces[] = {"fixtures/v1-raw.bin.zst", "fixtures/v1-tensors.bin",
                                         "fuzz/logs.txt"};
    static const char *const formats[] = {"--format csv", "--format jsonl", "--json"};
    for (size_t t = 0; t < COUNT_OF(traces); t++) {
        const char *original = succeed("gputrace dump $ROOT/tests/%s --format jsonl", traces[t]);
        for (size_t f = 0; f < COUNT_OF(formats); f++)
            cr_expect_str_eq(succeed("gputrace dump $ROOT/tests/%s %s | gputrace convert - -o t.bin && "
                                     "gputrace dump t.bin --format jsonl",
                                     traces[t], formats[f]),
                             original, "%s %s", traces[t], formats[f]);
    }
    refuse("without --fold", "gputrace dump t.bin --fold --format csv | gputrace summary -");
}

Test(logs, a_spreadsheet_may_have_rewritten_a_csv)
{
    save_text("clean.csv", "thread,tag,type,value,iter,bits\n0,'=a,f32,0.5,0,\n0,'=a,f32,-inf,1,4286578688\n"
                           "1,\"b,\"\"c\",bool,true,0,\n1,d,f32,0.12345679,0,1039980266\n");
    save_text(
        "excel.csv",
        "My run;;;;;;\r\n;;;;;;\r\n Value "
        ";ITER;Tag;Type;Notes;Thread;Bits\r\n0,1235;0;d;F32;\"x\r\ny\";1;1039980266\r\n"
        "#NAME?;1;'=a;f32;;0;4286578688\r\n;;;;;;\r\nTRUE;0;\"b,\"\"c\";bool;;1;\r\n0,5;0;=a;f32;;0,0;\r\n");
    expect_members(report(0, "gputrace diff clean.csv excel.csv --json"), "compared=4; equal=true");
    expect_members(entry("excel.csv", "iter == 1"), "tag==a; value=-inf");
    expect_in(succeed("gputrace dump excel.csv --format csv"), ",'=a,");
    refuse("line 2: value is \"1,84467E+19\": that is no integer",
           "printf 'tag;type;value\\na;u64;1,84467E+19\\n' | gputrace dump -");
    refuse("thousands", "printf 'tag,value\\na,\"1,234\"\\n' | gputrace dump -");
    refuse("more cells than there are headings", "printf 'tag,value\\na,1,5\\n' | gputrace dump -");
}

TestSuite(parallel_logs, .init = scratch_enter, .fini = scratch_leave);

Test(parallel_logs, several_readers_agree_with_one)
{
    succeed("awk 'BEGIN { for (i = 0; i < 15000; i++) { printf \"VVL-DEBUG-PRINTF v%%d=%%d n=%%d\\nStage = "
            "Compute.  Global invocation ID "
            "(x, y, z) = (%%d, 0, 0)\\nCommand buffer (0x5)\\n\\tCompute Dispatch Index %%d\\nDebug shader "
            "printf message generated at "
            "f%%d.comp:%%d\\n\", i / 2000, i, -i, i %% 77, i / 4000 %% 2, i / 3000, i %% 5 + 1; if (i == "
            "14000) print \"noise\" } }' > a.txt");
    succeed("gputrace dump a.txt --format csv > a.csv; gputrace dump a.txt --format jsonl > a.jsonl; "
            "sed '2,$s/$/\"a\\nb\\nc\\nd\"/; 2,$s/[^,\"]*\"a/\"a/' a.csv > quoted.csv");
    static const char *const names[] = {"a.txt", "a.csv", "a.jsonl", "quoted.csv"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *command = "GPUTRACE_THREADS=%d gputrace dump %s --format jsonl 2>&1 | cksum";
        cr_expect_str_eq(succeed("%s", format(command, 3, names[i])),
                         succeed("%s", format(command, 1, names[i])), "%s", names[i]);
        expect_members(report(0, "gputrace check %s --json", names[i]), "entries=30000; dispatches=4");
    }
    expect_in(succeed("gputrace check a.txt"), "line 70006");
    refuse("line 30002: thread is", "echo 0,x,0,0,0,a,value | cat a.csv - | gputrace check -");
}
