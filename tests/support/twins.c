/* Writes the source, and compiles and runs it with and without its bug. */
#include "tests/support/twins.h"

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

/* Returns the number of the marked line. */
static size_t write_source(const struct twins *twins)
{
    char *source = format("#version 460\n");
    char *rest = NULL;
    for (char *name = strtok_r(format("%s", or_empty(twins->extensions)), " ", &rest); name;
         name = strtok_r(NULL, " ", &rest))
        source = format("%s#extension GL_%s : require\n", source, name);
    source =
        format("%s#if BUG\n#define BAD(a, b) a\n#else\n#define BAD(a, b) b\n#endif\n"
               "layout(local_size_x = 64) in; layout(push_constant) uniform P { uint zero, one; };\n"
               "layout(binding = 0) buffer U { uint u[]; }; layout(binding = 1) buffer V { float v[]; };\n"
               "%s\nvoid main() { uint t = gl_GlobalInvocationID.x, l = gl_LocalInvocationIndex;\n%s\n"
               "if (zero != 0) v[0] = u[0]; }\n",
               source, or_empty(twins->declarations), twins->body);
    save_text("k.comp", source);

    char *mark = strstr(source, "// here");
    if (mark)
        *mark = '\0';
    return count_of(source, "\n") + 1;
}

static void run_twin(const struct twins *twins, int bug, const char *options)
{
    struct result compiler = shell("glslc -g --target-env=vulkan1.2 -DBUG=%d k.comp -o k.spv", bug);
    if (strstr(compiler.err, "extension not supported"))
        cr_skip_test("glslc lacks one of %s", twins->extensions);
    cr_assert(compiler.status == 0, "%s", compiler.err);
    succeed("gputrace run k.spv --groups %u --push u32:0,u32:1 --buffer 0=zeros:4K --buffer 1=zeros:4K "
            "--max-entries 100000 -o t.bin %s",
            MAX(twins->groups, 1), options);
}

static void expect_bug(const struct twins *twins, const char *watches, size_t line)
{
    run_twin(twins, 1, watches);
    cJSON *summary = report(1, "gputrace check t.bin --json");
    cr_assert(length(summary, "findings") > 0, "%s", succeed("gputrace summary t.bin"));
    expect_members(summary, format("findings.0.kind=%s", twins->kind));
    expect_in(member(summary, "findings.0.message"), twins->message);
    bool is_on_line = number(summary, "findings.0.line") == (double)line ||
                      strstr(member(summary, "findings.0.message"), format("k.comp:%zu", line));
    cr_expect(is_on_line, "it is not on line %zu: %s", line, member(summary, "findings.0"));
    if (twins->members)
        expect_members(summary, twins->members);
}

cJSON *expect_twins(struct twins twins)
{
    require_device();
    size_t line = write_source(&twins);
    const char *watches = format("--watch-all %s", or_empty(twins.options));
    run_twin(&twins, 0, "--save 0=u.plain --save 1=v.plain");
    run_twin(&twins, 0, format("--save 0=u.watched --save 1=v.watched %s", watches));
    succeed("cmp u.plain u.watched; cmp v.plain v.watched");
    cr_assert(shell("gputrace check t.bin").status == 0, "%s", succeed("gputrace summary t.bin"));
    cJSON *clean = report(0, "gputrace check t.bin --json");
    expect_members(clean, "findings=[]; complete=true; coverage.unchecked=[]");

    if (twins.kind)
        expect_bug(&twins, watches, line);
    return clean;
}
