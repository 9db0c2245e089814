/* Fits values, line numbers and thread numbers into cells. */
#include "tui/widgets/entry_text.h"

#include "trace/model/hazard.h"

enum { MOST_DIGITS = 7, WIDTH_FOR_WORDS = 24 };

/* A race has no value of its own, so its cell names the element and the other thread. */
static struct brief race_text(const struct entry *entry, const struct hazard *hazard, int width)
{
    struct brief text = {""};
    if (hazard->rank)
        text = brief("[%.20s] ", value_text(&entry->value).text);
    append_to(text.text, sizeof text.text, "%s %" PRIu64, width >= WIDTH_FOR_WORDS ? "with thread" : "with",
              hazard->other_thread);
    return text;
}

static struct brief rounded_text(const struct value *value, int digits)
{
    if (value->count == 1)
        return scalar_rounded_text(value_component(value, 0), digits);
    struct brief text = {""};
    for (unsigned i = 0; i < value->count; i++)
        append_to(text.text, sizeof text.text, "%s%s", i == 0 ? "(" : ", ",
                  scalar_rounded_text(value_component(value, i), digits).text);
    append_to(text.text, sizeof text.text, ")");
    return text;
}

struct brief fitted_value(const struct entry *entry, int width)
{
    struct hazard hazard;
    if (entry_hazard(entry, &hazard) && hazard.other_thread != NO_THREAD)
        return race_text(entry, &hazard, width);

    struct brief text = entry_value_text(entry);
    if (type_is_float(entry->value.type))
        for (int digits = MOST_DIGITS; digits > 0 && (int)strlen(text.text) > width; digits--)
            text = rounded_text(&entry->value, digits);
    for (char *nan = strstr(text.text, "nan"); nan; nan = strstr(nan, "nan")) {
        nan[0] = 'N';
        nan[2] = 'N';
    }
    return text;
}

struct brief line_number_text(const struct entry *entry)
{
    if (!entry_has_line(entry))
        return (struct brief){""};
    return brief_unsigned(entry_source(entry).line);
}

struct brief numbered_thread(const struct dispatch *dispatch, uint64_t thread, bool with_dispatch)
{
    struct brief label = thread_label(&dispatch->geometry, thread);
    return with_dispatch ? brief("%" PRIu32 ":%s", dispatch->number, label.text) : label;
}
