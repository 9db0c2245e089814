#include "tests/support/model.h"

#include "trace/open/open.h"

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
        for (int axis = 0; axis < 3; axis++)
            model.groups[axis] =
                model.group_size[axis] == 1 ? 1 : 1 + random_below(model.group_size[1] > 1 ? 9 : 90);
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
    const uint32_t *size = model->group_size, width = model_size(model, 0), height = model_size(model, 1);
    uint32_t at[COORD_COUNT] = {thread, thread % width, thread / width % height, thread / width / height};
    for (int axis = 2; axis >= 0; axis--) {
        at[COORD_GROUP_X + axis] = at[COORD_X + axis] / size[axis];
        at[COORD_LOCAL_X + axis] = at[COORD_X + axis] % size[axis];
        at[COORD_GROUP] = at[COORD_GROUP] * model->groups[axis] + at[COORD_GROUP_X + axis];
        at[COORD_LOCAL] = at[COORD_LOCAL] * size[axis] + at[COORD_LOCAL_X + axis];
    }
    at[COORD_SUBGROUP] = at[COORD_LOCAL] / 32;
    at[COORD_LANE] = at[COORD_LOCAL] % 32;
    return at[coordinate];
}

struct value f32(float x)
{
    return (struct value){{load_u32(&x)}, TYPE_F32, 1};
}

struct value i32(int32_t n)
{
    return (struct value){{(uint32_t)n}, TYPE_I32, 1};
}

struct value random_value(void)
{
    struct value value = {.type = TYPE_BOOL + random_below(TYPE_COUNT - 1)};
    value.count = random_below(2) ? 1 : 1 + random_below(4);
    for (unsigned i = 0; i < value.count; i++)
        value.bits[i] = random_bits() & type_mask(value.type);
    return value;
}

struct record *model_log(struct model *model, uint32_t thread, uint32_t tag, struct value value)
{
    if (model->records.count == model->records.capacity) {
        model->records.capacity = 4 * model->records.count + 64;
        struct record *grown = keep(malloc(model->records.capacity * sizeof *grown));
        if (model->records.count)
            memcpy(grown, model->records.items, model->records.count * sizeof *grown);
        model->records.items = grown;
    }
    model->records.items[model->records.count++] =
        (struct record){thread, tag, 10 + tag % 100, KIND_VALUE, value, 0};
    return LIST_LAST(&model->records);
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
    size_t bytes = model->records.count * sizeof(struct record);
    copy.records.items = keep(malloc(bytes + 1));
    copy.records.capacity = model->records.count;
    if (bytes)
        memcpy(copy.records.items, model->records.items, bytes);
    return copy;
}

void model_remove(struct model *model, size_t at)
{
    struct record *gap = model->records.items + at;
    memmove(gap, gap + 1, (--model->records.count - at) * sizeof *gap);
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
    struct model old = model_copy(model);
    size_t *next = thread_starts(model);
    for (size_t i = 0; i < old.records.count; i++)
        model->records.items[next[old.records.items[i].thread]++] = old.records.items[i];
}

void model_shuffle(struct model *model)
{
    model_sort(model);
    struct model sorted = model_copy(model);
    struct record *turns = model->records.items;
    size_t *next = thread_starts(model);
    for (size_t i = 0; i < sorted.records.count; i++) {
        size_t other = random_below((uint32_t)i + 1);
        turns[i].thread = turns[other].thread;
        turns[other].thread = sorted.records.items[i].thread;
    }
    for (size_t i = 0; i < sorted.records.count; i++)
        turns[i] = sorted.records.items[next[turns[i].thread]++];
}

static uint32_t *put_slot(uint32_t *at, uint32_t a, uint32_t b, uint32_t c, uint32_t d)
{
    memcpy(at, (uint32_t[]){a, b, c, d}, 16);
    return at + 4;
}

static uint32_t *put_record(uint32_t *at, const struct model *model, const struct record *record)
{
    const struct value *value = &record->value;
    uint32_t words[10] = {record->step + 1}, count = 0,
             local = model_coordinate(model, record->thread, COORD_LOCAL);
    for (unsigned i = 0; i < value->count; i++)
        for (unsigned shift = 0; shift < (value->type >= TYPE_I64 ? 64 : 32); shift += 32)
            words[count++] = (uint32_t)(value->bits[i] >> shift);
    at = put_slot(at, model_coordinate(model, record->thread, COORD_GROUP), words[0],
                  local | record->line << 10 | (MAX(value->count, 1) - 1) << 30,
                  MIN(record->tag, 0xFFFFFF) | value->type << 24 | record->kind << 28);
    if (record->tag >= 0xFFFFFF)
        at = put_slot(at, record->tag, 0, local, 0xF1000000);
    for (uint32_t i = 1; i < count; i += 3)
        at = put_slot(at, words[i], words[i + 1], words[i + 2], 0xF2000000);
    return record->kind != KIND_VALUE && count ? put_slot(at, record->step + 1, 0, 0, 0xF3000000) : at;
}

static void write_words(const char *path, const char *mode, uint32_t *words, size_t count)
{
    FILE *file = fopen(path, mode);
    cr_assert(file && fwrite(words, 4, count, file) == count && fclose(file) == 0);
    free(words);
}

void append_dump(const char *path, const struct model *model)
{
    enum { SCALE = 4, LOG = 128 + 2 * 18 * 4 + 2 * 6 * 80, RESERVE = 8 * 4 };
    uint32_t *words = calloc(LOG + 24 * model->records.count + RESERVE, 4), *end = words + LOG;
    for (size_t i = 0; i < model->records.count; i++)
        end = put_record(end, model, &model->records.items[i]);
    uint32_t count = (uint32_t)(end - words) + RESERVE;
    put_slot(words, 4 * count, load_u32("GTRB"), SCALE, 0);
    put_slot(words + 4, model->groups[0], model->groups[1], model->groups[2], 1);
    put_slot(words + 8, model->group_size[0], model->group_size[1], model->group_size[2], 0);
    words[32] = (count - LOG - RESERVE) / 4;
    write_words(path, "ab", words, count);
}

void write_metal(const char *path, const struct model *model)
{
    static const uint32_t codes[TYPE_COUNT] = {
        [TYPE_I32] = 1, [TYPE_U32] = 2, [TYPE_F16] = 3, [TYPE_NONE] = 4};
    size_t count = 4 * model->records.count + 6164 / 4;
    uint32_t *words = calloc(count, 4);
    words[0] = words[1] = (uint32_t)model->records.count;
    for (size_t i = 0; i < model->records.count; i++) {
        const struct record *record = &model->records.items[i];
        put_slot(words + 2 + 4 * i, record->thread, record->tag, codes[record->value.type],
                 (uint32_t)record->value.bits[0]);
    }
    write_words(path, "wb", words, count);
}

const char *size_options(const struct model *model)
{
    return format("--size %ux%ux%u --group-size %ux%ux%u", model_size(model, 0), model_size(model, 1),
                  model_size(model, 2), model->group_size[0], model->group_size[1], model->group_size[2]);
}

struct trace *open_trace(const char *path, const struct model *sizes)
{
    struct open_options options = {0};
    for (int axis = 0; sizes && axis < 3; axis++) {
        options.size[axis] = model_size(sizes, axis);
        options.group_size[axis] = sizes->group_size[axis];
    }
    struct task task = {0};
    struct trace *trace = trace_open(&task, path, &options);
    cr_assert(trace, "%s", task.error.message);
    return trace;
}
