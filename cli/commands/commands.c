#include "cli/commands/cli.h"

#define WATCHES OPT_WATCH_NAN, OPT_WATCH_ACCESS, OPT_WATCH_RACES

const struct command commands[] = {
    {
        .syntax.command = "summary",
        .syntax.operands = "TRACE",
        .syntax.least_operands = 1,
        .syntax.most_operands = 1,
        .run = command_summary,
        .summary = "what went wrong first, then a table of tags",
        .syntax.options = {OPT_JSON, READING_OPTIONS},
        .syntax.details =
            "Lists the findings, earliest first: failed asserts, breakpoint hits, watch hits and\n"
            "logged NaNs and infinities, each with the pattern that its threads share.",
        .syntax.examples = "  gputrace summary trace.bin\n"
                           "  gputrace summary metal.bin --size 64x64 --tags names.json\n",
    },
    {
        .syntax.command = "check",
        .syntax.operands = "TRACE",
        .syntax.least_operands = 1,
        .syntax.most_operands = 1,
        .run = command_check,
        .summary = "the findings alone; exits 1 if there are any",
        .syntax.options = {OPT_JSON, READING_OPTIONS},
        .syntax.details = "For scripts and CI: exits 1 if the trace has findings or is incomplete.",
        .syntax.examples = "  gputrace check trace.bin\n"
                           "  gputrace check trace.bin --where 'tag != mask'\n",
    },
    {
        .syntax.command = "dump",
        .syntax.operands = "TRACE",
        .syntax.least_operands = 1,
        .syntax.most_operands = 1,
        .run = command_dump,
        .summary = "list the entries",
        .syntax.options = {OPT_FORMAT, OPT_FOLD, OPT_PIVOT, OPT_JSON, READING_OPTIONS},
        .syntax.details =
            "Lists entries by dispatch, thread and program order, so it is the same on every run.",
        .syntax.examples = "  gputrace dump trace.bin --where 'thread == 37'\n"
                           "  gputrace dump trace.bin --where 'tag == acc && @row == 5' --format csv\n"
                           "  gputrace dump trace.bin --pivot --where 'isnan(value)'\n",
    },
    {
        .syntax.command = "stats",
        .syntax.operands = "TRACE [TAG]",
        .syntax.least_operands = 1,
        .syntax.most_operands = 2,
        .run = command_stats,
        .summary = "count, min, max and mean, by tag",
        .syntax.options = {OPT_JSON, READING_OPTIONS},
        .syntax.details = "Uses a tag's entries, and shows what dbg_stats gathered on the device too.",
        .syntax.examples = "  gputrace stats trace.bin\n"
                           "  gputrace stats trace.bin prob --where 'y < 48' --json\n",
    },
    {
        .syntax.command = "hist",
        .syntax.operands = "TRACE TAG",
        .syntax.least_operands = 2,
        .syntax.most_operands = 2,
        .run = command_hist,
        .summary = "a histogram of one tag",
        .syntax.options = {OPT_BINS, OPT_RANGE, OPT_LOG, OPT_JSON, READING_OPTIONS},
        .syntax.details = "Bins a tag's entries, and shows what dbg_histogram gathered on the device too.",
        .syntax.examples = "  gputrace hist trace.bin prob --log\n"
                           "  gputrace hist trace.bin score --bins 16 --range -4,4\n",
    },
    {
        .syntax.command = "grid",
        .syntax.operands = "TRACE TAG",
        .syntax.least_operands = 2,
        .syntax.most_operands = 2,
        .run = command_grid,
        .summary = "one tag's values, laid out by thread",
        .syntax.options = {OPT_GROUP, OPT_JSON, READING_OPTIONS},
        .syntax.details = "A cell is the thread's last selected entry, in the last dispatch that has any.\n"
                          "A dot marks a thread that logged nothing.",
        .syntax.examples = "  gputrace grid trace.bin prob --group 15\n"
                           "  gputrace grid trace.bin acc --where 'dispatch == 0 && iter == 2'\n",
    },
    {
        .syntax.command = "tensor",
        .syntax.operands = "TRACE [TAG]",
        .syntax.least_operands = 1,
        .syntax.most_operands = 2,
        .run = command_tensor,
        .summary = "a slice of a tensor, as text, JSON or a .npy",
        .syntax.options = {OPT_VIEW, OPT_OUTPUT, OPT_JSON, READING_OPTIONS},
        .syntax.details =
            "A view lists the axes as NAME, NAME=INT or NAME=START-END. The first free one gives rows\n"
            "and the second columns. An ordinary tag has the axes iter, z, y and x. A dot is unwritten.",
        .syntax.examples = "  gputrace tensor trace.bin acc --view 'iter=0, M=0-8, N'\n"
                           "  gputrace tensor trace.bin acc -o acc.npy\n",
    },
    {
        .syntax.command = "diff",
        .syntax.operands = "A B",
        .syntax.least_operands = 2,
        .syntax.most_operands = 2,
        .run = command_diff,
        .summary = "where two runs first diverge; exits 1 if they do",
        .syntax.options = {TOLERANCE_OPTIONS, OPT_TAG, OPT_JSON, READING_OPTIONS},
        .syntax.details =
            "Pairs entries by dispatch, global coordinates, tag name and iteration, and compares\n"
            "them and the device's statistics and histograms. Threads are numbered as in B.\n"
            "Tensors pair by index, and either side may be a NumPy array. Two recordings or two\n"
            "profiles compare too.",
        .syntax.examples = "  gputrace diff good.bin bad.bin\n"
                           "  gputrace diff cpu.bin gpu.bin --rtol 1e-5 --tag acc\n"
                           "  gputrace diff trace.bin reference.npy --tag acc --atol 1e-4\n",
    },
    {
        .syntax.command = "report",
        .syntax.operands = "TRACE [OTHER] -o FILE.html",
        .syntax.least_operands = 1,
        .syntax.most_operands = 2,
        .run = command_report,
        .summary = "one HTML page to share, which works offline",
        .syntax.options = {OPT_OUTPUT, TOLERANCE_OPTIONS, OPT_TAG, READING_OPTIONS},
        .syntax.details =
            "It has the findings, tags, histograms and tensors, and the diff of two traces. It holds\n"
            "up to 4M elements and 100 tags, and lists what it left out.",
        .syntax.examples = "  gputrace report trace.bin -o report.html\n"
                           "  gputrace report good.bin bad.bin --rtol 1e-5 -o report.html\n",
    },
    {
        .syntax.command = "run",
        .syntax.operands = "KERNEL --groups X[,Y[,Z]] -o TRACE",
        .syntax.least_operands = 1,
        .syntax.most_operands = 1,
        .run = command_run,
        .summary = "compile and run a kernel, and save its trace",
        .syntax.options = {OPT_OUTPUT, OPT_GROUPS, OPT_BUFFER, OPT_SAVE, OPT_PUSH, OPT_SPEC, OPT_DEFINE,
                           OPT_INCLUDE, OPT_REPEAT, OPT_MAX_ENTRIES, OPT_ONLY, WATCHES, OPT_COMPARE_UNLOGGED,
                           OPT_DEVICE, OPT_COMPILER, OPT_TARGET_ENV, OPT_VALIDATE},
        .syntax.details = "KERNEL is GLSL or HLSL, which may use string tags and the dbg_ calls, or SPIR-V.",
        .syntax.examples =
            "  gputrace run k.comp --groups 64 --buffer 0=in.bin --buffer 1=zeros:16K -o trace.bin\n"
            "  gputrace run k.comp --groups 8,8 --push u32:128 --only 'group == 3' -o trace.bin\n",
    },
    {
        .syntax.command = "capture",
        .syntax.operands = "-o TRACE -- PROGRAM [ARGUMENT...]",
        .syntax.least_operands = 1,
        .syntax.most_operands = SIZE_MAX,
        .run = command_capture,
        .summary = "trace an unchanged Vulkan program",
        .syntax.options = {OPT_OUTPUT, WATCHES, OPT_MAX_ENTRIES, OPT_ONLY, OPT_TAGS, OPT_TIMEOUT},
        .syntax.details =
            "Keeps every compute dispatch, with what its gputrace.glsl calls, printfs and watches\n"
            "logged. Exits with the program's status.",
        .syntax.examples = "  gputrace capture -o trace.bin -- ./program\n"
                           "  gputrace capture --watch-nan -o trace.bin -- llama-cli -m model.gguf\n",
    },
    {
        .syntax.command = "record",
        .syntax.operands = "-o DIR -- PROGRAM [ARGUMENT...]",
        .syntax.least_operands = 1,
        .syntax.most_operands = SIZE_MAX,
        .run = command_record,
        .summary = "save a program's dispatches, to run them alone",
        .syntax.options = {OPT_OUTPUT, OPT_KERNEL, OPT_SKIP, OPT_MAX_PER_KERNEL, OPT_DISPATCH, OPT_ON_FINDING,
                           OPT_WATCH_NAN, OPT_WATCH_RACES, OPT_TAGS, OPT_TIMEOUT},
        .syntax.details =
            "Keeps each chosen dispatch's kernel, constants and grid, and its memory before and after.\n"
            "Dispatches are numbered as `capture` numbers them. Exits with the program's status.",
        .syntax.examples = "  gputrace record --kernel 'mul_mat' -o rec -- ./program\n"
                           "  gputrace record --on-finding -o rec -- ./program\n"
                           "  gputrace summary rec\n",
    },
    {
        .syntax.command = "replay",
        .syntax.operands = "DIR",
        .syntax.least_operands = 1,
        .syntax.most_operands = 1,
        .run = command_replay,
        .summary = "run recorded dispatches, and verify their results",
        .syntax.options =
            {OPT_DISPATCH,         OPT_KERNEL,  OPT_SHADER, OPT_ATOL,        OPT_RTOL,       OPT_ULP,
             OPT_OUTPUT,           WATCHES,     OPT_POISON, OPT_BINDING,     OPT_AS,         OPT_REPEAT,
             OPT_COMPARE_UNLOGGED, OPT_RECORD,  OPT_JSON,   OPT_MAX_ENTRIES, OPT_ONLY,       OPT_TAGS,
             OPT_DEFINE,           OPT_INCLUDE, OPT_DEVICE, OPT_COMPILER,    OPT_TARGET_ENV, OPT_VALIDATE},
        .syntax.details =
            "Results must have the recorded bytes, unless a tolerance is given. Exits with 1 if a\n"
            "dispatch differs, is skipped or has a finding. -o saves what the kernels log.",
        .syntax.examples = "  gputrace replay rec\n"
                           "  gputrace replay rec --dispatch 12 --shader edited.comp -o trace.bin\n"
                           "  gputrace replay rec --device llvmpipe --rtol 1e-4\n",
    },
    {
        .syntax.command = "tune",
        .syntax.operands = "DIR --dispatch N",
        .syntax.least_operands = 1,
        .syntax.most_operands = 1,
        .run = command_tune,
        .summary = "find faster settings that give the same results",
        .syntax.options = {OPT_DISPATCH, OPT_STRATEGY, OPT_TRIALS, OPT_SECONDS, OPT_SEED, OPT_SPACE,
                           OPT_CONFIG, OPT_TIMEOUT, TOLERANCE_OPTIONS, OPT_OUTPUT, OPT_JSON, OPT_DEVICE,
                           OPT_VALIDATE},
        .syntax.details =
            "Tries group sizes and counts, constants, subgroup sizes and spirv-opt's passes. The log and\n"
            "the winner go to the folder that -o names, or DIR/tune-N. Run it again to resume.",
        .syntax.examples = "  gputrace tune rec --dispatch 12\n"
                           "  gputrace tune rec --dispatch 12 --space space.json --strategy exhaustive\n",
    },
    {
        .syntax.command = "access",
        .syntax.operands = "TRACE",
        .syntax.least_operands = 1,
        .syntax.most_operands = 1,
        .run = command_access,
        .summary = "coalescing and bank conflicts, from logged addresses",
        .syntax.options = {OPT_WARP, OPT_JSON, READING_OPTIONS},
        .syntax.details =
            "Groups what dbg_global, dbg_shared or --watch-access logged into warp requests, and prices\n"
            "them with a model of NVIDIA's memory system.",
        .syntax.examples = "  gputrace access trace.bin\n"
                           "  gputrace access trace.bin --warp 64 --where 'dispatch == 3'\n",
    },
    {
        .syntax.command = "stalls",
        .syntax.operands = "FILE",
        .syntax.least_operands = 1,
        .syntax.most_operands = 1,
        .run = command_stalls,
        .summary = "why warps wait, from an Nsight Compute profile or SASS",
        .syntax.options = {OPT_KERNEL, OPT_JSON},
        .syntax.details =
            "FILE is a source page in CSV, a .ncu-rep if ncu is on PATH, or what cuobjdump -sass or\n"
            "nvdisasm printed. gputrace-tui browses it, and `gputrace diff` compares two.",
        .syntax.examples = "  gputrace stalls profile.ncu-rep --kernel gemm\n"
                           "  cuobjdump -sass program | gputrace stalls -\n",
    },
    {
        .syntax.command = "demo",
        .syntax.operands = "[NAME] -o TRACE",
        .syntax.most_operands = 1,
        .run = command_demo,
        .summary = "run a kernel with a planted bug",
        .syntax.options = {OPT_OUTPUT, OPT_FIXED, OPT_WATCH_NAN, OPT_WATCH_RACES, OPT_DEVICE, OPT_COMPILER},
        .syntax.details = "NAME is softmax by default. With no arguments, lists the demos.",
        .syntax.examples = "  gputrace demo gemm -o bad.bin\n"
                           "  gputrace demo gemm --fixed -o good.bin\n",
    },
    {
        .syntax.command = "preprocess",
        .syntax.operands = "SOURCE -o OUT",
        .syntax.least_operands = 1,
        .syntax.most_operands = 1,
        .run = command_preprocess,
        .summary = "turn string tags into numbers, for your own build",
        .syntax.options = {OPT_OUTPUT, OPT_INCLUDE},
        .syntax.details =
            "Writes one source that a plain compiler takes, and beside it a .tags.json with the\n"
            "tag names, the files' line map and their text.",
        .syntax.examples =
            "  gputrace preprocess k.comp -o build/k.comp && glslc build/k.comp -o build/k.spv\n",
    },
    {
        .syntax.command = "convert",
        .syntax.operands = "INPUT -o TRACE",
        .syntax.least_operands = 1,
        .syntax.most_operands = 1,
        .run = command_convert,
        .summary = "save any input as a trace with its names and sizes",
        .syntax.options = {OPT_OUTPUT, READING_OPTIONS},
        .syntax.details = "The result has checksums, and needs no --size or --tags.",
        .syntax.examples = "  gputrace convert metal.bin --size 64x64 -o trace.bin\n"
                           "  gputrace convert big.bin --where 'group == 3' -o small.bin.zst\n",
    },
    {.run = NULL},
};
