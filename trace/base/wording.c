/* The table of phrases, in the library's wording and in the command line's. */
#include "trace/base/wording.h"

#include "trace/base/common.h"

static const struct {
    const char *library, *command_line;
} phrases[PHRASE_COUNT] = {
    [PHRASE_SIZE] = {"`size`", "--size"},
    [PHRASE_GROUP_SIZE] = {"`group_size`", "--group-size"},
    [PHRASE_PATTERN] = {"`pattern`", "--pattern"},
    [PHRASE_LAYOUT] = {"`layout`", "--as"},
    [PHRASE_HOST_FILTER] = {"a `where` filter", "--where"},
    [PHRASE_MAX_ENTRIES] = {"`max_entries`", "--max-entries"},
    [PHRASE_GIVE_SIZE] = {"give `size` when you open it", "give --size WxH[xD]"},
    [PHRASE_GIVE_GROUP_SIZE] = {"give `group_size` when you open it", "give --group-size WxH[xD]"},
    [PHRASE_GIVE_PATTERN] = {"describe a line with a `pattern` such as 't={thread} {tag}={value}'",
                             "describe a line, as in --pattern 't={thread} {tag}={value}'"},
    [PHRASE_GIVE_BINDING] = {"with `binding` and perhaps `layout`", "as in --binding 2 --as 'f16[45,64]'"},
    [PHRASE_GIVE_DISPATCH] = {"with `dispatch`", "with --dispatch N"},
    [PHRASE_GIVE_TAG] = {"by giving its name", "as with --tag"},
    [PHRASE_NARROW_SELECTION] = {"narrow with a filter", "narrow with --where"},
    [PHRASE_NARROW_GRID] = {"pick one group", "pick a --group"},
    [PHRASE_RECORD_LESS] = {"record less", "record less with --only"},
    [PHRASE_LOG_FEWER_THREADS] = {"log from fewer threads", "use --only"},
    [PHRASE_DUMP_UNFOLDED] = {"dump it again without folding", "dump it again without --fold"},
    [PHRASE_ALL_EXCLUDED] =
        {"debug calls ran, but the device's filter excluded them or no condition was true",
         "debug calls ran, but --only excluded them or no condition was true"},
};

static bool on_command_line;

const char *phrase(enum phrase phrase)
{
    assert(phrase < PHRASE_COUNT && phrases[phrase].library);
    return on_command_line ? phrases[phrase].command_line : phrases[phrase].library;
}

void use_command_line_wording(void)
{
    on_command_line = true;
}
