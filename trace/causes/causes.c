/* Each kind of site has its own causes: the scalars of its operands that it depends on, the store that a load
 * read, or the same operand in the other threads of a subgroup. */
#include "trace/causes/causes.h"

#include "trace/steps/moments.h"

const char *const via_names[] = {
    [VIA_OPERAND] = "operand", [VIA_VARIABLE] = "variable", [VIA_SHARED] = "shared",
    [VIA_BUFFER] = "buffer",   [VIA_SUBGROUP] = "subgroup", [VIA_BRANCH] = "branch",
};

/* Of one operand, or of one cooperative matrix. */
enum { MAX_SCALARS_FOLLOWED = 1024 };

struct lister {
    struct task *task;
    struct value_ref ref;
    const struct step_program *program;
    const struct step_site *site;
    struct step_causes *causes;
};

static struct lister begin_list(struct task *task, struct value_ref ref, struct step_causes *causes)
{
    causes->list.count = 0;
    causes->writer.origin = ORIGIN_STEP;
    causes->writer.store = (struct value_ref){0};
    causes->writer.candidate_count = 0;
    return (struct lister){task, ref, step_program(ref.step), step_site(ref.step), causes};
}

/* `cause` has all but its step and its value. */
static void add_id(const struct lister *lister, struct step user, uint32_t id, struct step_cause cause)
{
    enum id_kind kind = program_id(lister->program, id)->kind;
    cause.ref = (struct value_ref){.step = defining_step(user, id), .component = cause.component};
    cause.value = cause.ref.step.thread ? ref_scalar(cause.ref) : id_scalar(user, id, cause.component);
    if (kind == ID_UNDEFINED)
        lister->causes->writer.origin = ORIGIN_UNWRITTEN;
    else if (id == 0 || (kind == ID_RESULT && !cause.ref.step.thread))
        lister->causes->writer.origin = thread_is_cut(user.thread) ? ORIGIN_CUT : ORIGIN_UNSEEN;
    (void)LIST_PUSH(lister->task, &lister->causes->list, cause);
}

static void add_operand(const struct lister *lister, uint32_t operand, uint32_t component)
{
    uint32_t id = site_operand(lister->program, lister->site, operand);
    if (id_scalars(lister->program, id) <= 1)
        component = 0;
    add_id(lister, lister->ref.step, id, (struct step_cause){.operand = operand, .component = component});
}

/* ---- Operations ---- */

static uint32_t operand_scalars(const struct lister *lister, uint32_t operand)
{
    return id_scalars(lister->program, site_operand(lister->program, lister->site, operand));
}

/* A vector is one column if it comes second in a product, and one row if it comes first. */
static uint32_t rows_of(const struct lister *lister, uint32_t operand)
{
    const struct step_types *types = &lister->program->types;
    const struct step_type *type = step_type(
        types, program_id(lister->program, site_operand(lister->program, lister->site, operand))->type);
    if (type->form == FORM_MATRIX)
        return MAX(step_type(types, type->element)->scalars, 1);
    return operand == 0 ? 1 : MAX(type->scalars, 1);
}

static void add_matrix_product(const struct lister *lister)
{
    uint32_t rows = rows_of(lister, 0), inner = MIN(rows_of(lister, 1), MAX_SCALARS_FOLLOWED);
    uint32_t row = lister->ref.component % rows, column = lister->ref.component / rows;
    for (uint32_t i = 0; i < inner; i++) {
        add_operand(lister, 0, i * rows + row);
        add_operand(lister, 1, column * inner + i);
    }
}

/* An image or a pointer is no value to follow. */
static void add_all_operands(const struct lister *lister, bool same_component)
{
    for (uint32_t i = 0; i < lister->site->operand_count; i++) {
        const struct step_id *id =
            program_id(lister->program, site_operand(lister->program, lister->site, i));
        uint32_t scalars = MIN(operand_scalars(lister, i), MAX_SCALARS_FOLLOWED);
        if (id->type == 0)
            continue;
        if (scalars <= 1 || (same_component && scalars == step_scalars(lister->ref.step))) {
            add_operand(lister, i, lister->ref.component);
            continue;
        }
        for (uint32_t component = 0; component < scalars; component++)
            add_operand(lister, i, component);
    }
}

static void add_operation(const struct lister *lister)
{
    uint32_t component = lister->ref.component;
    uint32_t first_scalars = MAX(operand_scalars(lister, 0), 1);
    switch (lister->site->arithmetic->dependence) {
    case ON_SAME: add_all_operands(lister, true); break;
    case ON_ALL: add_all_operands(lister, false); break;
    case ON_MATRIX_PRODUCT: add_matrix_product(lister); break;
    case ON_OUTER_PRODUCT:
        add_operand(lister, 0, component % first_scalars);
        add_operand(lister, 1, component / first_scalars);
        break;
    case ON_TRANSPOSE: {
        uint32_t columns = MAX(first_scalars / rows_of(lister, 0), 1);
        add_operand(lister, 0, component % columns * rows_of(lister, 0) + component / columns);
        break;
    }
    case ON_INDEXED: {
        uint64_t index = operand_scalar(lister->ref.step, 1, 0).bits;
        add_operand(lister, index < first_scalars ? 0 : 1, (uint32_t)index);
        if (index >= first_scalars)
            lister->causes->writer.origin = ORIGIN_OUT_OF_RANGE;
        break;
    }
    case ON_INSERTED:
        add_operand(lister, operand_scalar(lister->ref.step, 2, 0).bits == component, component);
        break;
    }
}

static void add_piece(const struct lister *lister)
{
    uint32_t component = lister->ref.component;
    for (uint32_t i = lister->site->piece_count; i-- > 0;) {
        const struct piece *piece = &lister->program->pieces.items[lister->site->first_piece + i];
        if (component - piece->to < piece->count) {
            add_id(lister, lister->ref.step, piece->id,
                   (struct step_cause){.component = piece->from + component - piece->to});
            return;
        }
    }
    add_all_operands(lister, true);
}

/* ---- Memory ---- */

static void add_indices(const struct lister *lister)
{
    enum { MAX_CHAINS = 16 };
    const struct step_program *program = lister->program;
    struct step user = lister->ref.step;
    uint32_t pointer = site_operand(program, lister->site, ACCESS_POINTER);
    uint32_t where = site_operand(program, lister->site, ACCESS_WHERE);
    for (uint32_t axis = 0; axis < MIN(id_scalars(program, where), MAX_COMPONENTS); axis++)
        add_id(lister, user, where, (struct step_cause){.component = axis});

    for (uint32_t link = 1; link <= MAX_CHAINS; link++) {
        user = defining_step(user, pointer);
        if (!user.thread || step_site(user)->kind != SITE_POINTER)
            return;
        for (uint32_t i = 1; i < step_site(user)->operand_count; i++)
            add_id(lister, user, site_operand(program, step_site(user), i),
                   (struct step_cause){.operand = link << 16 | i});
        pointer = site_operand(program, step_site(user), 0);
    }
}

static enum via via_memory(const struct step_variable *variable)
{
    if (is_threads_own(variable))
        return VIA_VARIABLE;
    return variable->kind == VARIABLE_SHARED ? VIA_SHARED : VIA_BUFFER;
}

static void add_writer(const struct lister *lister, const struct address *address,
                       const struct writer *writer, uint32_t key)
{
    const struct step_variable *variable = address_variable(lister->program, address);
    struct step_cause cause = {.ref = writer->store, .via = via_memory(variable), .operand = key};
    if (writer->origin != ORIGIN_STEP && writer->origin != ORIGIN_RACE &&
        writer->origin != ORIGIN_OVERWRITTEN)
        return;
    if (writer->store.step.thread) {
        cause.ref.is_outcome = step_site(cause.ref.step)->kind == SITE_ATOMIC;
        cause.value = ref_scalar(cause.ref);
    } else if (writer->origin == ORIGIN_STEP) { /* it has its initial value */
        cause.value =
            ref_scalar((struct value_ref){.step = lister->ref.step, .component = lister->ref.component});
    } else {
        return;
    }
    (void)LIST_PUSH(lister->task, &lister->causes->list, cause);
}

static void add_memory(const struct lister *lister, struct address address)
{
    struct value_ref read = {.step = lister->ref.step, .component = lister->ref.component};
    address.offset += leaf_of(&lister->program->types, lister->site->type, read.component).offset;
    lister->causes->writer = find_writer(read.step, &address, ref_scalar(read));
    if (lister->causes->writer.origin == ORIGIN_OUT_OF_RANGE)
        add_indices(lister);
    else
        add_writer(lister, &address, &lister->causes->writer, NO_INDEX);
}

/* Each element may have another writer. The worst origin of any stands for all. */
static void add_cooperative_load(const struct lister *lister)
{
    struct address first = access_address(lister->ref.step);
    struct extent extent = access_extent(lister->ref.step);
    uint64_t size = MAX(step_type(&lister->program->types, lister->site->type)->stride, 1);
    uint64_t per_run = extent.length / size;
    for (uint32_t i = 0; i < MIN(extent.runs * per_run, MAX_SCALARS_FOLLOWED); i++) {
        struct address address = first;
        address.offset += i / per_run * extent.stride + i % per_run * size;
        struct writer writer = find_writer(lister->ref.step, &address, (struct scalar){0});
        add_writer(lister, &address, &writer, i);
        if (i == 0 || writer.origin > MAX(lister->causes->writer.origin, ORIGIN_INPUT))
            lister->causes->writer = writer;
    }
}

static void add_load(const struct lister *lister)
{
    bool is_cooperative = step_type(&lister->program->types, lister->site->type)->form == FORM_COOPERATIVE;
    if (is_cooperative && site_operand(lister->program, lister->site, ACCESS_WHERE))
        add_cooperative_load(lister);
    else
        add_memory(lister, access_address(lister->ref.step));
}

/* What an exchange leaves does not depend on what was there. */
static void add_atomic(const struct lister *lister)
{
    if (!lister->ref.is_outcome || strcmp(lister->site->op, "OpAtomicExchange") != 0)
        add_load(lister);
    if (!lister->ref.is_outcome || !site_operand(lister->program, lister->site, ACCESS_VALUE))
        return;
    if (lister->causes->writer.origin == ORIGIN_INPUT)
        lister->causes->writer.origin = ORIGIN_STEP;
    add_operand(lister, ACCESS_VALUE, lister->ref.component);
}

/* ---- Subgroups ---- */

/* The lane that an operation which moves a value reads, or NO_INDEX if it combines several or says otherwise.
 */
static uint32_t source_lane(const struct lister *lister, uint32_t own, uint32_t lanes)
{
    const char *op = lister->site->op;
    uint32_t given = (uint32_t)operand_scalar(lister->ref.step, 1, 0).bits;
    if (ends_with(op, "ShuffleXor"))
        return own ^ given;
    if (ends_with(op, "ShuffleUp"))
        return own - given;
    if (ends_with(op, "ShuffleDown"))
        return own + given;
    if (ends_with(op, "QuadBroadcast"))
        return (own & ~3u) + given;
    if (ends_with(op, "QuadSwap"))
        return own ^ (given + 1);
    if (ends_with(op, "RotateKHR") && lister->site->operand_count == 2)
        return (own + given) % lanes;
    return ends_with(op, "Shuffle") || ends_with(op, "Broadcast") ? given : NO_INDEX;
}

static bool moves_between_lanes(const struct step_site *site)
{
    return strstr(site->op, "Shuffle") || strstr(site->op, "Broadcast") || strstr(site->op, "Quad") ||
           strstr(site->op, "Rotate");
}

/* `number` is SPIR-V's GroupOperation. */
static bool combines_lane(const struct lister *lister, uint32_t own, uint32_t lane)
{
    enum { INCLUSIVE_SCAN = 1, EXCLUSIVE_SCAN, CLUSTERED };
    uint64_t cluster = MAX(operand_scalar(lister->ref.step, 1, 0).bits, 1);
    switch (lister->site->number) {
    case INCLUSIVE_SCAN: return lane <= own;
    case EXCLUSIVE_SCAN: return lane < own;
    case CLUSTERED: return lane / cluster == own / cluster;
    default: return true;
    }
}

/* A value that was moved is confirmed, since which threads share a subgroup is only assumed. */
static void add_lanes(const struct lister *lister)
{
    struct thread_steps *thread = lister->ref.step.thread;
    struct steps *steps = thread->steps;
    uint32_t lanes = lanes_per_subgroup(&steps->geometry), own = thread_local_index(thread) % lanes;
    uint32_t present = MIN(lanes, steps->group_threads - (thread_local_index(thread) - own));
    bool moves = moves_between_lanes(lister->site);
    uint32_t source = moves ? source_lane(lister, own, lanes) : NO_INDEX;
    uint32_t id = site_operand(lister->program, lister->site, 0);
    struct step_moment moment = moment_of(lister->ref.step);

    for (uint32_t lane = 0; lane < present && !(moves && lister->causes->list.count); lane++) {
        bool is_read = moves ? source == NO_INDEX || lane == source : combines_lane(lister, own, lane);
        struct step peer =
            is_read ? step_at_moment(steps_thread(steps, thread_index(thread) - own + lane), &moment)
                    : (struct step){0};
        uint32_t component = id_scalars(lister->program, id) > 1 ? lister->ref.component : 0;
        enum via via = lane == own ? VIA_OPERAND : VIA_SUBGROUP;
        if (peer.thread && (!moves || same_scalar(id_scalar(peer, id, component), ref_scalar(lister->ref))))
            add_id(lister, peer, id,
                   (struct step_cause){.via = via, .operand = moves ? 0 : lane, .component = component});
        else if (peer.thread && source != NO_INDEX)
            lister->causes->writer.origin = ORIGIN_UNSEEN;
    }
    if (moves && lister->causes->list.count == 0 && lister->causes->writer.origin == ORIGIN_STEP)
        lister->causes->writer.origin = moment.is_known ? ORIGIN_ABSENT_LANE : ORIGIN_CUT;
}

/* ---- Any step ---- */

bool list_causes(struct task *task, struct value_ref ref, struct step_causes *causes)
{
    const struct lister lister = begin_list(task, ref, causes);
    const struct step_site *site = lister.site;
    switch (site->kind) {
    case SITE_OPERATION:
    case SITE_POINTER: add_operation(&lister); break;
    case SITE_MOVE: add_piece(&lister); break;
    case SITE_LOAD: add_load(&lister); break;
    case SITE_ATOMIC: add_atomic(&lister); break;
    case SITE_COPY:
        add_memory(&lister, pointer_address(ref.step, site_operand(lister.program, site, ACCESS_VALUE)));
        break;
    case SITE_STORE: add_operand(&lister, ACCESS_VALUE, ref.component); break;
    case SITE_SUBGROUP:
        if (site->operand_count > 0)
            add_lanes(&lister);
        break;
    case SITE_SELECT:
    case SITE_PHI:
    case SITE_PARAMETER:
    case SITE_RETURNED: {
        struct passed_value passed = passed_value(ref);
        add_id(&lister, passed.user, passed.id, (struct step_cause){.component = ref.component});
        break;
    }
    default:
        if (site_value_id(lister.program, site))
            add_operand(&lister, 0, ref.component);
    }
    return task_running(task);
}

bool list_index_causes(struct task *task, struct step access, struct step_causes *causes)
{
    const struct lister lister = begin_list(task, (struct value_ref){.step = access}, causes);
    add_indices(&lister);
    return task_running(task);
}

bool list_operand_cause(struct task *task, struct value_ref ref, uint32_t operand, struct step_causes *causes)
{
    const struct lister lister = begin_list(task, ref, causes);
    add_operand(&lister, operand, ref.component);
    return task_running(task);
}

bool passes_value_on(struct step step)
{
    enum site_kind kind = step_site(step)->kind;
    return kind != SITE_OPERATION && kind != SITE_SUBGROUP && kind != SITE_ATOMIC && kind != SITE_POINTER;
}
