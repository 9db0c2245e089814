/* Tests of what the words of a filter mean when tags, axes and labels are called by awkward names. */
#include "tests/support/shell.h"
#include "trace/query/filter.h"

SUITE(filter_names);

struct example {
    const char *filter, *threads;
};

/* Thread n logs one entry, whose value is n, under the nth tag. A tag with brackets is a tensor with those
 * two axes, and one with empty brackets has the default axes. Its element is at 1, 2. */
static void write_trace(const char *const *tags, size_t count)
{
    const char *rows = "thread,tag,kind,type,value,index,axes\n";
    for (size_t n = 0; n < count; n++) {
        int length = (int)strcspn(tags[n], "[");
        if (tags[n][length]) {
            const char *axes = tags[n] + length + 1;
            rows = format("%s%zu,%.*s,tensor,i32,%zu,\"[1,2]\",\"%.*s\"\n", rows, n, length, tags[n], n,
                          (int)strlen(axes) - 1, axes);
        } else {
            rows = format("%s%zu,%s,value,i32,%zu,,\n", rows, n, tags[n], n);
        }
    }
    save_text("t.csv", rows);
}

static void expect_threads(const struct example *examples, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        succeed("gputrace dump t.csv --format csv --where='%s' > out.csv", examples[i].filter);
        const char *threads = succeed("tail -n +2 out.csv | cut -d, -f2 | tr '\\n' ' '");
        cr_expect_str_eq(threads, examples[i].threads, "%s selects %s", examples[i].filter, threads);
    }
}

Test(filter_names, operators_and_signs_stay_names_where_a_name_is_due)
{
    static const char *const tags[] = {"and", "or", "not", "abs", "label", "a-b", "a*b", "-2d", "a+b^c"};
    static const struct example examples[] = {
        {"and", "0 "},
        {"or || not", "1 2 "},
        {"and or or", "0 1 "},
        {"not && abs", ""},
        {"!not && value < 4", "0 1 3 "},
        {"not \"not\" and value < 4", "0 1 3 "},
        {"abs", "3 "},
        {"label", "4 "},
        {"-2d", "7 "},
        {"tag == a-b", "5 "},
        {"tag == a*b or tag == a+b^c", "6 8 "},
        {"tag == and and value == 0", "0 "},
        {"value in -3..1", "0 1 "},
        {"-value in -3..-1", "1 2 3 "},
        {"value < 1e-3", "0 "},
        {"value-1 == 0x1e-29", "2 "},
        {"value > -inf && value -2 < -1", "0 "},
        {"abs == 3 or not == 2 or label == 4", "2 3 4 "},
        {"\"a-b\" > 3", "5 "},
    };
    write_trace(tags, COUNT_OF(tags));
    expect_threads(examples, COUNT_OF(examples));
}

Test(filter_names, a_field_or_an_axis_comes_before_a_tag)
{
    static const char *const tags[] = {"row", "line", "p[row, label]", "q[not, abs]", "j", "r[]", "acc"};
    static const struct example examples[] = {
        {"row >= 0", "2 "},
        {"line == 1", ""},
        {"label == 2", "2 "},
        {"label == 4 / 2", "2 "},
        {"label != row", "2 "},
        {"label in 1..2", "2 "},
        {"label == attention", ""},
        {"not in 1..1 && abs % 2 == 0", "3 "},
        {"j == 4", "4 "},
        {"tag == r && j == 2", "5 "},
        {"acc > 3", "6 "},
        {"acc.x > 3", "6 "},
        {"acc.y > 3", ""},
        {"not acc > 3", "0 1 2 3 4 5 "},
        {"p == 2 or acc < 3", "2 "},
    };
    write_trace(tags, COUNT_OF(tags));
    expect_threads(examples, COUNT_OF(examples));
    refuse("column 7: an entry has only one tag", "gputrace dump t.csv --where 'acc > p'");
    refuse("no field is called acc", "gputrace dump t.csv --where 'index.acc > 3'");
}

Test(filter_names, a_tag_that_only_one_side_of_a_diff_has_can_be_compared)
{
    write_trace((const char *const[]){"acc", "row"}, 2);
    succeed("mv t.csv a.csv");
    write_trace((const char *const[]){"acc", "sum"}, 2);
    expect_members(report(1, "gputrace diff a.csv t.csv --where 'sum > 0' --json"), "only_a=0; only_b=1");
}

Test(filter_names, each_listed_word_has_a_meaning)
{
    static const char *const forms[] = {"%s == 1",   "%s == value", "%s(value) == 1",
                                        "%s(value)", "x %s 1..2",   "1 %s 2"};
    size_t count = 0;
    for (; filter_word(count); count++) {
        bool has_meaning = false;
        for (size_t i = 0; i < COUNT_OF(forms); i++) {
            struct filter *filter =
                filter_parse(&(struct task){0}, format(forms[i], filter_word(count)), NULL);
            has_meaning |= filter && filter->nodes.items[0].kind != NODE_AXIS;
            filter_free(filter);
        }
        cr_expect(has_meaning, "%s", filter_word(count));
    }
    cr_expect_gt(count, COORD_COUNT);
}

Test(filter_names, only_an_or_at_the_top_needs_brackets)
{
    static const char *const needing[] = {"a || b", "a or b", "(a)or(b)", "tag == \"(\" or b", "x|1 == 1||y"};
    static const char *const safe[] = {"", "a && (b or c)", "tag == \"a or b\"", "x | 1 == 1", "floor"};
    for (size_t i = 0; i < COUNT_OF(needing); i++)
        cr_expect(filter_needs_brackets(needing[i]), "%s", needing[i]);
    for (size_t i = 0; i < COUNT_OF(safe); i++)
        cr_expect(!filter_needs_brackets(safe[i]), "%s", safe[i]);
}
