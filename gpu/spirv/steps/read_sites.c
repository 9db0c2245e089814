/* Sorts each instruction into one of the few kinds of site, and puts its operands in that kind's order. One
 * that has no case here is an operation on all of its operands. */
#include "gpu/spirv/steps/program_reader.h"

#include "gpu/spirv/core/blocks.h"
#include "gpu/spirv/core/grammar.h"
#include "gpu/spirv/core/instruction_key.h"
#include "gpu/spirv/core/pointers.h"
#include "gpu/spirv/core/recent.h"

#include <ctype.h>

/* In place of the number of an operand. */
#define NONE UINT16_MAX

static void add_operand(struct program_reader *reader, struct step_site *site, uint32_t id)
{
    if (LIST_PUSH(reader->task, &reader->program->operands, id))
        site->operand_count++;
}

static void add_operands_from(struct program_reader *reader, struct step_site *site, const uint32_t *at,
                              uint32_t first)
{
    if (opcode(at) == SpvOpExtInst) { /* the grammar cannot know that those of any set are ids */
        for (uint32_t i = MAX(first, 4); i < operand_count(at); i++)
            add_operand(reader, site, operand_of(at, i));
        return;
    }
    list_id_operands(&reader->module, at, &reader->scratch);
    for (size_t i = 0; i < reader->scratch.count; i++)
        if (reader->scratch.items[i] >= first)
            add_operand(reader, site, operand_of(at, reader->scratch.items[i]));
}

static uint32_t type_of_id(const struct program_reader *reader, uint32_t id)
{
    return type_index(&reader->types, type_of(&reader->module, id));
}

/* ---- Accesses ---- */

/* Where each has its operands, in the order of ACCESS_POINTER and the rest. */
static const struct access_row {
    uint32_t op;
    enum site_kind kind;
    uint16_t operands[ACCESS_OPERANDS];
} access_rows[] = {
    {SpvOpLoad, SITE_LOAD, {2, NONE, NONE, NONE}},
    {SpvOpStore, SITE_STORE, {0, 1, NONE, NONE}},
    {SpvOpCopyMemory, SITE_COPY, {0, 1, NONE, NONE}},
    {SpvOpAtomicLoad, SITE_LOAD, {2, NONE, NONE, NONE}},
    {SpvOpAtomicStore, SITE_STORE, {0, 3, NONE, NONE}},
    {SpvOpAtomicCompareExchange, SITE_ATOMIC, {2, 6, NONE, 7}},
    {SpvOpImageRead, SITE_LOAD, {2, NONE, 3, NONE}},
    {SpvOpImageFetch, SITE_LOAD, {2, NONE, 3, NONE}},
    {SpvOpImageWrite, SITE_STORE, {0, 2, 1, NONE}},
    {SpvOpImageTexelPointer, SITE_TEXEL, {2, NONE, 3, NONE}},
    {SpvOpCooperativeMatrixLoadNV, SITE_LOAD, {2, NONE, 3, 4}},
    {SpvOpCooperativeMatrixStoreNV, SITE_STORE, {0, 1, 2, 3}},
    {OP_COOPERATIVE_MATRIX_LOAD, SITE_LOAD, {2, NONE, 4, 3}},
    {OP_COOPERATIVE_MATRIX_STORE, SITE_STORE, {0, 1, 3, 2}},
};

static bool is_seen_by_others(const struct program_reader *reader, uint32_t pointer)
{
    SpvStorageClass storage = storage_of(&reader->module, pointer);
    return storage != SpvStorageClassFunction && storage != SpvStorageClassPrivate;
}

static bool describe_access(struct program_reader *reader, const uint32_t *at, struct step_site *site)
{
    static const struct access_row any_atomic = {0, SITE_ATOMIC, {2, 5, NONE, NONE}};
    const struct access_row *row = opcode_info(opcode(at)).class == CLASS_ATOMIC ? &any_atomic : NULL;
    for (size_t i = 0; i < COUNT_OF(access_rows); i++)
        if (access_rows[i].op == (uint32_t)opcode(at))
            row = &access_rows[i];
    if (!row)
        return false;

    site->kind = row->kind;
    for (size_t i = 0; i < ACCESS_OPERANDS; i++)
        add_operand(reader, site, operand_of(at, row->operands[i]));
    site->pointee = type_index(&reader->types, pointee_of(&reader->module, operand_of(at, row->operands[0])));
    site->may_write_shared =
        site_writes(site) && is_seen_by_others(reader, operand_of(at, row->operands[ACCESS_POINTER]));
    if (site->kind == SITE_STORE)
        site->type = type_of_id(reader, operand_of(at, row->operands[ACCESS_VALUE]));
    else if (site->kind == SITE_COPY)
        site->type = site->pointee;
    return true;
}

static void describe_pointer(struct program_reader *reader, const uint32_t *at, struct step_site *site)
{
    const struct module *module = &reader->module;
    uint32_t base = operand_of(at, base_operand(at));
    bool is_untyped = base_operand(at) == 3;
    site->kind = SITE_POINTER;
    site->pointee = type_index(&reader->types, is_untyped ? operand_of(at, 2) : pointee_of(module, base));
    if (strstr(site->op, "PtrAccessChain")) {
        site->stride = declared_stride(&reader->types, type_of(module, base));
        if (site->stride == 0)
            site->stride = step_type(&reader->program->types, site->pointee)->bytes;
    }
    add_operands_from(reader, site, at, base_operand(at));
}

/* What modf or frexp puts through its pointer has no id, so it gets one past the module's own. */
static void describe_output(struct program_reader *reader, const uint32_t *at, uint32_t flags,
                            struct step_site *site)
{
    uint32_t pointer = output_pointer(&reader->module, at);
    uint32_t own_id = reader->module.input_bound + (uint32_t)reader->program->sites.count;
    site->type = type_index(&reader->types, pointee_of(&reader->module, pointer));
    site->result = flags & SITE_IS_OUTPUT ? own_id : 0;
    if (flags & SITE_IS_OUTPUT) {
        add_operands_from(reader, site, at, 0);
        return;
    }
    site->kind = SITE_STORE;
    site->may_write_shared = is_seen_by_others(reader, pointer);
    add_operand(reader, site, pointer);
    add_operand(reader, site, own_id - 1);
}

/* ---- Moves ---- */

static uint32_t scalars_in(const struct program_reader *reader, uint32_t type)
{
    return step_type(&reader->program->types, type)->scalars;
}

static void add_piece(struct program_reader *reader, struct step_site *site, struct piece piece)
{
    if (LIST_PUSH(reader->task, &reader->program->pieces, piece))
        site->piece_count++;
}

/* The part of a composite that the literals from operand `first` on select. */
static struct type_part select_part(const struct program_reader *reader, uint32_t type, const uint32_t *at,
                                    uint32_t first)
{
    struct type_part selected = {.type = type};
    for (uint32_t i = first; i < operand_count(at); i++) {
        struct type_part part = part_of(&reader->program->types, selected.type, operand_of(at, i));
        selected.type = part.type;
        selected.first_scalar += part.first_scalar;
    }
    return selected;
}

static void add_shuffled_pieces(struct program_reader *reader, const uint32_t *at, struct step_site *site)
{
    uint32_t in_first = scalars_in(reader, type_of_id(reader, operand_of(at, 2)));
    for (uint32_t i = 4; i < operand_count(at); i++) {
        uint32_t from = operand_of(at, i);
        bool is_second = from >= in_first;
        add_piece(reader, site,
                  (struct piece){operand_of(at, 2 + is_second), from - is_second * in_first, i - 4, 1});
    }
}

static void add_pieces_in_order(struct program_reader *reader, const uint32_t *at, struct step_site *site)
{
    uint32_t to = 0;
    for (uint32_t i = 2; i < operand_count(at); i++) {
        uint32_t count = scalars_in(reader, type_of_id(reader, operand_of(at, i)));
        add_piece(reader, site, (struct piece){operand_of(at, i), 0, to, count});
        to += count;
    }
}

/* A value that has no scalars to tell apart, such as an image, gets no pieces. */
static bool describe_move(struct program_reader *reader, const uint32_t *at, struct step_site *site)
{
    uint32_t count = scalars_in(reader, site->type);
    uint32_t first = operand_of(at, 2), second = operand_of(at, 3);
    site->first_piece = (uint32_t)reader->program->pieces.count;
    switch (opcode(at)) {
    case SpvOpImage:
    case SpvOpSampledImage:
    case SpvOpCopyObject:
    case SpvOpCopyLogical:
    case SpvOpCompositeConstruct: add_pieces_in_order(reader, at, site); break;
    case SpvOpVectorShuffle: add_shuffled_pieces(reader, at, site); break;
    case SpvOpCompositeExtract: {
        struct type_part part = select_part(reader, type_of_id(reader, first), at, 3);
        add_piece(reader, site, (struct piece){first, part.first_scalar, 0, count});
        break;
    }
    case SpvOpCompositeInsert: {
        struct type_part part = select_part(reader, site->type, at, 4);
        add_piece(reader, site, (struct piece){second, 0, 0, count});
        add_piece(reader, site, (struct piece){first, 0, part.first_scalar, scalars_in(reader, part.type)});
        break;
    }
    default: return false;
    }
    if (count == 0)
        site->piece_count = 0;
    site->kind = SITE_MOVE;
    add_operands_from(reader, site, at, 2);
    return true;
}

/* ---- Control ---- */

static bool describe_control(struct program_reader *reader, const uint32_t *at, uint32_t flags,
                             struct step_site *site)
{
    SpvOp op = opcode(at);
    if (op == SpvOpFunctionCall && (flags & SITE_IS_RETURNED)) {
        site->kind = SITE_RETURNED;
    } else if (op == SpvOpFunctionCall && !is_of_header(&reader->module, operand_of(at, 2))) {
        site->kind = SITE_CALL;
        site->result = 0;
        site->type = 0;
        add_operands_from(reader, site, at, 3);
    } else if (op == SpvOpBranchConditional || op == SpvOpSwitch || op == SpvOpReturnValue) {
        site->kind = op == SpvOpReturnValue ? SITE_RETURN : SITE_BRANCH;
        site->type = type_of_id(reader, operand_of(at, 0));
        add_operand(reader, site, operand_of(at, 0));
    } else if (ends_block(op)) {
        site->kind = op == SpvOpReturn ? SITE_RETURN : SITE_JUMP;
    } else if (op == SpvOpControlBarrier) {
        site->kind = is_group_barrier(&reader->types, at) ? SITE_BARRIER : SITE_SUBGROUP_BARRIER;
        if (site->kind == SITE_SUBGROUP_BARRIER)
            (void)LIST_PUSH(reader->task, &reader->program->subgroup_barriers,
                            (uint32_t)reader->program->sites.count);
    } else if (op == SpvOpFunctionParameter) {
        site->kind = SITE_PARAMETER;
    } else {
        return false;
    }
    return true;
}

/* ---- The rest ---- */

/* After the scope, a reduction says which lanes it takes: all, or those up to its own. That is kept as
 * `number`. */
static void describe_subgroup(struct program_reader *reader, const uint32_t *at, struct step_site *site)
{
    enum { AFTER_SCOPE = 3 };
    bool only_reads_ballot = strstr(site->op, "Ballot") && !ends_with(site->op, "UniformBallot");
    site->kind = only_reads_ballot ? SITE_OPERATION : SITE_SUBGROUP;
    add_operands_from(reader, site, at, AFTER_SCOPE);
    if (site->operand_count > 0 && site_operand(reader->program, site, 0) != operand_of(at, AFTER_SCOPE))
        site->number = operand_of(at, AFTER_SCOPE);
}

static void describe_other(struct program_reader *reader, const uint32_t *at, struct step_site *site)
{
    if (is_from_set(at, reader->debug_info_set)) {
        enum { DEBUG_VALUE_OPERAND = 5 };
        site->kind = SITE_NAMING;
        site->result = 0;
        site->type = type_of_id(reader, operand_of(at, DEBUG_VALUE_OPERAND));
        if (*name_of_debug_value(reader, at) &&
            !is_defined_by(&reader->module, operand_of(at, DEBUG_VALUE_OPERAND), SpvOpUndef))
            site->name = name_of_debug_value(reader, at);
        add_operand(reader, site, operand_of(at, DEBUG_VALUE_OPERAND));
    } else if (starts_with(site->op, "OpGroupNonUniform")) {
        describe_subgroup(reader, at, site);
    } else if (base_operand(at) && (uint32_t)opcode(at) != OP_RAW_ACCESS_CHAIN) {
        describe_pointer(reader, at, site);
    } else {
        if (opcode(at) == SpvOpPhi || opcode(at) == SpvOpSelect)
            site->kind = opcode(at) == SpvOpPhi ? SITE_PHI : SITE_SELECT;
        add_operands_from(reader, site, at, site->result ? 2 : 0);
    }
}

static void name_operation(const struct program_reader *reader, const uint32_t *at, struct step_site *site)
{
    const char *function =
        is_from_set(at, reader->glsl_set) ? glsl_instruction_name(operand_of(at, 3)) : NULL;
    const char *name = function ? function : opcode_info(opcode(at)).name;
    if (is_from_set(at, reader->debug_info_set))
        name = "DebugValue";
    if (name)
        snprintf(site->op, sizeof site->op, "%s", name);
    else
        snprintf(site->op, sizeof site->op, "Op%u", (unsigned)opcode(at));
    for (char *letter = site->op; function && *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    site->arithmetic = find_arithmetic(site->op);
}

void describe_site(struct program_reader *reader, const uint32_t *at, uint32_t flags, struct step_site *site)
{
    uint32_t result = result_of(&reader->module, at);
    site->result = result < reader->module.input_bound ? result : 0;
    site->type = type_of_id(reader, site->result);
    site->first_operand = (uint32_t)reader->program->operands.count;
    name_operation(reader, at, site);
    if (flags & (SITE_IS_OUTPUT | SITE_STORES_OUTPUT))
        describe_output(reader, at, flags, site);
    else if (!describe_access(reader, at, site) && !describe_move(reader, at, site) &&
             !describe_control(reader, at, flags, site))
        describe_other(reader, at, site);

    site->is_derived = (flags & SITE_IS_DERIVED) && site->arithmetic->exact && site->arithmetic->is_product;
    bool has_value = step_type(&reader->program->types, site->type)->form != FORM_OPAQUE;
    if (site->result && has_value && *source_name(reader, site->result))
        site->name = source_name(reader, site->result);
    else if (site->kind == SITE_PARAMETER && *source_name(reader, site->result))
        site->pointer_name = source_name(reader, site->result);
}
