/* `gputrace doctor`, on a good driver and behind tests/mocks/faulty_driver.c. */
#include "tests/support/kernel.h"

SUITE(doctor);

/* Put before a command, after the variables that say what the fault is. */
#define FAULTY                                                                                               \
    " GPUTRACE_VALIDATE=0 VK_ADD_LAYER_PATH=$BUILD/tests/mocks "                                             \
    "VK_INSTANCE_LAYERS=VK_LAYER_TEST_faulty_driver "

/* Checks 0 and 1 only look for the device and the layer. */
enum { FIRST_KERNEL_CHECK = 2, CHECKS = 23 };

static cJSON *doctor(int status, const char *environment, const char *options)
{
    require_device();
    command_seconds = 600;
    succeed("mkdir -p tmp");
    cJSON *result =
        report(status, "TMPDIR=$PWD/tmp %s \"$BUILD/bin/gputrace\" doctor --json %s", environment, options);
    cr_expect_str_empty(succeed("ls tmp"), "it left files behind");
    return result;
}

static const char *of_check(const cJSON *result, size_t number, const char *key)
{
    return member(result, format("checks.%zu.%s", number, key));
}

/* Runs one check, which must fail, and returns why it did. */
static const char *why_it_fails(const char *fault, const char *check)
{
    cJSON *result = doctor(1, format("%s" FAULTY, fault), format("--check '%s'", check));
    cr_expect_str_eq(of_check(result, FIRST_KERNEL_CHECK, "status"), "failed");
    return of_check(result, FIRST_KERNEL_CHECK, "detail");
}

static void expect_failure(const char *fault, const char *check, const char *why)
{
    expect_in(why_it_fails(fault, check), why);
}

static void compile_empty_kernel(void)
{
    require_device();
    save_text("empty.comp", "#version 450\nvoid main() {}\n");
    succeed("glslc empty.comp -o empty.spv");
}

Test(doctor, every_check_passes_with_no_compiler_or_is_skipped_for_a_feature)
{
    cJSON *result = doctor(0, "PATH=", "--timeout 300");
    expect_members(result, "failed=0; tools.0.name=glslc; tools.0.version=null");
    cr_expect_eq(length(result, "checks"), CHECKS);
    const char *device = format("devices.%s", member(result, "device"));
    cr_expect_geq(number(result, format("%s.limits.maxComputeSharedMemorySize", device)), 16384);
    cr_expect_gt(number(result, format("%s.heaps.0.bytes", device)), 0);

    for (size_t i = 0; i < CHECKS; i++) {
        if (strcmp(of_check(result, i, "status"), "passed") == 0)
            continue;
        const char *detail = of_check(result, i, "detail");
        cr_assert(starts_with(detail, "the device lacks "), "%s", detail);
        expect_members(result, format("%s.features.%s=false", device, strrchr(detail, ' ') + 1));
    }
}

Test(doctor, no_check_passes_on_a_driver_whose_kernels_do_nothing)
{
    compile_empty_kernel();
    cJSON *result = doctor(1, "FAULTY_KERNEL=empty.spv" FAULTY, "--timeout 300");
    cr_expect_eq(length(result, "checks"), CHECKS);
    cr_expect_eq(number(result, "passed"), FIRST_KERNEL_CHECK, "%s", member(result, "checks"));
    expect_not_in(member(result, "checks"), "`gputrace "); /* each failed on its own evidence */
}

Test(doctor, a_wrong_answer_fails_its_check)
{
    expect_failure("FAULTY_PUSH=1", "watch nan", "a false alarm in the correct twin: 1 NaN");

    /* It names a thread of whichever group logged first. */
    const char *why = why_it_fails("FAULTY_PUSH=1", "watch access");
    cr_assert(starts_with(why, "thread "), "%s", why);
    unsigned long thread = strtoul(why + strlen("thread "), NULL, 10);
    cr_expect_gt(thread, 0);
    cr_expect_str_eq(why, format("thread %lu stored at byte %lu, but the trace says %lu", thread, 4 * thread,
                                 32 * thread));

    expect_failure("FAULTY_PUSH=15", "flood that overflows",
                   "1,048,576 entries were logged with room for 10,000");

    succeed("sed 's/AS_F32(bits) .*/AS_F32(bits) abs(uintBitsToFloat(bits.x))/' "
            "\"$ROOT/cli/doctor/kernels/doctor_values.comp\" > abs.comp && glslc -I \"$ROOT/gpu/include\" "
            "abs.comp -o abs.spv");
    expect_failure("FAULTY_KERNEL=abs.spv", "values bool", "logged the f32");

    compile_empty_kernel();
    expect_failure("FAULTY_KERNEL=empty.spv FAULTY_WORD=replay", "replay", "`gputrace replay` exited with 1");
}

Test(doctor, a_crash_or_a_hang_fails_only_the_check_that_meets_it)
{
    cJSON *result = doctor(1, "FAULTY_SUBMIT=crash FAULTY_WORD=--watch-access" FAULTY, "--check results");
    expect_members(result, "checks.2.name=results alone; checks.2.status=passed; checks.3.status=failed");
    expect_in(of_check(result, 3, "detail"), "`gputrace run` crashed with signal 9");
    expect_members(result, "checks.4.name=results under capture; checks.4.status=passed");

    result = doctor(1, "FAULTY_SUBMIT=hang" FAULTY, "--check record --timeout 3");
    expect_in(member(result, "checks"), "did not finish in 3 seconds");
}

Test(doctor, a_feature_that_the_device_lacks_is_a_skip)
{
    expect_members(doctor(0, "FAULTY_DOUBLES=1" FAULTY, "--check 'values f64'"),
                   "checks.2.status=skipped; checks.2.detail=the device lacks shaderFloat64; skipped=1");
}

Test(doctor, a_missing_driver_or_layer_fails_and_skips_what_needs_it)
{
    cJSON *result = doctor(1, "VK_ICD_FILENAMES=none VK_DRIVER_FILES=none", "");
    expect_members(result, format("devices=[]; device=null; checks.0.status=failed; skipped=%d", CHECKS - 2));
    expect_in(of_check(result, 0, "detail"), "no Vulkan device");

    succeed("mkdir bin && cp \"$BUILD/bin/gputrace\" bin");
    struct result alone = shell("bin/gputrace doctor --check capture");
    cr_expect_eq(alone.status, 1);
    expect_in(alone.out, "\nfailed   layer                      cannot find the layer");
    expect_in(alone.out, "\n1 passed, 1 failed, 1 skipped");
}

Test(doctor, a_wrong_name_is_refused)
{
    require_device();
    refuse("no device matches \"abacus\"", "gputrace doctor --device abacus");
    refuse("no check's name starts with \"pulse\"", "gputrace doctor --check pulse");
}

Test(doctor, its_kernels_were_built_from_their_sources)
{
    const char *sums = succeed("cd \"$ROOT\" && cksum $(cut -d ' ' -f 3 cli/doctor/kernels/kernels.sum)");
    cr_expect_str_eq(sums, succeed("cat \"$ROOT/cli/doctor/kernels/kernels.sum\""),
                     "run `make doctor-kernels`");
    cr_expect_eq(count_of(sums, "/doctor_"), count_of(succeed("ls \"$ROOT\"/cli/doctor/kernels"), "doctor_"));
}

Test(doctor, a_recording_that_stays_empty_is_explained)
{
    cJSON *result = doctor(1, "GPUTRACE_NO_LAYER=1", "--check record");
    expect_in(of_check(result, FIRST_KERNEL_CHECK, "detail"), "the layer was not loaded");
}
