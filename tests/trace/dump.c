/* `gputrace dump` on traces that are long enough for several cores to share, and the text of its numbers. */
#include "tests/support/model.h"
#include "trace/model/message.h"

#include <math.h>

SUITE(dump);

/* Wider values turn up now and then, and one thread is longer than several parts. */
static struct model long_run(void)
{
    seed_random(1);
    struct model model = model_grid(8, 4, 8, 8);
    for (uint32_t i = 0; i < 40000; i++) {
        uint32_t thread = i % 3 ? random_below(model_threads(&model)) : 700;
        model_log(&model, thread, random_below(5), random_below(3000) ? f32((float)i) : random_value());
    }
    return model;
}

Test(dump, every_format_is_the_same_on_any_number_of_cores)
{
    struct model model = long_run();
    append_dump("t.bin", &model);
    static const char *const options[] = {"--format text",         "--format csv",
                                          "--format jsonl",        "--json",
                                          "--fold --color always", "--json --where 'thread > 1500'"};
    for (size_t i = 0; i < COUNT_OF(options); i++)
        succeed(
            "GPUTRACE_THREADS=1 gputrace dump t.bin %s > one; GPUTRACE_THREADS=5 gputrace dump t.bin %s > "
            "five; cmp one five",
            options[i], options[i]);
}

Test(dump, rows_come_by_thread_and_then_in_program_order)
{
    struct model model = long_run();
    append_dump("t.bin", &model);
    model_sort(&model);
    const cJSON *row = report(0, "GPUTRACE_THREADS=5 gputrace dump t.bin --json")->child;
    for (size_t i = 0; i < model.records.count; i++, row = row->next) {
        const struct record *record = &model.records.items[i];
        cr_assert(row && number(row, "thread") == record->thread, "row %zu", i);
        if (record->value.type == TYPE_F32 && record->value.count == 1 && isfinite(number(row, "value")))
            cr_assert((float)number(row, "value") == float_from_bits((uint32_t)record->value.bits[0]));
    }
    cr_expect_null(row);
}

Test(dump, plain_conversions_are_those_of_the_c_library)
{
    seed_random(2);
    for (int i = 0; i < 100000; i++) {
        /* Half are small multiples of a power of two, among which are the ties. */
        float x = ldexpf((float)random_below(i % 2 ? 1 << 24 : 64), (int)random_below(60) - 45);
        x = random_below(2) ? x : -x;
        int decimals = (int)random_below(15);
        int32_t n = (int32_t)random_bits() >> random_below(32);
        struct text text = {0};
        format_values(brief("%%.%df %%f %%d", decimals).text, (struct value[]){f32(x), f32(x), i32(n)}, 3,
                      &text);
        cr_assert_str_eq(text.bytes, brief("%.*f %f %d", decimals, x, x, n).text, "%s is not %a", text.bytes,
                         x);
        text_free(&text);
    }
}
