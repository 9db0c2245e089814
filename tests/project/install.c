/* What `make install` leaves, used as a stranger would use it.
 *
 * `sh -e` ignores the status of a command after `!` and of all but the last in a `&&` list or a pipeline, and
 * a loop over an empty list passes. So these tests print what they find, and check that in C. */
#include "tests/support/kernel.h"

SUITE(install);

#define MAKE_VARIABLES "BUILD=\"$BUILD\" DESTDIR=\"$PWD/root\" PREFIX=/opt/gt"

/* Starts a command that uses the install. It sets $P to the prefix, and defines flags() to be pkg-config. */
#define WITH_INSTALL                                                                                         \
    "export P=\"$PWD/root/opt/gt\"\n"                                                                        \
    "export PATH=\"$P/bin:$PATH\" LD_LIBRARY_PATH=\"$P/lib\" PKG_CONFIG_PATH=\"$P/lib/pkgconfig\"\n"         \
    "flags() { pkg-config \"$@\" | sed \"s|/opt/gt|$P|g\"; }\n"

/* Installs the build under test into ./root/opt/gt. */
static void install(void)
{
    const char *sanitizer = getenv("SANITIZE");
    if (sanitizer && *sanitizer)
        cr_skip_test("a sanitizer's build is not for installing");
    succeed("make -s -C \"$ROOT\" -o all install " MAKE_VARIABLES);
}

/* The installed files that mention DESTDIR, one on each line. grep exits with 1 if there are none. */
static const char *files_with_staging_path(void)
{
    return succeed("grep -rlF \"$PWD\" root || [ $? = 1 ]");
}

Test(install, no_file_holds_the_staging_path)
{
    install();
    cr_expect_str_empty(files_with_staging_path());

    /* The check sees a leak when there is one. */
    succeed("echo \"libdir=$PWD/root/opt/gt/lib\" >> root/opt/gt/lib/pkgconfig/gputrace.pc");
    cr_expect_str_eq(files_with_staging_path(), "root/opt/gt/lib/pkgconfig/gputrace.pc\n");
}

Test(install, the_programs_need_nothing_from_the_checkout)
{
    require_device();
    install();
    write_kernel("local_size_x = 4", "", "dbg(\"t\", t);");
    succeed("mv root/opt/gt/bin alone; rm -r root");
    succeed("alone/gputrace run k.comp --groups 1 -o t.bin");
    expect_members(report(0, "alone/gputrace stats t.bin t --json"), "mean=1.5");
    expect_not_in(succeed("ldd alone/gputrace alone/gputrace-tui"), "vulkan");
}

Test(install, capture_finds_the_layer_wherever_the_install_is)
{
    require_device();
    install();
    write_kernel("local_size_x = 4", "", "dbg(1, t);");
    succeed(WITH_INSTALL "glslc $(flags --cflags gputrace) k.comp -o k.spv");
    succeed("mv root/opt/gt 'moved \"here'; ln -s moved*/bin/gputrace link");
    succeed("./link capture -o t.bin -- client batch");
    expect_members(report(0, "gputrace stats t.bin 1 --json"), "count=12; mean=1.5");

    succeed("rm -r moved*/lib");
    refuse("cannot find the layer", "./link capture -o t.bin -- client batch");
}

Test(install, the_vulkan_example_builds_and_runs_clean_under_validation)
{
    require_device();
    install();
    succeed(WITH_INSTALL
            "cp \"$P\"/share/doc/gputrace/examples/* .\n"
            "glslc $(flags --cflags gputrace) scale.comp -o scale.spv\n"
            "cc -Wall -Wextra -Werror vulkan_host.c $(flags --cflags --libs gputrace-vulkan vulkan) -o host");
    struct result result =
        shell(WITH_INSTALL "VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation ./host scale.spv t.bin");
    cr_assert_eq(result.status, 0, "%s", result.err);
    expect_not_in(format("%s%s", result.out, result.err), "Validation");
    expect_in(result.out, "first: 1 Inf in \"scale\" at line 11");
    expect_members(report(1, "gputrace check t.bin --json"),
                   "entries=258; findings.0.thread=37; findings.1.tag=pole");
}

Test(install, the_reading_example_builds_and_prints_findings_and_entries)
{
    install();
    succeed(WITH_INSTALL
            "cp \"$P/share/doc/gputrace/examples/read_trace.c\" \"$ROOT\"/tests/fixtures/v1*.bin .\n"
            "cc -std=c99 -pedantic -Wall -Wextra -Werror read_trace.c "
            "$(flags --cflags --libs gputrace) -o read_trace");
    cr_expect_str_eq(
        succeed(WITH_INSTALL "./read_trace v1.bin 'dispatch == 1 && thread == 3 && line in 11..12'"),
        "findings: 2\n"
        "assert in \"odd\" on line 15\n"
        "break in \"stop\" on line 16\n"
        "thread 3: half of t = 1.5\n"
        "thread 3: vector = 3\n"
        "thread 3: vector = -3\n"
        "thread 3: vector = 0\n");
    expect_in(succeed(WITH_INSTALL "./read_trace v1-full.bin"), "findings: 2 (incomplete trace)\n");

    struct result result = shell(WITH_INSTALL "./read_trace v1.bin 'thread =='");
    cr_expect_eq(result.status, 1);
    expect_in(result.err, "filter, column 10");
}

Test(install, headers_stand_alone_and_only_their_names_are_exported)
{
    install();
    succeed(WITH_INSTALL "for header in \"$P\"/include/gputrace/*.h; do\n"
                         "    cc -std=c99 -pedantic -Wall -Werror -fsyntax-only -x c \"$header\"\n"
                         "    c++ -pedantic -Wall -Werror -fsyntax-only -x c++ \"$header\"\n"
                         "done");
    const char *exported = succeed(
        WITH_INSTALL "nm -D --defined-only \"$P\"/lib/libgputrace*.so | awk 'NF == 3 {print $3}' | sort");
    const char *declared = succeed(WITH_INSTALL "cc -E \"$P/include/gputrace/gputrace_vulkan.h\" | "
                                                "grep -o 'gputrace_[a-z_]*(' | tr -d '(' | sort");
    expect_in(exported, "gputrace_trace_open\n");
    cr_expect_str_eq(exported, declared);
}

/* `names` has one on each line, and must not be empty. Each must be a whole word of the file. */
static void expect_words_in(const char *path, char *names)
{
    cr_expect_str_not_empty(names, "there is nothing to look for in %s", path);
    save_text("names", names);
    cr_expect_str_empty(
        succeed("while read -r name; do grep -qwF -e \"$name\" '%s' || echo \"$name\"; done < names", path));
}

Test(install, the_manual_covers_every_command_option_and_kernel_call)
{
    install();
    succeed("sed 's/\\\\-/-/g; s/\\\\f[BIRP]/ /g' root/opt/gt/share/man/man1/gputrace.1 > page");
    succeed("grep '^\\.SS' page > headings");
    succeed(WITH_INSTALL
            "gputrace --help | sed -n '/^Commands/,/^$/s/^  \\([a-z][a-z]*\\).*/\\1/p' > commands");
    expect_words_in("headings", load("commands", NULL));
    expect_words_in("page",
                    succeed(WITH_INSTALL "for command in $(cat commands); do gputrace $command --help; "
                                         "done | grep -o -e ' --[a-z-]* ' | tr -d ' ' | sort -u"));

    expect_words_in(
        "root/opt/gt/share/man/man3/gputrace-kernel.3",
        succeed("grep -o 'define dbg[a-z_]*' root/opt/gt/include/gputrace/gputrace.glsl | cut -c8-"));
    succeed("test -s root/opt/gt/share/man/man5/gputrace-format.5");
}

Test(install, the_library_guide_names_every_function)
{
    install();
    expect_words_in(
        "root/opt/gt/share/doc/gputrace/library.md",
        succeed("nm -D --defined-only root/opt/gt/lib/libgputrace.so | awk 'NF == 3 {print $3}'"));
}

Test(install, bash_completes_commands_and_options)
{
    install();
    save_text("try",
              ". root/opt/gt/share/bash-completion/completions/gputrace\n"
              "COMP_WORDS=(\"$@\") COMP_CWORD=$(($# - 1))\n"
              "_gputrace \"$1\" \"${COMP_WORDS[-1]}\" \"${COMP_WORDS[-2]}\"; echo \"${COMPREPLY[@]}\"\n");
    cr_expect_str_eq(succeed(WITH_INSTALL "bash try gputrace d"), "dispatches dump diff doctor demo\n");
    cr_expect_str_eq(succeed(WITH_INSTALL "bash try gputrace diff a --t"), "--tag --tags\n");
    cr_expect_str_eq(succeed(WITH_INSTALL "bash try gputrace-tui --demo g"), "gemm\n");
}

Test(install, uninstall_leaves_no_file)
{
    install();
    cr_assert_str_not_empty(succeed("find root ! -type d"));
    succeed("make -s -C \"$ROOT\" uninstall " MAKE_VARIABLES);
    cr_expect_str_empty(succeed("find root ! -type d"));
}
