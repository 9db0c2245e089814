/* Tensors that kernels log with dbg_tensor: their views, findings and diffs, and the explorer's tensor view.
 * tests/python/test_npy.py compares them with NumPy's arrays. */
#include "tests/support/kernel.h"
#include "tests/support/terminal.h"

SUITE(tensor);

/* Logs T[iter:2, M:3, N:4] = 100 iter + 10 M + N. Thread t logs all of M = t, so an element's index cannot be
 * mistaken for its thread's coordinates. */
static void log_the_example(void)
{
    write_kernel("local_size_x = 3", "",
                 "for (uint i = 0; i < 2; i++) for (uint n = 0; n < 4; n++)\n"
                 "dbg_tensor(\"T[iter, M, N]\", uvec3(i, t, n), 100 * i + 10 * t + n);");
    run_with("--groups 1");
}

/* The values of a view of t.bin, as JSON. */
static const char *values_in(const char *tag, const char *view)
{
    return member(report(0, "gputrace tensor t.bin %s --json --view '%s'", tag, view), "values");
}

Test(tensor, views_slice_and_transpose)
{
    static const char *const cases[][2] = {
        {"iter=1, N, M", "[[100,110,120],[101,111,121],[102,112,122],[103,113,123]]"},
        {"iter, M=2, N", "[[20,21,22,23],[120,121,122,123]]"},
        {"M, iter, N=0", "[[0,100],[10,110],[20,120]]"},
        {"iter=0, M=0-2, N=1-3", "[[1,2],[11,12]]"},
        {"iter=0, M=1-3, N=0", "[10,20]"},
        {" i ter = 1,M= 2 - 3,N=3 ", "[123]"},
        {"N=3, M=2, iter=1", "123"},
    };
    log_the_example();
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cr_expect_str_eq(values_in("T", cases[i][0]), cases[i][1], "%s", cases[i][0]);
    cr_expect_str_eq(succeed("gputrace tensor t.bin --view 'N=2-4, M, iter=1'"),
                     "T[iter:2, M:3, N:4]  view: N=2-4, M, iter=1\n"
                     "N\\M    0    1    2\n"
                     "  2  102  112  122\n"
                     "  3  103  113  123\n");
    expect_in(succeed("gputrace tensor t.bin T"), "view: iter=1, M, N");
}

Test(tensor, a_bad_view_names_its_cause_and_the_axes)
{
    static const char *const cases[][2] = {
        {"iter, M, N", "3 axes are free"},       {"iter=2, M, N", "iter=2 is out of range"},
        {"iter=0, M, M", "M is named twice"},    {"iter=1abc, M, N", "expected a whole number"},
        {"iter=0, M, Q", "no axis is called Q"}, {"M, N", "iter is missing"},
        {"iter=0, M=2-2, N", "M=2-2 is empty"},  {"iter=-1, M, N", "expected a whole number"},
        {"iter=0, M, N,", "expected NAME"},      {"iter=0, M=0-99999999999999999999, N", "out of range"},
    };
    log_the_example();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct result result = shell("gputrace tensor t.bin T --view '%s'", cases[i][0]);
        cr_expect(result.status == 2 && !*result.out);
        expect_in(result.err, cases[i][1]);
        expect_in(result.err, "iter:2, M:3, N:4");
    }
}

/* An all-ones GEMM with K = 128 in tiles of 32. */
Test(tensor, an_iteration_axis_keeps_the_latest_and_tells_unwritten_from_zero)
{
    static const struct {
        int slots;
        const char *values;
    } cases[] = {{4, "[32,64,96,128]"}, {3, "[32,64,128]"}, {6, "[32,64,96,128,null,null]"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        run_body(format("float acc = 0; for (uint k = 0; k < 128; k++) { acc += 1; if (k %% 32 == 31)\n"
                        "dbg_tensor(\"acc[iter:%d, M:8, N:8]\", uvec3(k / 32, t / 8, t %% 8), acc); }",
                        cases[i].slots),
                 "--groups 1");
        cr_expect_str_eq(values_in("acc", "iter, M=7, N=5"), cases[i].values);
        bool overflows = cases[i].slots < 4;
        expect_members(report(0, "gputrace check t.bin --json"),
                       format("tensors.0.overflowed=%s", overflows ? "true" : "false"));
        cr_expect_eq(count_of(shell("gputrace summary t.bin; gputrace tensor t.bin 2>&1").out, "overflowed"),
                     overflows ? 2 : 0);
    }
}

Test(tensor, an_index_out_of_range_is_a_finding_and_no_element)
{
    run_body("dbg_tensor(\"v[N:60]\", t, 1.0);\n"
             "dbg_tensor(\"w[N]\", int(t) - 1, 1.0);\n"
             "if (t == 9) dbg_tensor(\"w\", uvec2(0), 1.0);",
             "--groups 1");
    expect_members(
        report(1, "gputrace check t.bin --json"),
        "findings.0.kind=bounds; findings.0.tag=v; findings.0.count=4; findings.0.where=x >= 60;"
        "findings.0.index=[60]; findings.0.message=v[N=60] is outside [N:60]; findings.1.index=[-1];"
        "findings.1.line=6; findings.2.thread=9; tensors.0.written=60; tensors.1.axes.0.size=63");
}

Test(tensor, threads_that_leave_different_values_in_one_element_are_a_finding)
{
    run_body("dbg_tensor(\"same[N]\", t / 2, 1.0); dbg_tensor(\"same[N]\", t / 2, 2.0);\n"
             "dbg_tensor(\"late[iter:1]\", t, t);\n"
             "dbg_tensor(\"c[M, N]\", uvec2(t / 16, t % 8), t % 8 == 5 ? t : 0);",
             "--groups 1");
    cJSON *check = report(1, "gputrace check t.bin --json");
    cr_expect(length(check, "findings") == 1);
    expect_members(check,
                   "findings.0.kind=race; findings.0.line=7; findings.0.count=8; findings.0.elements=N == 5;"
                   "findings.0.message=c[M=0, N=5] gets 5 from thread 5 and 13 from thread 13");
    expect_members(report(0, "gputrace summary t.bin --json --where '%s'", member(check, "findings.0.where")),
                   "entries=8");
    cr_expect_str_eq(values_in("c", "M, N=5"), "[5,21,37,53]");
    cr_expect_str_eq(values_in("late", "iter"), "[63]");
}

Test(tensor, a_huge_index_on_an_axis_with_no_size_is_survived)
{
    run_body("dbg_tensor(\"w[M, N]\", t < 2 ? uvec2(2000000000) : uvec2(t), t);", "--groups 1");
    expect_members(report(1, "gputrace check t.bin --json"), "findings.0.kind=race; findings.0.count=2");
    expect_members(report(0, "gputrace diff t.bin t.bin --json"), "compared=63");
    refuse("give the axes sizes", "gputrace tensor t.bin");
    succeed("gputrace report t.bin -o r.html && grep -q 'too many elements' r.html");
}

Test(tensor, four_axes_vectors_wide_values_and_numbers_for_tags)
{
    save_text("k.comp",
              "#version 450\n#define GPUTRACE_FLOAT64\n#include \"gputrace.glsl\"\n"
              "#define LOG(tag, v) dbg_tensor(tag, ivec4(t >> 3, t >> 2 & 1, t >> 1 & 1, t & 1), v)\n"
              "layout(local_size_x = 16) in;\nvoid main() { uint t = gl_LocalInvocationIndex;\n"
              "LOG(\"d[iter_a, iter_b, x, y]\", dvec2(t, 0.1lf)); LOG(7, t); dbg(\"v[i, j]\", t);\n}\n");
    run_with("--groups 1");
    cr_expect_str_eq(values_in("d", "iter_a=1, iter_b=0, x=1, y"), "[[10,0.1],[11,0.1]]");
    cr_expect_str_eq(values_in("7", "i, j=1, k=1, l"), "[[6,7],[14,15]]");
    expect_members(
        report(0,
               "gputrace dump t.bin --json --where 'index.x == 1 && iter_a == 1 && iter_b == 0 && x == 11'"),
        "0.index=[1,0,1,1]; 0.kind=tensor; 0.type=f64x2");
    expect_in(succeed("gputrace dump t.bin --format csv --where 'l == 1 && thread == 3'"), ",\"[0,0,1,1]\",");
    expect_members(report(0, "gputrace stats t.bin 'v[i, j]' --json"), "count=16");

    save_text("names.json", "{\"7\": \"named[a, b, c, d:2]\"}");
    expect_members(report(0, "gputrace tensor t.bin named --tags names.json --json"),
                   "axes.3.name=d; values.1.1.1=[14,15]");
}

Test(tensor, an_ordinary_tag_is_a_tensor_over_iter_z_y_x)
{
    write_kernel(
        "local_size_x = 2, local_size_y = 2", "",
        "uint y = gl_GlobalInvocationID.y; for (uint i = 0; i <= y; i++) dbg(\"v\", 100 * i + 10 * y + t);");
    run_with("--groups 2");
    cr_expect_str_eq(values_in("v", "iter=1, z=0, y, x=1-3"), "[[null,null],[111,112]]");
    cr_expect_str_eq(values_in("v", "x, iter, y=1"), "[[10,110],[11,111],[12,112],[13,113]]");
}

Test(tensor, declarations_are_checked_where_they_stand)
{
    static const char *const cases[][2] = {
        {"\"a[M, M]\"", "two axes are called M"}, {"\"a[M:SIZE]\"", "size in digits"},
        {"\"a[M:0]\"", "size in digits"},         {"\"a[M\"", "a name and axes"},
        {"\"a[a, b, c, d, e]\"", "at most 4"},    {"\"first[N]\"", "other axes"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_kernel("local_size_x = 1", "",
                     format("dbg_tensor(\"first[M]\", 0, 0);\ndbg_tensor(%s, 0, 0);", cases[i][0]));
        refuse(cases[i][1], "gputrace preprocess k.comp -o out.comp");
        refuse("k.comp:6", "gputrace preprocess k.comp -o out.comp");
    }
}

Test(tensor, dropped_elements_are_counted)
{
    run_body("dbg_tensor(\"v[N]\", t, 1.0);", "--groups 1 --max-entries 41");
    expect_members(report(1, "gputrace check t.bin --json"),
                   "entries=20; dropped=44; torn=0; findings=[]; suggested_max_entries=128");
}

Test(tensor, a_nan_is_explained_along_the_axes)
{
    run_body(
        "for (uint e = t; e < 4096; e += 64) { uvec4 i = uvec4(e / 2048, e / 256 % 8, e / 16 % 16, e % 16);\n"
        "dbg_tensor(\"p[iter, head, M, N]\", i, uintBitsToFloat(i.x == 1 && i.y >= 6 && i.z == 3 ? "
        "0x7FC00000 : 0)); }",
        "--groups 1");
    cJSON *check = report(1, "gputrace check t.bin --json");
    const char *where = member(check, "findings.0.where");
    cr_expect(strstr(where, "iter == 1") && strstr(where, "head >= 6") && strstr(where, "M == 3"), "%s",
              where);
    expect_members(report(0, "gputrace summary t.bin --json --where '%s'", where),
                   "entries=32; tags.0.nan=32");
}

/* ---- Diff ---- */

/* Runs `body`, in which LOG(m, n, error) logs c[m, n] = 32 m + n + error. */
static void run_with_log(const char *body, const char *options)
{
    static const char log_macro[] =
        "#define LOG(m, n, error) dbg_tensor(\"c[M, N]\", uvec2(m, n), (m) * 32.0 + (n) + (error))";
    run_body(format("%s\n%s", log_macro, body), options);
}

/* Writes a.bin, in which each thread logs one element of the 32x32. */
static void log_by_element(void)
{
    run_with_log("LOG(t / 32, t % 32, 0);", "--groups 16");
    succeed("mv t.bin a.bin");
}

Test(tensor, kernels_that_tile_differently_compare_element_by_element)
{
    log_by_element();
    run_with_log("for (uint m = 0; m < 16; m++) LOG(31 - m - t / 32 * 16, t % 32, 0);", "--groups 1");
    expect_members(report(0, "gputrace diff a.bin t.bin --json"), "equal=true; compared=1024");

    run_with_log(
        "for (uint m = 0; m < 16; m++) LOG(m + t / 32 * 16, t % 32, m == 15 && t % 32 >= 24 ? t : 0);",
        "--groups 1");
    const cJSON *diff = report(1, "gputrace diff a.bin t.bin --json");
    expect_members(diff, "differing=16; threads=16; first.index=[15,24]; first.thread=24; first.a=504; "
                         "first.b=528; worst.index=[31,31]; tolerance.atol=63");
    expect_in(member(diff, "where"), "M % 16 == 15");
    expect_in(member(diff, "where"), "N >= 24");
    expect_members(report(0, "gputrace diff a.bin t.bin --json --where 'N < 24'"), "compared=768");
    succeed("gputrace diff a.bin t.bin --atol 63");
}

Test(tensor, missing_extra_and_out_of_range_elements_are_differences)
{
    log_by_element();
    run_with_log("if (t % 32 != 7) LOG(t / 32, t % 32, 0);\n"
                 "if (t == 0) dbg_tensor(\"c\", ivec2(-1, 0), 0.0);",
                 "--groups 17");
    expect_members(report(1, "gputrace diff a.bin t.bin --json"),
                   "differing=0; compared=992; only_a=32; only_b=63");
}

Test(tensor, elements_far_apart_pair_though_the_shapes_differ)
{
    static const char body[] =
        "if (t < 4) dbg_tensor(\"w[M, N]\", uvec2(t * 1000003u, t == 3 ? %d : t), t == %d);";
    run_body(format(body, 3, 99), "--groups 1");
    succeed("mv t.bin a.bin");
    run_body(format(body, 6, 2), "--groups 1");
    expect_members(report(1, "gputrace diff a.bin t.bin --json"),
                   "compared=3; differing=1; only_a=1; only_b=1; first.thread=2");
}

Test(tensor, a_log_with_tensors_may_lack_the_other_runs_last_thread)
{
    save_text("a.csv", "thread,tag,kind,value,index\n0,T,tensor,1,[0]\n0,v,value,1,\n1,v,value,1,\n");
    succeed("head -n 3 a.csv >b.csv");
    expect_members(report(1, "gputrace diff a.csv b.csv --json"),
                   "compared=2; only_a=1; threads=1; first.thread=1");
}

Test(tensor, the_first_difference_may_be_an_element_or_not)
{
    /* Each number is the thread that differs under that tag. There is no thread 99. */
    static const char body[] =
        "dbg(\"before\", t == %d); dbg_tensor(\"c[N]\", t, t == %d); dbg(\"after\", t == %d);";
    run_body(format(body, 99, 99, 99), "--groups 1");
    succeed("mv t.bin a.bin");
    run_body(format(body, 99, 9, 5), "--groups 1");
    expect_members(report(1, "gputrace diff a.bin t.bin --json"),
                   "first.tag=c; differing=2; threads=2; compared=192");
    run_body(format(body, 30, 9, 5), "--groups 1");
    expect_members(report(1, "gputrace diff a.bin t.bin --json"), "first.tag=before; differing=3; threads=3");
}

/* ---- The explorer ---- */

Test(tensor, the_explorer_edits_sweeps_transposes_and_finds_the_writer)
{
    log_the_example();
    struct terminal *terminal = terminal_run(80, 24, "exec gputrace-tui t.bin");
    await(terminal, "t tensor");
    press(terminal, "t", "view: iter=0, M, N"); /* where the table's cursor was */
    press(terminal, "v>", "120      121      122      123");
    press(terminal, "<", " 20       21       22       23");
    press(terminal, "T", "view: iter=0, N, M");
    await(terminal, "  3       13       23");
    press(terminal, ":\025iter, M=3", "^ M=3 is out of range");
    press(terminal, "\1772, N=1-4\r", "121      122      123");
    cr_expect(locate(terminal, "2        3").col == locate(terminal, "122").col + 2,
              "the headings follow the range");
    press(terminal, DOWN RIGHT, "T[iter=1, M=2, N=2] = 122  by thread 2");
    press(terminal, "v", NULL);
    await_gone(terminal, "121      122");
    press(terminal, "\r", "T[1,2,2]");
    cr_expect_eq(locate(terminal, "T[1,2,2]").row, locate(terminal, ">    6").row);
    press(terminal, ESC, "view: iter, M=2, N=1-4");
    press(terminal, "q", NULL);
    cr_expect_eq(terminal_finish(terminal), 0);
}

Test(tensor, zooming_out_hides_no_nan)
{
    run_body("for (uint n = 0; n < 256; n++) if (n < 200) dbg_tensor(\"p[M, N:256]\", uvec2(t, n), "
             "uintBitsToFloat(t == 77 && n == 133 ? 0x7FC00000 : 0));",
             "--groups 4");
    struct terminal *terminal = terminal_run(80, 24, "exec gputrace-tui t.bin");
    await(terminal, "where M == 77 && N == 133");
    press(terminal, "t", "p[M=77, N=133] = nan");
    await(terminal, "N NaN");
    expect_in(screen_text(terminal), "14,336 unwritten");
    press(terminal, END "\r", "no thread wrote this element");
    press(terminal, "q", NULL);
    cr_expect_eq(terminal_finish(terminal), 0);
}
