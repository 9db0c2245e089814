/* No command destroys a file that the user did not mean to replace. */
#include "tests/support/client.h"

SUITE(lost_files);

static void make_trace(void)
{
    run_body("dbg(\"x\", float(t));", "--groups 1");
}

/* The command must be refused, and leave the file as it was. */
static void expect_spared(const char *file, const char *cause, const char *command)
{
    succeed("cp %s before", file);
    refuse(cause, "%s", command);
    succeed("cmp %s before", file);
}

Test(lost_files, an_output_that_is_an_input_is_refused)
{
    make_trace();
    succeed(
        "ln -s k.comp link.comp; ln t.bin hard.bin; echo '{}' > names.json; head -c 256 /dev/zero > in.bin");
    static const struct {
        const char *file, *command;
    } cases[] = {
        {"k.comp", "gputrace run k.comp --groups 1 -o k.comp"},
        {"k.comp", "gputrace run k.comp --groups 1 -o ./link.comp"},
        {"k.comp", "gputrace run k.comp --groups 1 --buffer 0=zeros:4 --save 0=k.comp -o x.bin"},
        {"k.comp", "gputrace preprocess k.comp -o k.comp"},
        {"in.bin", "gputrace run k.comp --groups 1 --buffer 0=in.bin -o in.bin"},
        {"t.bin", "gputrace report t.bin -o t.bin"},
        {"t.bin", "gputrace report - -o t.bin < t.bin"},
        {"hard.bin", "gputrace report t.bin -o hard.bin"},
        {"t.bin", "gputrace tensor t.bin x -o t.bin"},
        {"t.bin", "gputrace kernel t.bin -o t.bin"},
        {"t.bin", "gputrace capture -o t.bin -- cat t.bin"},
        {"t.bin", "gputrace capture -o t.bin -- true --input=./t.bin"},
        {"names.json", "gputrace convert t.bin --tags names.json -o names.json"},
        {"names.json", "gputrace capture --tags names.json -o names.json -- true"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_spared(cases[i].file, "would overwrite it", cases[i].command);
}

Test(lost_files, an_included_header_is_an_input_too)
{
    require_device();
    save_text("common.glsl", "const uint N = 4;\n");
    save_text("k.comp", "#version 450\n#include \"common.glsl\"\nvoid main() {}\n");
    expect_spared("common.glsl", "would overwrite it", "gputrace run k.comp --groups 1 -o common.glsl");
}

Test(lost_files, two_outputs_cannot_be_one_file_unless_it_is_dev_null)
{
    write_kernel("local_size_x = 4", "layout(binding = 0) buffer B { uint v[]; };", "v[t] += t;");
    refuse("two outputs", "gputrace run k.comp --groups 1 --buffer 0=zeros:16 --save 0=./new.bin -o new.bin");
    succeed("test ! -e new.bin");
    succeed("gputrace run k.comp --groups 1 --buffer 0=zeros:16 --save 0=/dev/null -o /dev/null");
}

Test(lost_files, a_buffer_and_a_trace_can_be_updated_in_place_and_keep_their_modes)
{
    write_kernel("local_size_x = 4", "layout(binding = 0) buffer B { uint v[]; };", "v[t] += t; dbg(1, t);");
    save_bytes("v.bin", (uint32_t[]){10, 10, 10, 10}, 4 * sizeof(uint32_t));
    succeed("chmod 600 v.bin; gputrace run k.comp --groups 1 --buffer 0=v.bin --save 0=v.bin -o t.bin");
    cr_expect_arr_eq(load("v.bin", NULL), ((uint32_t[]){10, 11, 12, 13}), 4 * sizeof(uint32_t));
    succeed("chmod 664 t.bin; gputrace convert t.bin --where 'x < 3' -o t.bin");
    expect_members(report(0, "gputrace summary t.bin --json"), "entries=3");
    cr_expect_str_eq(succeed("stat -c %%a v.bin t.bin"), "600\n664\n");
}

Test(lost_files, a_program_that_fails_before_its_first_dispatch_leaves_the_old_output)
{
    build("k", 0, "debugPrintfEXT(\"%u\", t);");
    succeed(
        "gputrace capture -o t.bin -- client batch 1 1; gputrace capture -o t.bin.zst -- client batch 1 1; "
        "gputrace record -o rec -- client batch 1 1; mkdir old; cp -r t.bin t.bin.zst rec old; chmod 640 "
        "t.bin");

    /* The last one starts Vulkan, and then finds no kernel. */
    static const char *const programs[] = {"false", "sh -c 'kill -9 $$'", "env CHAIN=missing client chain"};
    static const char *const commands[] = {"capture -o t.bin", "capture -o t.bin.zst", "record -o rec"};
    for (size_t p = 0; p < COUNT_OF(programs); p++) {
        for (size_t c = 0; c < COUNT_OF(commands); c++) {
            struct result result = shell("gputrace %s -- %s", commands[c], programs[p]);
            cr_expect_neq(result.status, 0);
            expect_in(result.err, "was left as it was");
        }
    }
    succeed("cmp t.bin old/t.bin; cmp t.bin.zst old/t.bin.zst; diff -r rec old/rec");

    /* One that fails later has something to show. */
    shell("gputrace capture -o t.bin -- sh -c 'client batch 1 3; false'");
    shell("gputrace record -o rec -- sh -c 'client batch 1 3; false'");
    cr_expect_eq(length(report(0, "gputrace dispatches t.bin --json"), "dispatch_list"), 3);
    expect_members(report(0, "gputrace replay rec --json"), "verified=3");
    cr_expect_str_eq(succeed("stat -c %%a t.bin"), "640\n");
}

Test(lost_files, an_output_that_is_still_being_written_is_refused_and_a_finished_one_is_replaced)
{
    build("k", 0, "");
    static const char *const commands[] = {"capture", "record"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        /* The second runs inside the first, from another folder and by another name. */
        const char *command = commands[i];
        refuse("still writing",
               "gputrace %s -o out%zu -- sh -c 'client batch 1 1 > /dev/null; mkdir -p sub; cd sub; "
               "gputrace %s -o ../out%zu -- true 2> ../said' 2> /dev/null || { cat said >&2; exit 2; }",
               command, i, command, i);
        cr_expect_eq(length(report(0, "gputrace dispatches out%zu --json", i), "dispatch_list"), 1);
        succeed("gputrace %s -o out%zu -- client batch 1 2", command, i);
        cr_expect_eq(length(report(0, "gputrace dispatches out%zu --json", i), "dispatch_list"), 2);
    }
}

Test(lost_files, nothing_follows_a_link_inside_a_recording)
{
    build("k", 0, "");
    succeed("gputrace record -o clean -- client batch 1 1; mkdir outside");
    save_text("outside/best.spv", "precious");
    static const struct {
        const char *trap, *command;
    } cases[] = {
        {"ln -s ../outside rec/tune-0", "gputrace tune rec --trials 1"},
        {"mkdir rec/tune-0; ln -s ../../outside/best.spv rec/tune-0/best.spv",
         "gputrace tune rec --trials 1"},
        {"mkdir rec/tune-0; ln -s ../../outside/best.spv rec/tune-0/best.json",
         "gputrace tune rec --trials 1"},
        {"mkdir rec/tune-0; ln -s ../../outside/best.spv rec/tune-0/trials.jsonl", "cd rec; gputrace tune ."},
        {"ln -s ../outside/best.spv rec/report.html", "gputrace report rec -o rec/report.html"},
        {"ln -sf ../clean/manifest.json rec/manifest.json", "gputrace summary rec"},
        {"ln -sf ../clean/manifest.json rec/manifest.json", "gputrace record -o rec -- true"},
        {"rm -r rec/blobs; ln -s ../clean/blobs rec/blobs", "gputrace record -o rec -- true"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        succeed("rm -rf rec; cp -r clean rec; %s", cases[i].trap);
        expect_spared("outside/best.spv", "link", cases[i].command);
    }
    expect_members(report(0, "gputrace replay clean --json"), "verified=1");
    expect_spared("clean/manifest.json", "part of a recording",
                  "gputrace replay clean -o clean/manifest.json");
    refuse("part of a recording", "gputrace kernel clean -o $(ls clean/blobs/* | head -1)");
}

Test(lost_files, a_printed_command_can_be_pasted_whatever_the_path)
{
    write_kernel("local_size_x = 4", "", "dbg(\"x\", 1 / float(t));");
    char *command = strstr(shell("gputrace run k.comp --groups 1 -o \"it's \\$(a) b.bin\"").err, "see `");
    cr_assert(command);
    expect_in(succeed("%s", strtok(command + strlen("see `"), "`")), "1 Inf");
}
