#include "trace/profile/sass.h"

#include <ctype.h>

#define TEXTURES "TEX TLD TLD4 TXD"
#define BRANCHES "BRA BRX JMP JMX CALL RET EXIT BREAK BSYNC WARPSYNC BAR"

bool sass_is(const struct sass *sass, const char *names)
{
    for (size_t length; *names; names += length + (names[length] == ' '))
        if (spans_equal(sass->mnemonic, (struct span){names, length = strcspn(names, " ")}))
            return true;
    return false;
}

bool sass_is_mma(const struct sass *sass)
{
    return sass->mnemonic.length > 3 &&
           memcmp(sass->mnemonic.start + sass->mnemonic.length - 3, "MMA", 3) == 0;
}

static bool has_modifier(const struct sass *sass, const char *modifier)
{
    for (size_t at = sass->mnemonic.length, length; at < sass->opcode.length; at += length + 1)
        if (span_is((struct span){sass->opcode.start + at + 1,
                                  length = strcspn(sass->opcode.start + at + 1, ". ")},
                    modifier))
            return true;
    return false;
}

unsigned sass_bytes(const struct sass *sass)
{
    static const struct {
        const char *modifier;
        unsigned bytes;
    } widths[] = {{"U8", 1}, {"S8", 1}, {"U16", 2}, {"S16", 2}, {"64", 8}, {"128", 16}, {"256", 32}};
    for (size_t i = 0; i < COUNT_OF(widths); i++)
        if (has_modifier(sass, widths[i].modifier))
            return widths[i].bytes;
    return 4;
}

/* ---- Registers ---- */

/* The next R or UR with a number, before `end`. Its count is 0 if there is none. */
static struct registers next_register(const char **cursor, const char *start, const char *end)
{
    for (const char *at = *cursor; at < end; at++) {
        const char *name = at + (*at == 'U');
        if (*name != 'R' || !isdigit((unsigned char)name[1]) ||
            (at > start && (isalnum((unsigned char)at[-1]) || at[-1] == '_')))
            continue;
        char *after;
        unsigned number = (unsigned)(strtoul(name + 1, &after, 10) % UNIFORM);
        *cursor = after;
        return (struct registers){number + (name > at ? UNIFORM : 0), starts_with(after, ".64") ? 2 : 1};
    }
    *cursor = end;
    return (struct registers){0};
}

/* The 16 x 8 x K shapes have K elements of A in each 2 threads and of B in each 4. The operands are D, A, B
 * and C. */
static unsigned mma_registers(const struct sass *sass, unsigned operand)
{
    const char *shape = sass->mnemonic.start + sass->mnemonic.length;
    unsigned depth = starts_with(shape, ".168") ? (unsigned)MIN(strtoul(shape + 4, NULL, 10), 64) : 0;
    unsigned bytes = has_modifier(sass, "TF32") ? 4 : sass_is(sass, "HMMA") ? 2 : 1;
    if (!depth)
        return 2;
    if (operand == 1 || operand == 2)
        return MIN(MAX(depth * bytes / 8 / operand, 1), 4);
    return has_modifier(sass, "F16") && !has_modifier(sass, "F32") ? 2 : 4;
}

/* Of an operand that is data, not an address. Operand 0 is the destination. */
static unsigned data_registers(const struct sass *sass, unsigned operand)
{
    if (sass_is_mma(sass))
        return mma_registers(sass, operand);
    if (sass_is(sass, "LDSM STSM"))
        return has_modifier(sass, "4") ? 4 : has_modifier(sass, "2") ? 2 : 1;
    if (sass_is(sass, "DADD DMUL DFMA DSETP DMNMX") || has_modifier(sass, "F64") ||
        (operand == 0 && (has_modifier(sass, "WIDE") || sass_is(sass, TEXTURES))))
        return 2;
    return MAX(sass_bytes(sass) / 4, 1);
}

/* The operand that is written is the first that is no predicate. Returns its end, or `operands` if there is
 * none. */
static const char *read_destination(struct sass *sass)
{
    const char *at = sass->operands;
    bool only_tests = sass->mnemonic.length > 4 && (starts_with(sass->mnemonic.start + 1, "SETP") ||
                                                    starts_with(sass->mnemonic.start + 2, "SETP"));
    if (only_tests || sass_is(sass, BRANCHES " FCHK R2P NANOSLEEP"))
        return at;
    while (*at == 'P' && strchr(at, ','))
        at = strchr(at, ',') + 1 + (strchr(at, ',')[1] == ' ');
    if (*at != 'R' && *at != 'U')
        return sass->operands;
    for (int i = 0; i <= sass_is(sass, TEXTURES); i++) {
        at += i && *at;
        sass->written[i] = next_register(&at, at, at + strcspn(at, ","));
        sass->written[i].count = sass->written[i].count ? data_registers(sass, 0) : 0;
        at += strcspn(at, ",");
    }
    return at;
}

struct sass sass_parse(const char *text)
{
    struct sass sass = {.predicate = {text, *text == '@' ? strcspn(text, " ") : 0}};
    text += sass.predicate.length;
    text += strspn(text, " {");
    sass.opcode = (struct span){text, strcspn(text, " ")};
    sass.mnemonic = (struct span){text, strcspn(text, ". ")};
    sass.operands = text + sass.opcode.length + (text[sass.opcode.length] == ' ');
    const char *at = read_destination(&sass), *end = at + strlen(at), *closer = strrchr(at, ']');
    for (struct registers used;
         sass.read_count < MAX_USES && (used = next_register(&at, sass.operands, end)).count;) {
        bool is_address = closer && at <= closer && strchr(sass.operands, '[') < at;
        used.count = is_address ? used.count : data_registers(&sass, sass.read_count + 1);
        sass.read[sass.read_count++] = used;
    }
    return sass;
}

bool sass_address(const struct sass *sass, struct sass_address *address)
{
    const char *open = strrchr(sass->operands, '['), *close = open ? strchr(open, ']') : NULL;
    if (!close)
        return false;
    const char *start = open + 1, *number = close;
    while (number > start && number[-1] != '+')
        number--;
    bool has_offset = starts_with(number + (*number == '-'), "0x");
    const char *end = !has_offset ? close : number > start ? number - 1 : start;
    *address = (struct sass_address){{start, (size_t)(end - start)},
                                     .offset = has_offset ? (int32_t)strtoll(number, NULL, 16) : 0};
    address->base.length = span_is(address->base, "RZ") ? 0 : address->base.length;
    for (size_t i = 0; i < COUNT_OF(address->registers); i++)
        address->registers[i] = next_register(&start, open, end);
    return true;
}

/* ---- Branches ---- */

size_t branch_target(const struct profiled_kernel *kernel, size_t branch)
{
    const struct instruction *rows = kernel->instructions.items;
    struct sass sass = sass_parse(rows[branch].text);
    const char *last = strrchr(rows[branch].text, ' ');
    if (!sass_is(&sass, "BRA JMP BSSY") || !last || !starts_with(last, " 0x"))
        return NO_INSTRUCTION;
    uint64_t offset = strtoull(last, NULL, 16) - kernel->base;
    size_t first = 0;
    for (size_t end = kernel->instructions.count; first < end;) {
        size_t middle = first + (end - first) / 2;
        *(rows[middle].offset < offset ? &first : &end) = middle + (rows[middle].offset < offset);
    }
    return first < kernel->instructions.count && rows[first].offset == offset ? first : NO_INSTRUCTION;
}

void mark_blocks(struct profiled_kernel *kernel)
{
    struct instruction *rows = kernel->instructions.items;
    for (size_t i = 0; i < kernel->instructions.count; i++) {
        struct sass sass = sass_parse(rows[i].text);
        size_t target = branch_target(kernel, i);
        if (target != NO_INSTRUCTION)
            rows[target].starts_block = true;
        if (sass_is(&sass, BRANCHES) && i + 1 < kernel->instructions.count)
            rows[i + 1].starts_block = true;
    }
}
