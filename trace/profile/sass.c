/* Parses SASS by its look. An operand names only its first register, so how many it has is worked out from
 * the opcode's modifiers. */
#include "trace/profile/sass.h"

#include <ctype.h>

#define TEXTURE_FETCHES "TEX TLD TLD4 TXD"
#define ENDS_OF_BLOCKS  "BRA BRX JMP JMX CALL RET EXIT BREAK BSYNC WARPSYNC BAR"

enum { REGISTER_BYTES = 4 };

/* ---- Opcodes ---- */

bool sass_is(const struct sass *sass, const char *names)
{
    while (*names) {
        struct span name = {names, strcspn(names, " ")};
        if (spans_equal(sass->mnemonic, name))
            return true;
        names += name.length;
        names += strspn(names, " ");
    }
    return false;
}

bool sass_is_mma(const struct sass *sass)
{
    const size_t length = strlen("MMA");
    return sass->mnemonic.length > length &&
           starts_with(sass->mnemonic.start + sass->mnemonic.length - length, "MMA");
}

/* Modifiers follow the mnemonic, each after a dot. */
static bool has_modifier(const struct sass *sass, const char *wanted)
{
    const char *dot = sass->opcode.start + sass->mnemonic.length;
    while (*dot == '.') {
        struct span modifier = {dot + 1, strcspn(dot + 1, ". ")};
        if (span_is(modifier, wanted))
            return true;
        dot = modifier.start + modifier.length;
    }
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
    return REGISTER_BYTES;
}

/* ---- How many registers an operand has. Operand 0 is the destination. ---- */

static unsigned mma_element_bytes(const struct sass *sass)
{
    if (has_modifier(sass, "TF32"))
        return 4;
    return sass_is(sass, "HMMA") ? 2 : 1;
}

/* For D = A * B + C with the shape 16 x 8 x K, as in HMMA.16816. The 32 threads share the 16 K elements of A
 * and the 8 K of B. Any other shape is taken to have pairs of registers. */
static unsigned mma_registers(const struct sass *sass, unsigned operand)
{
    enum { OPERAND_A = 1, OPERAND_B = 2, MAX_DEPTH = 64, THREADS = 32, MAX_REGISTERS = 4 };
    const char *shape = sass->mnemonic.start + sass->mnemonic.length;
    unsigned long depth = starts_with(shape, ".168") ? strtoul(shape + strlen(".168"), NULL, 10) : 0;
    if (depth == 0)
        return 2;
    if (operand != OPERAND_A && operand != OPERAND_B)
        return has_modifier(sass, "F16") && !has_modifier(sass, "F32") ? 2 : 4;

    unsigned rows = operand == OPERAND_A ? 16 : 8;
    unsigned bytes = rows * (unsigned)MIN(depth, MAX_DEPTH) * mma_element_bytes(sass);
    unsigned registers = MAX(bytes / THREADS / REGISTER_BYTES, 1);
    return MIN(registers, MAX_REGISTERS);
}

/* For an operand that is data, and no address. */
static unsigned data_registers(const struct sass *sass, unsigned operand)
{
    if (sass_is_mma(sass))
        return mma_registers(sass, operand);
    if (sass_is(sass, "LDSM STSM")) { /* a register for each matrix */
        if (has_modifier(sass, "4"))
            return 4;
        return has_modifier(sass, "2") ? 2 : 1;
    }
    if (sass_is(sass, "DADD DMUL DFMA DSETP DMNMX") || has_modifier(sass, "F64"))
        return 2;
    if (operand == 0 && (has_modifier(sass, "WIDE") || sass_is(sass, TEXTURE_FETCHES)))
        return 2;
    return MAX(sass_bytes(sass) / REGISTER_BYTES, 1);
}

/* ---- Operands ---- */

static bool is_name_character(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

/* Finds the next R or UR with a number, before `end`, and moves past it. The text begins at `start`. The
 * count is that of an address: 2 if it says .64, and else 1. */
static struct registers next_register(const char **cursor, const char *start, const char *end)
{
    for (const char *at = *cursor; at < end; at++) {
        bool is_uniform = *at == 'U';
        const char *letter = is_uniform ? at + 1 : at;
        if (*letter != 'R' || !isdigit((unsigned char)letter[1]) || (at > start && is_name_character(at[-1])))
            continue;

        char *after;
        struct registers found = {.first =
                                      (unsigned)(strtoul(letter + 1, &after, 10) % FIRST_UNIFORM_REGISTER)};
        if (is_uniform)
            found.first += FIRST_UNIFORM_REGISTER;
        found.count = starts_with(after, ".64") ? 2 : 1;
        *cursor = after;
        return found;
    }
    *cursor = end;
    return (struct registers){0};
}

/* Comparisons such as ISETP and UISETP write only predicates, and the others here write nothing that is
 * followed. */
static bool writes_no_register(const struct sass *sass)
{
    const char *name = sass->mnemonic.start;
    bool compares =
        sass->mnemonic.length > 4 && (starts_with(name + 1, "SETP") || starts_with(name + 2, "SETP"));
    return compares || sass_is(sass, ENDS_OF_BLOCKS " FCHK R2P NANOSLEEP");
}

static const char *skip_predicates(const char *at)
{
    while (*at == 'P' && strchr(at, ',')) {
        at = strchr(at, ',') + 1;
        if (*at == ' ')
            at++;
    }
    return at;
}

/* Reads the operand at `at` as one that is written, and returns the comma or the NUL after it. */
static const char *read_written(const struct sass *sass, const char *at, struct registers *written)
{
    const char *end = at + strcspn(at, ",");
    const char *cursor = at;
    *written = next_register(&cursor, at, end);
    if (written->count > 0)
        written->count = data_registers(sass, 0);
    return end;
}

/* What is written is the first operand that is no predicate, if that is a register. Returns where the
 * operands that are read begin. */
static const char *read_destinations(struct sass *sass)
{
    const char *at = skip_predicates(sass->operands);
    if (writes_no_register(sass) || (*at != 'R' && *at != 'U'))
        return sass->operands;

    at = read_written(sass, at, &sass->written[0]);
    if (*at && sass_is(sass, TEXTURE_FETCHES))
        at = read_written(sass, at + 1, &sass->written[1]);
    return at;
}

static void read_sources(struct sass *sass, const char *at)
{
    const char *end = at + strlen(at);
    const char *first_bracket = strchr(sass->operands, '[');
    const char *last_bracket = strrchr(at, ']');
    while (sass->read_count < MAX_READ_OPERANDS) {
        struct registers source = next_register(&at, sass->operands, end);
        if (source.count == 0)
            return;
        bool is_address = first_bracket && last_bracket && first_bracket < at && at <= last_bracket;
        if (!is_address)
            source.count = data_registers(sass, sass->read_count + 1);
        sass->read[sass->read_count++] = source;
    }
}

struct sass sass_parse(const char *text)
{
    struct sass sass = {.predicate = {text, *text == '@' ? strcspn(text, " ") : 0}};
    text += sass.predicate.length;
    text += strspn(text, " {"); /* older GPUs issue a pair of instructions, which is listed in braces */
    sass.opcode = (struct span){text, strcspn(text, " ")};
    sass.mnemonic = (struct span){text, strcspn(text, ". ")};
    text += sass.opcode.length;
    sass.operands = *text == ' ' ? text + 1 : text;

    read_sources(&sass, read_destinations(&sass));
    return sass;
}

bool sass_address(const struct sass *sass, struct sass_address *address)
{
    const char *open = strrchr(sass->operands, '[');
    const char *close = open ? strchr(open, ']') : NULL;
    if (!close)
        return false;

    /* The offset, if there is one, is the last term. */
    const char *start = open + 1;
    const char *last_term = close;
    while (last_term > start && last_term[-1] != '+')
        last_term--;
    const char *base_end = close;
    *address = (struct sass_address){0};
    if (starts_with(last_term, "0x") || starts_with(last_term, "-0x")) {
        address->offset = (int32_t)strtoll(last_term, NULL, 16);
        base_end = last_term > start ? last_term - 1 : start;
    }

    address->base = (struct span){start, (size_t)(base_end - start)};
    if (span_is(address->base, "RZ")) /* the register that is always zero */
        address->base.length = 0;
    for (size_t i = 0; i < COUNT_OF(address->registers); i++)
        address->registers[i] = next_register(&start, open, base_end);
    return true;
}

/* ---- Branches ---- */

static size_t instruction_at_offset(const struct profiled_kernel *kernel, uint64_t offset)
{
    size_t low = 0;
    size_t high = kernel->instructions.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        uint64_t found = kernel->instructions.items[middle].offset;
        if (found == offset)
            return middle;
        if (found < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return NO_INSTRUCTION;
}

size_t branch_target(const struct profiled_kernel *kernel, size_t branch)
{
    assert(branch < kernel->instructions.count);
    const struct instruction *instruction = &kernel->instructions.items[branch];
    struct sass sass = sass_parse(instruction->text);
    if (!sass_is(&sass, "BRA JMP BSSY"))
        return NO_INSTRUCTION;
    if (instruction->names_label)
        return instruction_at_offset(kernel, instruction->label_address - kernel->base);

    const char *last_word = strrchr(instruction->text, ' ');
    if (!last_word || !starts_with(last_word, " 0x"))
        return NO_INSTRUCTION;
    return instruction_at_offset(kernel, strtoull(last_word, NULL, 16) - kernel->base);
}

void mark_blocks(struct profiled_kernel *kernel)
{
    struct instruction *rows = kernel->instructions.items;
    for (size_t i = 0; i < kernel->instructions.count; i++) {
        struct sass sass = sass_parse(rows[i].text);
        size_t target = branch_target(kernel, i);
        if (target != NO_INSTRUCTION)
            rows[target].starts_block = true;
        if (sass_is(&sass, ENDS_OF_BLOCKS) && i + 1 < kernel->instructions.count)
            rows[i + 1].starts_block = true;
    }
}
