/* Reports a mismatch as a sentence, as members of a JSON object or as cells of a table. */
#include "trace/report/mismatch_report.h"

#include "trace/report/describe.h"

static void describe_value(struct scalar value, bool with_bits, const char *whose, struct text *out)
{
    text_add(out, scalar_text(value).text);
    if (with_bits)
        text_format(out, " (0x%" PRIx64 ")", value.bits);
    text_format(out, " %s", whose);
}

void describe_mismatch(const struct mismatch *mismatch, const char *first, const char *second,
                       struct text *out)
{
    struct brief element =
        mismatch->index.rank > 1 ? index_text(&mismatch->index, NULL) : brief_unsigned(mismatch->element);
    text_format(out, "%s, element %s: ", resource_text(&mismatch->resource).text, element.text);

    /* Two NaNs can differ in their bits alone. */
    const struct scalar *values = mismatch->values;
    bool look_alike = strcmp(scalar_text(values[0]).text, scalar_text(values[1]).text) == 0;
    describe_value(values[0], look_alike, first, out);
    text_add(out, ", ");
    describe_value(values[1], look_alike, second, out);

    text_format(out, "; %s of %s %s", brief_count(mismatch->differing).text,
                brief_count(mismatch->compared).text, mismatch->differing == 1 ? "differs" : "differ");
    if (mismatch->ignored_tolerance)
        text_add(out, "; compared exactly, since its type is unknown: give it with --as");
}

void json_mismatch(struct json *json, const struct mismatch *mismatch, const char *first_key,
                   const char *second_key)
{
    json_unsigned(json, "compared", mismatch->compared);
    json_unsigned(json, "differing", mismatch->differing);
    json_double(json, "max_abs", mismatch->largest.absolute);
    json_double(json, "max_rel", mismatch->largest.relative);
    json_unsigned(json, "max_ulp", mismatch->largest.ulp);

    bool has_first = mismatch->differing > 0;
    json_unsigned_if(json, "set", has_first, mismatch->resource.set);
    json_unsigned_if(json, "binding", has_first, mismatch->resource.binding);
    json_unsigned_if(json, "element", has_first, mismatch->element);
    json_scalar(json, first_key, mismatch->values[0]);
    json_scalar(json, second_key, mismatch->values[1]);
    json_bool(json, "compared_exactly", mismatch->ignored_tolerance);
}

void table_add_mismatch(struct printer *printer, struct table *table, const struct mismatch *mismatch)
{
    const struct error *error = &mismatch->largest;
    table_add_nonzero(printer, table, STYLE_PLAIN, mismatch->differing);
    if (error->incomparable)
        table_add(printer, table, STYLE_PLAIN, "inf");
    else
        table_add(printer, table, STYLE_PLAIN, error->absolute > 0 ? short_number(error->absolute).text : "");
    table_add(printer, table, STYLE_PLAIN, error->relative > 0 ? short_number(error->relative).text : "");
}
