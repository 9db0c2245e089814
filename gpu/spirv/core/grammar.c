/* Looks opcodes up in grammar.inc, which is generated from the machine-readable grammar of SPIRV-Headers, and
 * matches an instruction's words against the operands that are listed there. */
#include "gpu/spirv/core/grammar.h"

#include "gpu/spirv/core/recent.h"

/* The grammar's kinds of operand, reduced to what tells ids from other words. scripts/spirv_grammar.py writes
 * these names. */
enum operand_kind {
    END, /* of a list */
    RESULT_TYPE,
    RESULT,
    ID,
    WORD, /* a literal, or an enumerant that nothing follows */
    STRING,
    NUMBER,      /* a constant's value, which takes the rest of the instruction */
    OPCODE,      /* of OpSpecConstantOp, which that opcode's own inputs follow */
    SWITCH_CASE, /* a value as wide as the selector, and a label */
    ID_AND_WORD,
    TWO_IDS,
    FIRST_ENUMERATION /* grammar.inc numbers from here the enumerations whose members can have parameters */
};

enum { MAX_LISTED_OPERANDS = 23 };

/* Operands may be missing from the end, which is how optional ones are left out. */
struct operand_list {
    uint8_t kinds[MAX_LISTED_OPERANDS];
    bool last_repeats;
};

struct opcode_row {
    const char *name;
    uint16_t opcode;
    uint8_t class;
    struct operand_list operands;
};

/* A member of an enumeration, such as the decoration Offset, and the parameters that follow it. */
struct enumerant_row {
    uint32_t value;
    uint8_t kind;
    bool is_bit; /* of a mask, whose bits' parameters follow it from the lowest bit up */
    struct operand_list parameters;
};

/* Its tables are in ascending order. */
#include "gpu/spirv/core/grammar.inc"

/* NULL if the opcode is unknown. */
static const struct opcode_row *find_row(uint32_t op)
{
    size_t low = 0;
    size_t high = COUNT_OF(opcode_rows);
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (opcode_rows[middle].opcode == op)
            return &opcode_rows[middle];
        if (opcode_rows[middle].opcode < op)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

struct opcode_info opcode_info(SpvOp op)
{
    const struct opcode_row *row = find_row(op);
    if (!row)
        return (struct opcode_info){.class = CLASS_UNKNOWN};

    struct opcode_info info = {.name = row->name, .class = (enum opcode_class)row->class};
    if (row->operands.kinds[info.first_input] == RESULT_TYPE) {
        info.has_result_type = true;
        info.first_input++;
    }
    if (row->operands.kinds[info.first_input] == RESULT) {
        info.has_result = true;
        info.first_input++;
    }
    return info;
}

const char *glsl_instruction_name(uint32_t number)
{
    return number < COUNT_OF(glsl_names) ? glsl_names[number] : NULL;
}

bool declares_unique_type(SpvOp op)
{
    switch ((uint32_t)op) {
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray:
    case SpvOpTypeStruct:
    case SpvOpTypePointer:
    case OP_TYPE_UNTYPED_POINTER: return false;
    default: break;
    }
    struct opcode_info info = opcode_info(op);
    return info.class == CLASS_TYPE && info.has_result;
}

/* ---- Matching operands ---- */

struct matcher {
    struct task *task;
    const uint32_t *instruction;
    uint32_t next; /* the first operand that is not yet matched */
    uint32_t case_words;
    word_list *ids;
};

static void match_list(struct matcher *matcher, const struct operand_list *list, size_t first);

static bool has_more(const struct matcher *matcher)
{
    return matcher->next < operand_count(matcher->instruction);
}

static void match_id(struct matcher *matcher)
{
    if (has_more(matcher))
        (void)LIST_PUSH(matcher->task, matcher->ids, matcher->next);
    matcher->next++;
}

static void match_enumerant(struct matcher *matcher, uint8_t kind)
{
    uint32_t value = operand_of(matcher->instruction, matcher->next++);
    for (size_t i = 0; i < COUNT_OF(enumerant_rows); i++) {
        const struct enumerant_row *row = &enumerant_rows[i];
        bool is_given = row->is_bit ? (value & row->value) != 0 : value == row->value;
        if (row->kind == kind && is_given)
            match_list(matcher, &row->parameters, 0);
    }
}

/* An unknown opcode leaves its inputs unmatched, and so does one that would nest without end. */
static void match_nested_opcode(struct matcher *matcher)
{
    uint32_t op = operand_of(matcher->instruction, matcher->next++);
    const struct opcode_row *row = find_row(op);
    if (row && op != SpvOpSpecConstantOp)
        match_list(matcher, &row->operands, opcode_info((SpvOp)op).first_input);
}

/* Moves past at least one word. */
static void match_operand(struct matcher *matcher, uint8_t kind)
{
    switch (kind) {
    case RESULT_TYPE:
    case RESULT:
    case ID: match_id(matcher); break;
    case WORD: matcher->next++; break;
    case STRING: matcher->next += string_words(string_operand(matcher->instruction, matcher->next)); break;
    case NUMBER: matcher->next = operand_count(matcher->instruction); break;
    case OPCODE: match_nested_opcode(matcher); break;
    case SWITCH_CASE:
        matcher->next += matcher->case_words;
        match_id(matcher);
        break;
    case ID_AND_WORD:
        match_id(matcher);
        matcher->next++;
        break;
    case TWO_IDS:
        match_id(matcher);
        match_id(matcher);
        break;
    default:
        assert(kind >= FIRST_ENUMERATION);
        match_enumerant(matcher, kind);
        break;
    }
}

static void match_list(struct matcher *matcher, const struct operand_list *list, size_t first)
{
    size_t i = first;
    for (; i < MAX_LISTED_OPERANDS && list->kinds[i] != END && has_more(matcher); i++)
        match_operand(matcher, list->kinds[i]);
    while (list->last_repeats && i > first && has_more(matcher))
        match_operand(matcher, list->kinds[i - 1]);
}

bool grammar_find_ids(struct task *task, const uint32_t *instruction, uint32_t case_words,
                      word_list *operands)
{
    operands->count = 0;
    const struct opcode_row *row = find_row(opcode(instruction));
    if (!row)
        return false;

    struct matcher matcher = {
        .task = task, .instruction = instruction, .case_words = case_words, .ids = operands};
    match_list(&matcher, &row->operands, 0);
    return matcher.next == operand_count(instruction) && task_running(task);
}
