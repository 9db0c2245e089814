/* Builds and frees public results. */
#include "trace/api/result.h"

struct result_header {
    LIST(void *) blocks;
    max_align_t root[];
};

void *result_begin(struct task *task, size_t size, struct result_builder *builder)
{
    struct result_header *header = allocate(task, 1, sizeof *header + size);
    *builder = (struct result_builder){.task = task, .header = header};
    return header ? header->root : NULL;
}

void *result_finish(struct result_builder *builder)
{
    void *root = builder->header ? builder->header->root : NULL;
    map_free(&builder->strings);
    if (task_running(builder->task))
        return root;
    gputrace_free(root);
    return NULL;
}

void gputrace_free(void *result)
{
    if (!result)
        return;
    struct result_header *header = (void *)((char *)result - offsetof(struct result_header, root));
    for (size_t i = 0; i < header->blocks.count; i++)
        free(header->blocks.items[i]);
    free(header->blocks.items);
    free(header);
}

void *result_adopt(struct result_builder *builder, void *block)
{
    assert(builder->header);
    if (block && LIST_PUSH(builder->task, &builder->header->blocks, block))
        return block;
    free(block);
    return NULL;
}

void *result_allocate(struct result_builder *builder, size_t count, size_t size)
{
    return result_adopt(builder, allocate_dense(builder->task, count, size));
}

void *result_copy(struct result_builder *builder, const void *bytes, size_t size)
{
    void *copy = result_allocate(builder, size, 1);
    if (copy && size > 0)
        memcpy(copy, bytes, size);
    return copy;
}

const char *result_string(struct result_builder *builder, const char *string)
{
    if (!string)
        return NULL;
    uint64_t key = string_key(string);
    uint32_t block = map_get(&builder->strings, key);
    if (block != MAP_ABSENT)
        return builder->header->blocks.items[block];

    const char *copy = result_copy(builder, string, strlen(string) + 1);
    if (copy)
        map_put(builder->task, &builder->strings, key, (uint32_t)builder->header->blocks.count - 1);
    return copy;
}
