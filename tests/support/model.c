/* Builds models of runs, and writes them as files. The numbers of the formats are spelt out here, and not
 * taken from the library's headers, so that a change to those fails a test. */
#include "tests/support/model.h"

#include "trace/open/open.h"

enum { SUBGROUP_LANES = 32 };

/* ---- The grid ---- */

struct model model_grid(uint32_t groups_x, uint32_t groups_y, uint32_t size_x, uint32_t size_y)
{
    return (struct model){.groups = {groups_x, groups_y, 1}, .group_size = {size_x, size_y, 1}};
}

struct model random_grid(uint32_t most_threads)
{
    static const uint32_t sizes[][3] = {{64, 1, 1}, {32, 1, 1},  {100, 1, 1}, {256, 1, 1},
                                        {7, 1, 1},  {16, 16, 1}, {8, 8, 1},   {32, 4, 1},
                                        {5, 3, 1},  {4, 4, 4},   {8, 2, 3}};
    struct model model = {0};
    do {
        memcpy(model.group_size, PICK(sizes), sizeof model.group_size);
        uint32_t most_groups = model.group_size[1] > 1 ? 9 : 90;
        for (int axis = 0; axis < 3; axis++)
            model.groups[axis] = model.group_size[axis] == 1 ? 1 : 1 + random_below(most_groups);
    } while (model_threads(&model) > most_threads);
    return model;
}

uint32_t model_size(const struct model *model, int axis)
{
    return model->groups[axis] * model->group_size[axis];
}

uint32_t model_threads(const struct model *model)
{
    return model_size(model, 0) * model_size(model, 1) * model_size(model, 2);
}

uint32_t model_coordinate(const struct model *model, uint32_t thread, enum coordinate coordinate)
{
    const uint32_t *size = model->group_size;
    uint32_t width = model_size(model, 0);
    uint32_t height = model_size(model, 1);
    uint32_t at[COORD_COUNT] = {
        [COORD_THREAD] = thread,
        [COORD_X] = thread % width,
        [COORD_Y] = thread / width % height,
        [COORD_Z] = thread / width / height,
    };

    for (int axis = 2; axis >= 0; axis--) {
        at[COORD_GROUP_X + axis] = at[COORD_X + axis] / size[axis];
        at[COORD_LOCAL_X + axis] = at[COORD_X + axis] % size[axis];
        at[COORD_GROUP] = at[COORD_GROUP] * model->groups[axis] + at[COORD_GROUP_X + axis];
        at[COORD_LOCAL] = at[COORD_LOCAL] * size[axis] + at[COORD_LOCAL_X + axis];
    }
    at[COORD_SUBGROUP] = at[COORD_LOCAL] / SUBGROUP_LANES;
    at[COORD_LANE] = at[COORD_LOCAL] % SUBGROUP_LANES;
    return at[coordinate];
}

/* ---- Records ---- */

struct value f32(float x)
{
    return (struct value){.bits = {load_u32(&x)}, .type = TYPE_F32, .count = 1};
}

struct value i32(int32_t n)
{
    return (struct value){.bits = {(uint32_t)n}, .type = TYPE_I32, .count = 1};
}

struct value random_value(void)
{
    struct value value = {.type = TYPE_BOOL + random_below(TYPE_COUNT - 1)};
    value.count = random_below(2) ? 1 : 1 + random_below(MAX_COMPONENTS);
    for (unsigned i = 0; i < value.count; i++)
        value.bits[i] = random_bits() & type_mask(value.type);
    return value;
}

/* Moves the records to a new block. The old one stays valid, since a copy of the struct may point to it. */
static void move_records(struct model *model, size_t capacity)
{
    struct record *moved = keep(malloc(MAX(capacity, 1) * sizeof *moved));
    if (model->records.count > 0)
        memcpy(moved, model->records.items, model->records.count * sizeof *moved);
    model->records.items = moved;
    model->records.capacity = capacity;
}

struct record *model_log(struct model *model, uint32_t thread, uint32_t tag, struct value value)
{
    if (model->records.count == model->records.capacity)
        move_records(model, 4 * model->records.count + 64);

    struct record *record = &model->records.items[model->records.count++];
    *record = (struct record){
        .thread = thread, .tag = tag, .line = 10 + tag % 100, .kind = KIND_VALUE, .value = value};
    return record;
}

struct record *model_fail(struct model *model, uint32_t thread, uint32_t tag)
{
    struct record *record = model_log(model, thread, tag, (struct value){0});
    record->kind = KIND_ASSERT;
    return record;
}

struct model model_copy(const struct model *model)
{
    struct model copy = *model;
    move_records(&copy, copy.records.count);
    return copy;
}

void model_remove(struct model *model, size_t at)
{
    cr_assert_lt(at, model->records.count);
    struct record *gap = model->records.items + at;
    model->records.count--;
    memmove(gap, gap + 1, (model->records.count - at) * sizeof *gap);
}

/* Where each thread's records begin, once they are in thread order. */
static size_t *thread_starts(const struct model *model)
{
    size_t *starts = keep(calloc(model_threads(model) + 1, sizeof *starts));
    for (size_t i = 0; i < model->records.count; i++)
        starts[model->records.items[i].thread + 1]++;
    for (size_t thread = 0; thread < model_threads(model); thread++)
        starts[thread + 1] += starts[thread];
    return starts;
}

void model_sort(struct model *model)
{
    struct model unsorted = model_copy(model);
    size_t *next = thread_starts(model);
    for (size_t i = 0; i < unsorted.records.count; i++) {
        const struct record *record = &unsorted.records.items[i];
        model->records.items[next[record->thread]++] = *record;
    }
}

void model_shuffle(struct model *model)
{
    model_sort(model);
    struct model sorted = model_copy(model);
    size_t count = sorted.records.count;

    /* Shuffle whose turn it is to log; then each thread uses its turns for its records, in order. */
    uint32_t *turns = keep(calloc(count + 1, sizeof *turns));
    for (size_t i = 0; i < count; i++) {
        size_t other = random_below((uint32_t)i + 1);
        turns[i] = turns[other];
        turns[other] = sorted.records.items[i].thread;
    }
    size_t *next = thread_starts(&sorted);
    for (size_t i = 0; i < count; i++)
        model->records.items[i] = sorted.records.items[next[turns[i]]++];
}

/* ---- Debug buffers ---- */

/* The labels of continuation slots, and the tag that says that an identity slot follows. */
#define IDENTITY_LABEL 0xF1000000u
#define VALUE_LABEL    0xF2000000u
#define STEP_LABEL     0xF3000000u
#define TAG_ELSEWHERE  0xFFFFFFu

/* Returns where the next slot goes. */
static uint32_t *put_slot(uint32_t *at, uint32_t a, uint32_t b, uint32_t c, uint32_t d)
{
    at[0] = a;
    at[1] = b;
    at[2] = c;
    at[3] = d;
    return at + 4;
}

/* Returns the number of words. */
static uint32_t split_value(const struct value *value, uint32_t *words)
{
    bool is_wide = value->type == TYPE_I64 || value->type == TYPE_U64 || value->type == TYPE_F64;
    uint32_t count = 0;
    for (unsigned i = 0; i < value->count; i++) {
        words[count++] = (uint32_t)value->bits[i];
        if (is_wide)
            words[count++] = (uint32_t)(value->bits[i] >> 32);
    }
    return count;
}

static uint32_t *put_record(uint32_t *at, const struct model *model, const struct record *record)
{
    const struct value *value = &record->value;
    uint32_t words[10] = {0};
    uint32_t count = split_value(value, words);
    if (count == 0)
        words[0] = record->step + 1;

    uint32_t group = model_coordinate(model, record->thread, COORD_GROUP);
    uint32_t local = model_coordinate(model, record->thread, COORD_LOCAL);
    uint32_t site = local | record->line << 10 | (MAX(value->count, 1) - 1) << 30;
    uint32_t label = MIN(record->tag, TAG_ELSEWHERE) | value->type << 24 | record->kind << 28;
    at = put_slot(at, group, words[0], site, label);

    if (record->tag >= TAG_ELSEWHERE)
        at = put_slot(at, record->tag, 0, local, IDENTITY_LABEL);
    for (uint32_t i = 1; i < count; i += 3)
        at = put_slot(at, words[i], words[i + 1], words[i + 2], VALUE_LABEL);
    if (record->kind != KIND_VALUE && count > 0)
        at = put_slot(at, record->step + 1, 0, 0, STEP_LABEL);
    return at;
}

/* Writes the words, and frees them. */
static void write_words(const char *path, const char *mode, uint32_t *words, size_t count)
{
    FILE *file = fopen(path, mode);
    cr_assert(file, "cannot write %s", path);
    cr_assert_eq(fwrite(words, sizeof *words, count, file), count);
    cr_assert_eq(fclose(file), 0);
    free(words);
}

void append_dump(const char *path, const struct model *model)
{
    /* All in words, for the smallest scale. */
    enum {
        SCALE = 4,
        LAYOUT_VERSION = 1,
        NEXT_SLOT_AT = 32,
        COUNT_TABLE = (16 + 2) * 4,
        WIDE_TABLE = (4 + 2) * 80,
        LOG_AT = 128 + 2 * COUNT_TABLE + 2 * WIDE_TABLE,
        RESERVE = 8 * 4,
        LONGEST_RECORD = 6 * 4
    };
    uint32_t *words = calloc(LOG_AT + LONGEST_RECORD * model->records.count + RESERVE, sizeof *words);
    cr_assert(words);

    uint32_t *end = words + LOG_AT;
    for (size_t i = 0; i < model->records.count; i++)
        end = put_record(end, model, &model->records.items[i]);
    uint32_t log_words = (uint32_t)(end - words) - LOG_AT;
    uint32_t count = LOG_AT + log_words + RESERVE;

    put_slot(words, 4 * count, load_u32("GTRB"), SCALE, 0);
    put_slot(words + 4, model->groups[0], model->groups[1], model->groups[2], LAYOUT_VERSION);
    put_slot(words + 8, model->group_size[0], model->group_size[1], model->group_size[2], 0);
    words[NEXT_SLOT_AT] = log_words / 4;
    write_words(path, "ab", words, count);
}

/* ---- metal-debug's buffers ---- */

_Static_assert(sizeof(struct metal_tables) == 6156, "it is the bytes of the file");

static uint32_t metal_type_code(const struct record *record)
{
    if (record->kind != KIND_VALUE)
        return 4;
    switch (record->value.type) {
    case TYPE_I32: return 1;
    case TYPE_U32: return 2;
    case TYPE_F16: return 3;
    default: return 0;
    }
}

void write_metal_buffer(const char *path, const struct model *model, uint32_t capacity,
                        const struct metal_tables *tables)
{
    size_t tables_at = 2 + 4 * (size_t)capacity;
    size_t count = tables_at + sizeof *tables / 4;
    uint32_t *words = calloc(count, sizeof *words);
    cr_assert(words);

    words[0] = (uint32_t)model->records.count;
    words[1] = capacity;
    for (size_t i = 0; i < MIN(model->records.count, capacity); i++) {
        const struct record *record = &model->records.items[i];
        uint32_t bits = record->kind == KIND_BREAK ? 0xDEAD : (uint32_t)record->value.bits[0];
        put_slot(words + 2 + 4 * i, record->thread, record->tag, metal_type_code(record), bits);
    }
    memcpy(words + tables_at, tables, sizeof *tables);
    write_words(path, "wb", words, count);
}

void write_metal(const char *path, const struct model *model)
{
    static const struct metal_tables empty;
    write_metal_buffer(path, model, (uint32_t)model->records.count, &empty);
}

/* ---- Opening ---- */

const char *size_options(const struct model *model)
{
    return format("--size %ux%ux%u --group-size %ux%ux%u", model_size(model, 0), model_size(model, 1),
                  model_size(model, 2), model->group_size[0], model->group_size[1], model->group_size[2]);
}

struct trace *open_trace(const char *path, const struct model *sizes)
{
    struct open_options options = {0};
    if (sizes) {
        for (int axis = 0; axis < 3; axis++) {
            options.size[axis] = model_size(sizes, axis);
            options.group_size[axis] = sizes->group_size[axis];
        }
    }

    struct task task = {0};
    struct trace *trace = trace_open(&task, path, &options);
    cr_assert(trace, "%s", task.error.message);
    return trace;
}
