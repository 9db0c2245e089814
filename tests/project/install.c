/* What `make install` leaves, used as a stranger would use it. */
#include "tests/support/kernel.h"

SUITE(install);

/* Into ./root/opt/gt, from the build under test. Returns the settings that find it there. */
static const char *install(void)
{
    if (*succeed("printf %%s \"$SANITIZE\""))
        cr_skip_test("a sanitizer's build is not for installing");
    succeed("make -s -C \"$ROOT\" -o all install BUILD=\"$BUILD\" DESTDIR=\"$PWD/root\" PREFIX=/opt/gt");
    return "export P=\"$PWD/root/opt/gt\"; export PATH=\"$P/bin:$PATH\" LD_LIBRARY_PATH=\"$P/lib\" "
           "PKG_CONFIG_PATH=\"$P/lib/pkgconfig\"; flags() { pkg-config \"$@\" | sed \"s|/opt/gt|$P|g\"; };";
}

Test(install, the_programs_need_nothing_from_the_checkout)
{
    require_device();
    const char *settings = install();
    write_kernel("local_size_x = 4", "", "dbg(\"t\", t);");
    succeed("%s ! grep -r \"$PWD\" \"$P/lib/pkgconfig\"; mv \"$P/bin\" alone; rm -r root; alone/gputrace run "
            "k.comp --groups 1 -o t.bin",
            settings);
    expect_members(report(0, "alone/gputrace stats t.bin t --json"), "mean=1.5");
    expect_not_in(succeed("ldd alone/gputrace alone/gputrace-tui"), "vulkan");
}

Test(install, capture_finds_the_layer_wherever_the_install_is)
{
    require_device();
    const char *settings = install();
    write_kernel("local_size_x = 4", "", "dbg(1, t);");
    succeed("%s glslc $(flags --cflags gputrace) k.comp -o k.spv && mv \"$P\" 'moved \"here' && ln -s "
            "moved*/bin/gputrace link && "
            "./link capture -o t.bin -- client batch",
            settings);
    expect_members(report(0, "gputrace stats t.bin 1 --json"), "count=12; mean=1.5");
    refuse("cannot find the layer", "rm -r moved*/lib && ./link capture -o t.bin -- client batch");
}

Test(install, the_example_builds_and_runs_clean_under_validation)
{
    require_device();
    struct result result = shell(
        "%s cp \"$P\"/share/doc/gputrace/examples/* . && glslc $(flags --cflags gputrace) scale.comp -o "
        "scale.spv && "
        "cc -Wall -Wextra -Werror vulkan_host.c $(flags --cflags --libs gputrace-vulkan vulkan) -o host && "
        "VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation ./host scale.spv t.bin",
        install());
    cr_assert_eq(result.status, 0, "%s", result.err);
    expect_not_in(format("%s%s", result.out, result.err), "Validation");
    expect_in(result.out, "first: 1 Inf in \"scale\" at line 11");
    expect_members(report(1, "gputrace check t.bin --json"),
                   "entries=258; findings.0.thread=37; findings.1.tag=pole");
}

Test(install, headers_stand_alone_and_only_their_names_are_exported)
{
    const char *settings = install();
    succeed("%s for header in \"$P\"/include/gputrace/*.h; do cc -std=c99 -pedantic -Wall -Werror "
            "-fsyntax-only -x c \"$header\" && "
            "c++ -pedantic -Wall -Werror -fsyntax-only -x c++ \"$header\" || exit 1; done",
            settings);
    const char *exported = succeed(
        "%s nm -D --defined-only \"$P\"/lib/libgputrace*.so | awk 'NF == 3 {print $3}' | sort", settings);
    cr_expect_str_eq(exported, succeed("%s cc -E \"$P/include/gputrace/gputrace_vulkan.h\" | "
                                       "grep -o 'gputrace_[a-z_]*(' | tr -d '(' | sort",
                                       settings));
}

Test(install, the_manual_covers_every_command_option_and_kernel_call)
{
    const char *settings = install();
    cr_expect_str_empty(
        succeed("%s sed 's/\\\\-/-/g' \"$P/share/man/man1/gputrace.1\" > page;"
                "for command in $(gputrace --help | sed -n '/^Commands/,/^$/s/^  \\([a-z]*\\).*/\\1/p'); do "
                "grep -q \"^.SS.*$command\" page || echo $command;"
                "for option in $(gputrace $command --help | grep -o -e ' --[a-z-]* '); do "
                "grep -q -e $option page || echo $option; done; done",
                settings));
    cr_expect_str_empty(succeed(
        "%s for call in $(grep -o 'define dbg[a-z_]*' \"$P/include/gputrace/gputrace.glsl\" | cut -c8-); do "
        "grep -qw $call \"$P/share/man/man3/gputrace-kernel.3\" || echo $call; done;"
        "test -s \"$P/share/man/man5/gputrace-format.5\"",
        settings));
}

Test(install, bash_completes_commands_and_options)
{
    const char *settings = install();
    save_text("try",
              ". \"$P/share/bash-completion/completions/gputrace\"\n"
              "COMP_WORDS=(\"$@\") COMP_CWORD=$(($# - 1))\n"
              "_gputrace \"$1\" \"${COMP_WORDS[-1]}\" \"${COMP_WORDS[-2]}\"; echo \"${COMPREPLY[@]}\"\n");
    cr_expect_str_eq(
        succeed("%s bash try gputrace d; bash try gputrace diff a --t; bash try gputrace-tui --demo g",
                settings),
        "dump diff demo\n--tag --tags\ngemm\n");
}

Test(install, uninstall_leaves_no_file)
{
    install();
    succeed("make -s -C \"$ROOT\" uninstall BUILD=\"$BUILD\" DESTDIR=\"$PWD/root\" PREFIX=/opt/gt");
    cr_expect_str_empty(succeed("find root ! -type d"));
}
