/* Parses printf formats, finds the entries that hold a call's arguments, and formats its message. */
#include "trace/model/message.h"

/* The greatest width or precision. A format comes from a file, and must not ask for gigabytes. */
enum { MAX_FIELD = 64 };

/* ---- Formats ---- */

/* Reads a width or a precision and moves past it. Returns -1 if there are no digits. */
static int take_digits(const char **cursor)
{
    size_t length = strspn(*cursor, "0123456789");
    if (length == 0)
        return -1;

    int number = 0;
    for (size_t i = 0; i < length; i++)
        number = MIN(10 * number + ((*cursor)[i] - '0'), MAX_FIELD);
    *cursor += length;
    return number;
}

/* Parses what follows a %, and returns where that ends. */
static const char *parse_specification(const char *at, struct conversion *conversion)
{
    size_t flags = strspn(at, "-+ #0");
    memcpy(conversion->flags, at, MIN(flags, sizeof conversion->flags - 1));
    at += flags;

    conversion->width = take_digits(&at);
    if (*at == '.') {
        at++;
        conversion->precision = take_digits(&at);
    }

    for (; *at && strchr("v234lh", *at); at++) {
        if (*at == 'l')
            conversion->is_long = true;
        else if (*at >= '2' && *at <= '4')
            conversion->components = (unsigned)(*at - '0');
    }
    if (!conversion->is_long && starts_with(at, "ul")) {
        conversion->is_long = true;
        conversion->letter = 'x';
        return at + 2;
    }
    conversion->letter = *at;
    return *at ? at + 1 : at;
}

struct conversion next_conversion(const char **format)
{
    struct conversion conversion = {
        .before = {*format, strcspn(*format, "%")}, .width = -1, .precision = -1, .components = 1};
    *format += conversion.before.length;
    if (**format == '%')
        *format = parse_specification(*format + 1, &conversion);
    return conversion;
}

uint32_t count_conversions(const char *format)
{
    uint32_t count = 0;
    for (char letter; (letter = next_conversion(&format).letter);)
        count += letter != '%';
    return count;
}

void append_as_format(struct text *format, struct span text)
{
    while (text.length > 0) {
        const char *percent = memchr(text.start, '%', text.length);
        size_t length = percent ? (size_t)(percent - text.start) + 1 : text.length;
        text_append(format, text.start, length);
        if (percent)
            text_add(format, "%");
        text = (struct span){text.start + length, text.length - length};
    }
}

/* Prints an integer with the conversion's flags, width and precision, and this letter. */
static void format_integer(const struct conversion *c, int letter, uint64_t bits, struct text *out)
{
    text_format(out, brief("%%%s*.*ll%c", c->flags, letter).text, MAX(c->width, 0), c->precision,
                (unsigned long long)bits);
}

/* A plain %f, %.3f, %d or %u does not need printf. Returns whether it was one. */
static bool format_plainly(const struct conversion *c, struct scalar value, struct text *out)
{
    enum { DEFAULT_DECIMALS = 6 };
    if (*c->flags || c->width >= 0)
        return false;
    if (type_is_float(value.type))
        return c->letter == 'f' &&
               add_fixed_point(out, value, c->precision < 0 ? DEFAULT_DECIMALS : c->precision);
    if (c->precision >= 0 || (c->letter != 'd' && c->letter != 'i' && c->letter != 'u'))
        return false;
    if (scalar_is_negative(value))
        text_add(out, "-");
    text_add_unsigned(out, scalar_magnitude(value));
    return true;
}

/* The value's own type decides what is printed; the letter only chooses among the ways to print that. */
static void format_scalar(const struct conversion *c, struct scalar value, struct text *out)
{
    bool is_float = type_is_float(value.type);
    int width = MAX(c->width, 0);
    if (is_float && strchr("aAeEfFgG", c->letter) && !scalar_is_nan(value))
        text_format(out, brief("%%%s*.*%c", c->flags, c->letter).text, width, c->precision,
                    scalar_to_double(value));
    else if (c->letter == 'p')
        text_format(out, "0x%" PRIx64, value.bits);
    else if (strchr("oxX", c->letter))
        format_integer(c, c->letter, value.bits, out);
    else if (is_float)
        text_format(out, strchr(c->flags, '-') ? "%-*s" : "%*s", width, scalar_text(value).text);
    else if (scalar_is_negative(value))
        format_integer(c, 'd', -scalar_magnitude(value), out);
    else
        format_integer(c, type_infos[value.type].is_signed ? 'd' : 'u', value.bits, out);
}

static void format_value(const struct conversion *conversion, struct value value, struct text *out)
{
    if (value.count == 0)
        text_add(out, "?");
    for (unsigned i = 0; i < value.count; i++) {
        if (i > 0)
            text_add(out, ", ");
        if (!format_plainly(conversion, value_component(&value, i), out))
            format_scalar(conversion, value_component(&value, i), out);
    }
}

/* Gives the value for a format's nth conversion, or no value if it has none. */
typedef struct value value_source(void *context, const struct conversion *conversion, uint32_t n);

static void fill_in_format(const char *format, value_source *value_for, void *context, struct text *out)
{
    uint32_t n = 0;
    for (;;) {
        struct conversion conversion = next_conversion(&format);
        text_append(out, conversion.before.start, conversion.before.length);
        if (!conversion.letter)
            return;
        if (conversion.letter == '%')
            text_add(out, "%");
        else
            format_value(&conversion, value_for(context, &conversion, n++), out);
    }
}

struct value_array {
    const struct value *values;
    size_t count;
};

static struct value listed_value(void *context, const struct conversion *conversion, uint32_t n)
{
    (void)conversion;
    const struct value_array *array = context;
    return n < array->count ? array->values[n] : (struct value){0};
}

void format_values(const char *format, const struct value *values, size_t count, struct text *out)
{
    fill_in_format(format, listed_value, &(struct value_array){values, count}, out);
}

/* ---- Arguments ---- */

/* A printf takes the slots of all its arguments at once, so they lie side by side, under consecutive tags.
 * The search goes outwards from the entry, as far as the records in between could reach. */
bool entry_argument(const struct entry *entry, uint32_t index, struct entry *argument)
{
    const struct dispatch *dispatch = entry->dispatch;
    const struct message *message = symbols_message(dispatch->symbols, entry->tag);
    if (!message || index >= message->count)
        return false;

    int64_t distance = (int64_t)index - message->index;
    if (distance == 0) {
        *argument = *entry;
        return true;
    }
    int64_t step = distance < 0 ? -1 : 1;
    int64_t start = entry->position - dispatch->base;
    int64_t end = start + distance * MAX_RECORD_SLOTS + step;
    for (int64_t at = start; at != end && at >= 0 && at < dispatch->slot_count; at += step) {
        if (entry_decode(dispatch, dispatch->base + (uint32_t)at, argument) != RECORD_WHOLE)
            continue;
        if (argument->tag == entry->tag + distance && argument->thread == entry->thread)
            return true;
    }
    return false;
}

/* An operand of the operation that a watch caught. It is a float, unless its conversion is one for integers.
 */
static struct value operand_value(void *context, const struct conversion *conversion, uint32_t index)
{
    const struct entry *entry = context;
    uint32_t operands[PAYLOAD_WORDS];
    if (index >= PAYLOAD_WORDS || !entry_payload(entry, GPUTRACE_ROLE_OPERANDS, operands))
        return (struct value){0};
    if (strchr("dux", conversion->letter))
        return value_of_scalar(
            (struct scalar){operands[index], conversion->letter == 'd' ? TYPE_I32 : TYPE_U32});
    if (symbols_message(entry->dispatch->symbols, entry->tag)->operands != TYPE_F64)
        return value_of_scalar((struct scalar){operands[index], TYPE_F32});

    /* Only the high word of a double is kept, so it is rounded to the six digits that this is good for. */
    double rough = scalar_to_double((struct scalar){(uint64_t)operands[index] << 32, TYPE_F64});
    double rounded = strtod(brief("%.6g", rough).text, NULL);
    return value_of_scalar(scalar_double(rounded));
}

/* Each argument is sought from the one before, so that a long message takes linear time. */
static struct value argument_value(void *context, const struct conversion *conversion, uint32_t index)
{
    (void)conversion;
    struct entry *latest = context;
    struct entry argument;
    if (!entry_argument(latest, index, &argument))
        return (struct value){0};
    *latest = argument;
    return argument.value;
}

/* ---- Messages ---- */

/* An entry from a text log may keep the text that it was read from. Returns whether this one does. */
static bool append_own_text(const struct entry *entry, struct text *out)
{
    const struct slot *slots = &entry->dispatch->slots[entry->position - entry->dispatch->base];
    uint32_t continuations = continuation_count(entry->dispatch, entry->position);
    bool found = false;
    for (uint32_t i = 1; i <= continuations; i++) {
        if (slot_type(slots[i]) != GPUTRACE_ROLE_TEXT)
            continue;
        const char *payload = (const char *)&slots[i];
        text_append(out, payload, strnlen(payload, PAYLOAD_WORDS * sizeof(uint32_t)));
        found = true;
    }
    return found;
}

bool entry_message(const struct entry *entry, struct text *out)
{
    const struct message *message = symbols_message(entry->dispatch->symbols, entry->tag);
    if (!message)
        return false;
    struct entry context = *entry;
    if (!append_own_text(entry, out))
        fill_in_format(message->format, message->operands != TYPE_NONE ? operand_value : argument_value,
                       &context, out);
    return true;
}
