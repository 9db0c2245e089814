/* Copies the kernel's code, and adds a record at the end of each segment of the plan. A new entry point
 * starts the thread's cursor, calls the old one, and saves the thread's totals. */
#include "gpu/spirv/steps/instrument.h"

#include "gpu/spirv/core/blocks.h"
#include "gpu/spirv/core/entry_point.h"
#include "gpu/spirv/core/instruction_key.h"
#include "gpu/spirv/steps/record_code.h"

struct instrumenter {
    struct module module;
    struct step_types types;
    struct type_table table;
    const struct step_rewrite_options *options;
    const site_plan *plan;
    struct record_code code;

    size_t next_site;  /* the first that has no record yet */
    uint32_t segments; /* that have one */
    word_list words;   /* of the record that is being made */
};

/* ---- A value as words ---- */

static void add_word(struct instrumenter *self, uint32_t word)
{
    add_words(self->module.task, &self->words, WORDS(word));
}

static void add_pair(struct instrumenter *self, uint32_t pair)
{
    add_word(self, add_uint_component(&self->module, pair, 0));
    add_word(self, add_uint_component(&self->module, pair, 1));
}

/* A narrow vector is widened whole, since a module that may only load and store it may not take it apart. */
static void add_numbers(struct instrumenter *self, uint32_t value, uint32_t scalar, uint32_t count)
{
    struct module *module = &self->module;
    const uint32_t *number = definition_of(module, scalar);
    bool is_float = opcode(number) == SpvOpTypeFloat;
    uint32_t words = uint_type(module, count);
    if (operand_of(number, 1) < 32 && !is_float) {
        value = add_value(module, SpvOpUConvert, words, WORDS(value));
    } else {
        if (operand_of(number, 1) < 32)
            value = add_value(module, SpvOpFConvert, float_type(module, count), WORDS(value));
        if (scalar != uint_type(module, 1))
            value = add_value(module, SpvOpBitcast, words, WORDS(value));
    }
    for (uint32_t i = 0; i < count; i++)
        add_word(self, extract_component(module, uint_type(module, 1), value, count, i));
}

static void add_value_words(struct instrumenter *self, uint32_t value, uint32_t type_id)
{
    struct module *module = &self->module;
    const struct step_type *type = type_with_id(&self->table, type_id);
    const uint32_t *definition = definition_of(module, type_id);
    const struct step_type *scalar =
        type->form == FORM_VECTOR ? step_type(&self->types, type->element) : type;
    bool fits_words = scalar->form == FORM_SCALAR && scalar->scalar != TYPE_BOOL && scalar->words == 1;

    if (fits_words && type->scalars <= MAX_VECTOR_SIZE) {
        add_numbers(self, value, type == scalar ? type_id : operand_of(definition, 1), type->scalars);
    } else if (type->form != FORM_SCALAR) {
        for (uint32_t i = 0; i < type->length; i++) {
            uint32_t part = operand_of(definition, type->form == FORM_STRUCT ? 1 + i : 1);
            add_value_words(self, add_value(module, SpvOpCompositeExtract, part, WORDS(value, i)), part);
        }
    } else if (type->scalar == TYPE_BOOL) {
        add_word(self, add_uint_choice(module, value, uint_constant(module, 1), uint_constant(module, 0)));
    } else if (type->is_address) {
        add_pair(self, add_address_of(module, value));
    } else {
        add_pair(self, add_value(module, SpvOpBitcast, uint_type(module, 2), WORDS(value)));
    }
}

/* ---- Segments ---- */

/* The site after the last of the next segment that has no record. */
static size_t segment_end(const struct instrumenter *self)
{
    size_t end = self->next_site + 1;
    while (end < self->plan->count && !(self->plan->items[end].flags & SITE_STARTS_SEGMENT))
        end++;
    return end;
}

static void record_segment(struct instrumenter *self, size_t end)
{
    struct module *module = &self->module;
    self->words.count = 0;
    add_word(self, uint_constant(module, ++self->segments));
    const uint32_t *at = NULL;
    for (size_t i = self->next_site; i < end; i++) {
        at = planned_instruction(module, &self->plan->items[i]);
        if (self->plan->items[i].words == 0)
            continue;
        uint32_t value = result_of(module, at), type = type_of(module, value);
        if (self->plan->items[i].flags & SITE_IS_OUTPUT) {
            type = pointee_of(module, output_pointer(module, at));
            value = add_load(module, type, output_pointer(module, at));
        }
        add_value_words(self, value, type);
    }
    assert(at);
    add_record(&self->code, &self->words, (uint32_t)(end - self->next_site),
               is_group_barrier(&self->table, at));
    self->next_site = end;
}

/* The instruction that a segment's record goes before. That is the branch, call or barrier that ends it, or
 * the merge that comes with the branch. If the segment was only too long, it is the first of the next. */
static const uint32_t *place_of_record(const struct instrumenter *self, size_t end, const uint32_t *at)
{
    const struct logged_site *last_site = &self->plan->items[end - 1];
    const uint32_t *last = planned_instruction(&self->module, last_site);
    if (!ends_block(opcode(last))) {
        bool has_next = opcode(last) != SpvOpControlBarrier && end < self->plan->count;
        if (last_site->flags & SITE_STORES_OUTPUT)
            return last + word_count(last);
        return has_next ? planned_instruction(&self->module, last_site + 1) : last;
    }

    const uint32_t *merge = NULL;
    for (; at < last; at += word_count(at)) {
        if (opcode(at) == SpvOpLabel)
            merge = NULL;
        else if (opcode(at) == SpvOpLoopMerge || opcode(at) == SpvOpSelectionMerge)
            merge = at;
    }
    return merge ? merge : last;
}

/* ---- Edits to the kernel's own instructions ---- */

/* An index past the end of a local or shared array chooses element 0 instead. The record has it as it was. */
static void clamp_chain(struct instrumenter *self, uint32_t *chain)
{
    struct module *module = &self->module;
    SpvStorageClass storage = storage_of(module, operand_of(chain, 2));
    if (storage != SpvStorageClassFunction && storage != SpvStorageClassPrivate &&
        storage != SpvStorageClassWorkgroup)
        return;

    uint32_t type = type_index(&self->table, pointee_of(module, operand_of(chain, 2)));
    for (uint32_t i = 3; i < operand_count(chain); i++) {
        const struct step_type *whole = step_type(&self->types, type);
        uint32_t index = operand_of(chain, i);
        type = part_of(&self->types, type, whole->form == FORM_STRUCT ? literal_of(module, index) : 0).type;
        if (whole->form == FORM_STRUCT || whole->form == FORM_COOPERATIVE || whole->length == 0)
            continue;
        index = index_as_uint(module, index);
        uint32_t is_inside =
            add_comparison(module, SpvOpULessThan, index, uint_constant(module, whole->length));
        set_operand(chain, i, add_uint_choice(module, is_inside, index, uint_constant(module, 0)));
    }
}

static void edit_instruction(struct instrumenter *self, uint32_t *at)
{
    enum { LOOP_CONTROL = 2 };
    bool is_chain = opcode(at) == SpvOpAccessChain || opcode(at) == SpvOpInBoundsAccessChain;
    if (is_chain && self->options->clamps_indices)
        clamp_chain(self, at);
    if (opcode(at) == SpvOpLoopMerge && self->options->keeps_loops_rolled &&
        operand_count(at) == LOOP_CONTROL + 1)
        set_operand(at, LOOP_CONTROL, SpvLoopControlDontUnrollMask);
}

static void add_records(struct instrumenter *self)
{
    struct module *module = &self->module;
    word_list code = take_section(module, SECTION_CODE);
    const uint32_t *due = NULL; /* where the next record goes */
    FOR_EACH_INSTRUCTION (at, &code) {
        const uint32_t *given = module->first_function + (at - code.items);
        while (self->next_site < self->plan->count) {
            if (!due)
                due = place_of_record(self, segment_end(self), given);
            if (due != given)
                break;
            record_segment(self, segment_end(self));
            due = NULL;
        }
        edit_instruction(self, at);
        copy_instruction(module, SECTION_CODE, at);
    }
    free(code.items);
}

/* ---- The entry point ---- */

static void add_new_entry_point(struct instrumenter *self, const struct kernel_interface *kernel)
{
    struct module *module = &self->module;
    struct record_code *code = &self->code;
    word_list inputs = {0};
    uint32_t wrapper = new_id(module);
    begin_function(module, wrapper, void_type(module), (uint32_t[1]){0}, 0);
    uint32_t group_id = load_built_in(module, kernel, SpvBuiltInWorkgroupId, 3, &inputs);
    uint32_t local_index = load_built_in(module, kernel, SpvBuiltInLocalInvocationIndex, 1, &inputs);
    uint32_t group_threads = kernel->group_size[0] * kernel->group_size[1] * kernel->group_size[2];

    uint32_t after = begin_if(module, add_thread_start(code, group_id, local_index, group_threads));
    add_value(module, SpvOpFunctionCall, void_type(module), WORDS(kernel->entry_id));
    add_thread_end(code);
    end_if(module, after);
    end_function(module, 0);

    if (module->version >= SPIRV_1_4) /* the interface lists every variable, not only the inputs */
        add_words(module->task, &inputs,
                  WORDS(code->buffer, code->region, code->counts, code->resumed, code->own_slots));
    move_entry_point(module, kernel, wrapper, &inputs);
    free(inputs.items);
}

bool spirv_record_steps(struct task *task, const uint32_t *words, size_t count,
                        const struct kernel_interface *kernel, const struct step_rewrite_options *options,
                        word_list *rewritten, site_plan *plan)
{
    struct instrumenter self = {.options = options, .plan = plan};
    if (module_parse(task, words, count, &self.module) &&
        type_table_build(&self.module, options->constants, &self.types, &self.table) &&
        plan_steps(&self.table, kernel, plan)) {
        self.code =
            (struct record_code){.module = &self.module, .saves_totals_always = options->may_be_stopped};
        declare_record_code(&self.code, options->set, options->binding);
        add_records(&self);
        add_new_entry_point(&self, kernel);
        finish_record_code(&self.code);
        module_write(&self.module, rewritten);
    }
    free(self.words.items);
    free(self.types.list.items);
    free(self.types.members.items);
    type_table_free(&self.table);
    module_free(&self.module);
    return task_running(task);
}
