/* `gputrace preprocess`: which strings become tags, and whether files and lines survive it. */
#include "tests/support/kernel.h"

#include <xxhash.h>

SUITE(preprocess);

Test(preprocess, comments_and_other_strings_are_left_alone)
{
    static const char untouched[] =
        "// dbg(\"comment\", t);\n/* dbg(\"block\",\n t); */\ndebugPrintfEXT(\"dbg(\\\"text\\\")\");\n"
        "my_dbg(\"other\", t);\n";
    save_text("k.comp",
              format("%sdbg(\"real\", f(\"value\"));\ndbg_if(g(\"cond\", 1),\n\"late\", t);\n", untouched));
    succeed("gputrace preprocess k.comp -o out.comp");
    const char *out = load("out.comp", NULL);
    expect_in(out, untouched);
    expect_in(out, "u, f(\"value\"));\ndbg_if(g(\"cond\", 1),\n");
    const cJSON *tags = report(0, "cat out.tags.json");
    cr_expect_eq(cJSON_GetArraySize(tags), 3);
    expect_in(out, format("dbg(%su, ", tags->child->string));
    cr_expect_str_eq(tags->child->valuestring, "real");
    cr_expect_str_eq(tags->child->next->valuestring, "late");
}

Test(preprocess, files_and_lines_survive_includes_and_macros)
{
    succeed("mkdir lib sys");
    save_text("lib/a.glsl", "#pragma once\n#include <b.glsl>\nvoid a() {\n dbg(\"in a\", 1); b(); }\n");
    save_text("sys/b.glsl", "#ifndef B\n#define B\n\n\nvoid b() { dbg(\"µs \\\"b\\\"\", 2); }\n#endif");
    save_text(
        "k.comp",
        "#version 450\r\n#include \"gputrace.glsl\"\r\nlayout(local_size_x = 1) in;\r\n"
        "#include \"lib/a.glsl\"\r\n#include \"lib/a.glsl\"\r\n"
        "#if 0\r\n#include \"sys/b.glsl\"\r\n#include \"absent.glsl\"\r\n#endif\r\n"
        "#define SHOW(v, name) dbg(name, v)\r\n"
        "void main() { a();\r\nSHOW(3, \"shown\");\r\nuint tag = DBG_TAG(\"stored\"); dbg(tag, 4); }\r\n");
    run_with("--groups 1 -I sys");
    expect_members(report(0, "gputrace dump t.bin --json"),
                   "0.tag=in a; 0.file=lib/a.glsl; 0.line=4; 1.tag=µs \"b\"; 1.file=sys/b.glsl; 1.line=5;"
                   "2.tag=shown; 2.file=k.comp; 2.line=12; 3.tag=stored; 3.line=13");
    expect_members(report(0, "gputrace dump t.bin --json --where 'file == b.glsl && line == 5'"),
                   "0.value=2; 1=(missing)");
    save_text("sys/b.glsl", "\nvoid b() { nonsense; }\n");
    refuse("sys/b.glsl:2: error", "gputrace run k.comp --groups 1 -I sys -o t.bin");
}

/* A kernel that makes a NaN on its sixth line, after `directive`. */
static void write_renumbered_kernel(const char *directive)
{
    save_text("k.comp", format("#version 450\n#include \"gputrace.glsl\"\nlayout(local_size_x = 1) in;\n"
                               "layout(binding = 0) buffer B { float v[]; };\n%s\n"
                               "void main() { v[0] = sqrt(v[0] - 1.0); dbg(1, v[0]); }\n",
                               directive));
}

static void expect_entries_on_line(const char *path, unsigned line)
{
    require_device();
    succeed("gputrace run %s --groups 1 --buffer 0=zeros:1 --watch-nan -o t.bin", path);
    expect_members(report(0, "gputrace dump t.bin --json"),
                   format("0.file=%s; 0.line=%u; 1.file=%s; 1.line=%u", path, line, path, line));
    expect_in(shell("gputrace check t.bin").out, format("%u | void main() { v[0] = sqrt(", line));
}

Test(preprocess, lines_are_counted_as_they_stand_whatever_the_source_says)
{
    static const char *const directives[] = {"#line 2", " # line\t100", "#line 2 \"other.glsl\"",
                                             "# 2 \"k.in\" 1"};
    for (size_t i = 0; i < COUNT_OF(directives); i++) {
        write_renumbered_kernel(directives[i]);
        expect_entries_on_line("k.comp", 6);
    }
}

Test(preprocess, its_own_output_runs_with_the_lines_of_that_output)
{
    /* As an included file, the kernel has locations that do not start at 0. */
    write_renumbered_kernel("");
    succeed("sed 1d k.comp > part.glsl");
    save_text("top.comp", "#version 450\n#include \"part.glsl\"\n");
    succeed("gputrace preprocess top.comp -o out.comp");
    const char *found = succeed("grep -n 'void main' out.comp");
    expect_entries_on_line("out.comp", (unsigned)strtoul(found, NULL, 10));
}

Test(preprocess, a_compiled_kernel_that_renumbers_its_lines_shows_no_text_for_them)
{
    save_text("k.comp", "#version 450\nlayout(local_size_x = 1) in;\n"
                        "layout(binding = 0) buffer B { float v[]; };\n  # line 2\n"
                        "void main() { v[0] = sqrt(v[0] - 1.0); }\n");
    require_device();
    succeed("glslc -g k.comp -o k.spv");
    succeed("gputrace run k.spv --groups 1 --buffer 0=zeros:1 --watch-nan -o t.bin");
    const char *findings = shell("gputrace check t.bin").out;
    expect_in(findings, "k.comp:2");
    expect_not_in(findings, "local_size_x");
}

Test(preprocess, colliding_names_are_told_and_kept_apart)
{
    /* Tries t1, t2 and so on until two have the same hash among the numbers for string tags. */
    enum { NUMBERS = (1 << 23) - 1 };
    uint16_t *seen = keep(calloc(NUMBERS, sizeof *seen));
    unsigned first = 0;
    unsigned second = 0;
    while (!first) {
        second++;
        const char *name = format("t%u", second);
        uint16_t *cell = &seen[XXH3_64bits(name, strlen(name)) % NUMBERS];
        first = *cell;
        *cell = (uint16_t)second;
    }
    write_kernel("local_size_x = 1", "", format("dbg(\"t%u\", 1); dbg(\"t%u\", 2);", first, second));
    expect_in(run_with("--groups 1"), format("tags \"t%u\" and \"t%u\" collide", first, second));
    expect_members(report(0, "gputrace dump t.bin --json"), format("0.tag=t%u; 1.tag=t%u", first, second));
}

Test(preprocess, bad_input_is_refused_and_loses_nothing)
{
    save_text("k.comp", "\n\ndbg(\"\", 1);\n");
    refuse("k.comp:3: a tag's name cannot be empty", "gputrace preprocess k.comp -o out.comp");
    refuse("would overwrite it", "gputrace preprocess k.comp -o ./k.comp");
    cr_expect_str_eq(succeed("ls"), "k.comp\n");
}

/* They would make 2^40 copies of the last. */
Test(preprocess, headers_that_each_include_the_next_twice_are_refused_unless_they_say_once)
{
    static const char *const starts[] = {"", "#pragma once\n"};
    save_text("k.comp", "#version 450\n#include \"0.h\"\nvoid main() {}\n");
    save_text("40.h", "");
    for (size_t once = 0; once < COUNT_OF(starts); once++) {
        for (int i = 0; i < 40; i++)
            save_text(format("%d.h", i),
                      format("%s#include \"%d.h\"\n#include \"%d.h\"\n", starts[once], i + 1, i + 1));
        if (once)
            succeed("gputrace preprocess k.comp -o out.comp");
        else
            refuse("included over 10,000 times", "gputrace preprocess k.comp -o out.comp");
    }
}
