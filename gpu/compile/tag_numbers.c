/* A tag's number is a hash of its name, so that kernels that are preprocessed apart nearly always agree on
 * it. If that number will not do, the tag gets the next one that will. */
#include "gpu/compile/tag_numbers.h"

#include "trace/model/layout.h"

enum { STRING_TAGS = GPUTRACE_TAG_MASK - GPUTRACE_FIRST_STRING_TAG };

static bool has_key(const struct map *map, uint64_t key)
{
    return map_get(map, key) != MAP_ABSENT;
}

void tag_numbers_restart(struct tag_numbers *numbers)
{
    enum { USUAL_NUMBERS = 256 }; /* a kernel may compute such tags, unseen by us */
    map_free(&numbers->drop_cells);
    for (uint32_t tag = 0; tag < GPUTRACE_SMALL_TAGS; tag++)
        if (tag < USUAL_NUMBERS || has_key(&numbers->reserved, tag))
            map_put(numbers->task, &numbers->drop_cells, GPUTRACE_HOME_CELL(tag), 0);
}

void tag_numbers_free(struct tag_numbers *numbers)
{
    map_free(&numbers->reserved);
    map_free(&numbers->drop_cells);
}

void reserve_tag_number(struct tag_numbers *numbers, uint32_t number)
{
    map_put(numbers->task, &numbers->reserved, number, 0);
}

static bool is_taken(const struct tag_numbers *numbers, uint32_t number)
{
    return has_key(&numbers->symbols->by_number, number) || has_key(&numbers->reserved, number);
}

/* Each tag should have its own cell in the table of drops, so that its dropped entries are counted apart from
 * others'. Once half the cells are taken, tags have to share. */
static bool would_share_drop_cell(const struct tag_numbers *numbers, uint32_t number)
{
    bool has_room = numbers->drop_cells.count < GPUTRACE_SMALL_TAGS / 2;
    return has_room && has_key(&numbers->drop_cells, GPUTRACE_HOME_CELL(number));
}

static uint32_t choose_number(const struct tag_numbers *numbers, const char *name)
{
    uint32_t hashed = GPUTRACE_FIRST_STRING_TAG + (uint32_t)(string_key(name) % STRING_TAGS);
    uint32_t number = hashed;
    while (is_taken(numbers, number) || would_share_drop_cell(numbers, number))
        number = number + 1 < GPUTRACE_TAG_MASK ? number + 1 : GPUTRACE_FIRST_STRING_TAG;

    struct brief spare;
    if (is_taken(numbers, hashed))
        text_format(numbers->notes,
                    "tags \"%s\" and \"%s\" collide at number %" PRIu32 "; \"%s\" gets %" PRIu32 " instead\n",
                    tag_name(numbers->symbols, hashed, &spare), name, hashed, name, number);
    return number;
}

bool number_tag(struct tag_numbers *numbers, const char *name, uint32_t *number)
{
    struct symbols *symbols = numbers->symbols;
    uint32_t known = map_get(&symbols->by_name, string_key(name));
    if (known != MAP_ABSENT) {
        *number = symbols->tags.items[known].number;
        return true;
    }
    if (symbols->tags.count + numbers->reserved.count >= STRING_TAGS / 2)
        return task_fail(numbers->task, GPUTRACE_E_LIMIT, "the kernel has more than 4 million tags");

    *number = choose_number(numbers, name);
    if (!map_put(numbers->task, &numbers->drop_cells, GPUTRACE_HOME_CELL(*number), 0))
        return false;
    return symbols_name_tag(numbers->task, symbols, *number, name);
}

bool number_tensor_tag(struct tag_numbers *numbers, char *declaration, uint32_t *number)
{
    struct axes axes;
    size_t name_length;
    if (!split_declaration(numbers->task, declaration, &name_length, &axes))
        return false;
    declaration[name_length] = '\0';
    const char *name = declaration;
    if (axes.rank > MAX_LOGGED_AXES)
        return task_fail(numbers->task, GPUTRACE_E_INVALID,
                         "\"%.60s\" has %u axes, but an index has at most 4", name, axes.rank);
    if (!number_tag(numbers, name, number))
        return false;

    const struct axes *earlier = symbols_axes(numbers->symbols, *number);
    if (earlier && memcmp(earlier, &axes, sizeof axes) != 0)
        return task_fail(numbers->task, GPUTRACE_E_INVALID,
                         "\"%.60s\" had other axes before: give it the same, or another name", name);
    return symbols_declare(numbers->task, numbers->symbols, *number, &axes);
}
