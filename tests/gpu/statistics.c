/* What dbg_stats and dbg_histogram gather on a device, against sums and bins worked out in the test. */
#include "tests/support/kernel.h"

#include <math.h>

SUITE(statistics);

static const char input[] = "layout(binding = 0) buffer In { float v[]; };";

Test(statistics, they_are_exact_for_256_tags_of_any_number)
{
    enum { TAGS = 256, EACH = 16 };
    static float values[TAGS * EACH];
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        float significand = (float)random_below(1 << 24) - (1 << 23);
        values[i] = ldexpf(significand, (int)random_below(20) - 30);
    }
    save_bytes("in.bin", values, sizeof values);
    write_kernel("local_size_x = 64", input,
                 "uint tag = t % 256 * 0x01010101u;\ndbg_stats(tag, v[t]); dbg_hist(tag, v[t], -1, 1);");
    run_with("--groups 64 --buffer 0=in.bin --max-entries 0");

    const cJSON *summary = report(0, "gputrace check t.bin --json");
    cr_assert_eq(length(summary, "tags"), TAGS);
    for (unsigned tag = 0; tag < TAGS; tag++) {
        double sum = 0; /* 48 bits hold every sum, so a double is exact */
        double min = INFINITY;
        double max = -INFINITY;
        for (size_t i = tag; i < COUNT_OF(values); i += TAGS) {
            sum += values[i];
            min = fmin(min, values[i]);
            max = fmax(max, values[i]);
        }
        expect_members(summary, format("tags.%u.tag=%u; tags.%u.count=16", tag, tag * 0x01010101u, tag));
        cr_expect_eq(number(summary, format("tags.%u.mean", tag)), sum / EACH);
        cr_expect_eq((float)number(summary, format("tags.%u.min", tag)), min);
        cr_expect_eq((float)number(summary, format("tags.%u.max", tag)), max);
    }
}

Test(statistics, huge_values_cancel_in_any_order_and_specials_are_counted_apart)
{
    const float values[8] = {3e38f, 1, -3e38f, NAN, 0x1p-149f, INFINITY, -0x1p-149f, 5};
    save_bytes("in.bin", values, sizeof values);
    write_kernel("local_size_x = 64", input, "dbg_stats(\"s\", v[(t * ORDER) % 8]);");
    run_with("--groups 64 --buffer 0=in.bin -D ORDER=1");
    succeed("mv t.bin first.bin");
    run_with("--groups 64 --buffer 0=in.bin -D ORDER=5");
    expect_members(report(0, "gputrace stats t.bin s --json"),
                   "count=4096; nan=512; inf=512; mean=1; min=-3e+38; max=3e+38");
    succeed("gputrace diff first.bin t.bin");
    expect_in(succeed("gputrace summary t.bin"), "dbg_stats counted 512 NaN and 512 Inf");
}

Test(statistics, device_bins_match_those_of_the_entries)
{
    /* The ends of the range and what lies outside it, and then the middles of the bins. */
    float values[64] = {-1, 3.2f, 3.2001f, NAN, INFINITY, -INFINITY, 0};
    for (size_t i = 7; i < COUNT_OF(values); i++)
        values[i] = 0.05f + 0.1f * (float)(i % 32);
    save_bytes("in.bin", values, sizeof values);
    write_kernel("local_size_x = 64", input, "dbg(\"h\", v[t]); dbg_histogram(\"h\", v[t], 0, 3.2);");
    run_with("--groups 1 --buffer 0=in.bin");
    const cJSON *histogram = report(0, "gputrace hist t.bin h --range 0,3.2000000476837158 --json");
    static const char bins[] = "[2,1,1,1,1,1,1,2,2,2,2,2,2,2,2,2,2,2,2,2,2,2,2,2,2,2,2,2,2,2,2,3]";
    expect_members(histogram, format("bins=%s; below=2; above=2; nan=1", bins));
    expect_members(histogram, format("device.bins=%s; device.below=2; device.above=2; device.nan=1", bins));
}

Test(statistics, a_diff_sees_them_change)
{
    write_kernel("local_size_x = 64", "",
                 "dbg_stats(\"s\", t == 9 ? CHANGED : t); dbg_hist(\"h\", t == 9 ? CHANGED : t, 0, 64);");
    run_with("--groups 1 -D CHANGED=9u");
    succeed("mv t.bin a.bin");
    run_with("--groups 1 -D CHANGED=41u");
    expect_members(report(1, "gputrace diff a.bin t.bin --json"),
                   "equal=false; device.0.field=mean; device.0.a=31.5; device.0.b=32; device.1.field=bin 4; "
                   "device.1.a=2; device.1.b=1");
}
