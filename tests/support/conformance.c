/* Runs and checks the conformance kernels. */
#include "tests/support/conformance.h"

void run_conformance(const char *extension, const char *trace)
{
    require_device();
    succeed("gputrace run $ROOT/tests/languages/conformance.%s --groups 2,2 --buffer 0=zeros:256 -o %s",
            extension, trace);
}

void expect_conformance(const char *trace)
{
    run_conformance("comp", "glsl.bin");
    expect_members(report(0, "gputrace diff glsl.bin %s --where 'tag != time' --json", trace),
                   "equal=true; differing=0; only_a=0; only_b=0");
    /* Thread 37 overflows a pass before the others, but thread 0's range watch comes later in the code. */
    expect_members(report(1, "gputrace check %s --json", trace),
                   "complete=true; findings.0.tag=spreads; findings.0.thread=37; findings.0.count=65");
    expect_members(report(0, "gputrace stats %s stats --json", trace), "count=128; max=63");
    expect_members(report(0, "gputrace stats %s time --json", trace), "count=64");
    expect_members(report(0, "gputrace dump %s --format jsonl --where 'tag == store && thread == 19'", trace),
                   "kind=shared; address=48; bytes=16; x=3; y=1");
    expect_members(report(0, "gputrace hist %s histogram --json", trace), "above=15; below=0");
}

const char *preprocessed(const char *name, const char *source)
{
    const char *header = ends_with(name, ".cu") ? ".cuh" : strchr(name, '.');
    save_text(name, format("#include \"gputrace%s\"\n// mine\n%s", header, source));
    return succeed("gputrace preprocess %s -o out.txt && sed '1,/^.. mine/d' out.txt", name);
}
