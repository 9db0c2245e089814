#include "trace/model/message.h"

enum { MAX_FIELD = 64 };

static int take_digits(const char **at)
{
    int number = -1;
    for (; **at >= '0' && **at <= '9'; ++*at)
        number = MIN(10 * MAX(number, 0) + **at - '0', MAX_FIELD);
    return number;
}

struct conversion next_conversion(const char **format)
{
    struct conversion conversion = {{*format, strcspn(*format, "%")}, .width = -1, .precision = -1};
    const char *at = *format + conversion.before.length;
    if (*at) {
        size_t flags = strspn(++at, "-+ #0");
        memcpy(conversion.flags, at, MIN(flags, sizeof conversion.flags - 1));
        at += flags;
        conversion.width = take_digits(&at);
        if (*at == '.') {
            at++;
            conversion.precision = take_digits(&at);
        }
        at += strspn(at, "v234lh");
        conversion.letter = *at;
        at += *at != '\0';
    }
    *format = at;
    return conversion;
}

/* The value's own type decides what is printed; the letter only chooses among the ways to print that. */
static void format_scalar(const struct conversion *c, struct scalar value, struct text *out)
{
    bool is_float = type_is_float(value.type), negative = scalar_is_negative(value);
    int width = MAX(c->width, 0);
    if (is_float && strchr("aAeEfFgG", c->letter) && !scalar_is_nan(value))
        text_format(out, brief("%%%s*.*%c", c->flags, c->letter).text, width, c->precision,
                    scalar_to_double(value));
    else if (strchr("oxXp", c->letter))
        text_format(out, brief("%%%s*.*ll%c", c->flags, c->letter == 'p' ? 'x' : c->letter).text, width,
                    c->precision, (unsigned long long)value.bits);
    else if (!is_float && type_infos[value.type].is_signed)
        text_format(out, brief("%%%s*.*lld", c->flags).text, width, c->precision,
                    (long long)(negative ? -scalar_magnitude(value) : value.bits));
    else if (!is_float)
        text_format(out, brief("%%%s*.*llu", c->flags).text, width, c->precision,
                    (unsigned long long)value.bits);
    else
        text_format(out, strchr(c->flags, '-') ? "%-*s" : "%*s", width, scalar_text(value).text);
}

/* A printf takes the slots of all its arguments at once, so they lie side by side, under consecutive tags. */
bool entry_argument(const struct entry *entry, uint32_t index, struct entry *argument)
{
    const struct dispatch *dispatch = entry->dispatch;
    const struct message *message = symbols_message(dispatch->symbols, entry->tag);
    if (!message || index >= message->count)
        return false;
    int64_t distance = (int64_t)index - message->index, step = distance < 0 ? -1 : 1;
    int64_t at = entry->position - dispatch->base, end = at + distance * MAX_RECORD_SLOTS + step;
    for (; at != end && at >= 0 && at < dispatch->slot_count; at += step)
        if (entry_decode(dispatch, dispatch->base + (uint32_t)at, argument) == RECORD_WHOLE &&
            argument->tag == entry->tag + distance && argument->thread == entry->thread)
            return true;
    return false;
}

static struct value argument_value(const struct entry *entry, const struct message *message, uint32_t index)
{
    struct entry argument;
    uint32_t operands[3];
    if (message->operands == TYPE_NONE)
        return entry_argument(entry, index, &argument) ? argument.value : (struct value){0};
    if (index >= COUNT_OF(operands) || !entry_payload(entry, GPUTRACE_ROLE_OPERANDS, operands))
        return (struct value){0};
    if (message->operands != TYPE_F64)
        return (struct value){{operands[index]}, TYPE_F32, 1};
    /* Only the high word of a double is kept, so no more digits are shown than that is good for. */
    double rough = scalar_to_double((struct scalar){(uint64_t)operands[index] << 32, TYPE_F64});
    return (struct value){{scalar_double(strtod(brief("%.6g", rough).text, NULL)).bits}, TYPE_F64, 1};
}

/* A text log's entries keep the very text that they were read from. */
static bool append_own_text(const struct entry *entry, struct text *out)
{
    const struct dispatch *dispatch = entry->dispatch;
    uint32_t first = entry->position - dispatch->base,
             end = MIN(dispatch->slot_count, first + MAX_RECORD_SLOTS);
    bool found = false;
    for (uint32_t i = first + 1; !dispatch->metal && i < end && slot_kind(dispatch->slots[i]) == KIND_MORE;
         i++) {
        const char *bytes = (const char *)&dispatch->slots[i];
        if (slot_type(dispatch->slots[i]) == GPUTRACE_ROLE_TEXT) {
            text_append(out, bytes, strnlen(bytes, 12));
            found = true;
        }
    }
    return found;
}

bool entry_message(const struct entry *entry, struct text *out)
{
    const struct message *message = symbols_message(entry->dispatch->symbols, entry->tag);
    if (!message || append_own_text(entry, out))
        return message;
    const char *format = message->format;
    for (uint32_t index = 0;;) {
        struct conversion conversion = next_conversion(&format);
        text_append(out, conversion.before.start, conversion.before.length);
        if (!conversion.letter)
            return true;
        struct value value =
            conversion.letter == '%' ? (struct value){0} : argument_value(entry, message, index++);
        text_add(out, conversion.letter == '%' ? "%" : value.count ? "" : "?");
        for (unsigned i = 0; i < value.count; i++) {
            text_add(out, i ? ", " : "");
            format_scalar(&conversion, value_component(&value, i), out);
        }
    }
}
