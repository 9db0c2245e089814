/* Reads a saved trace section by section, with a table of a reader for each kind. If a section is damaged or
 * the file is cut, the trace keeps what came before, and says what happened. */
#include "trace/base/checksum.h"
#include "trace/format/binary/saved.h"
#include "trace/model/dispatch_metadata.h"
#include "trace/model/metadata.h"

/* Stands for the offset of the next section when the file ends inside this one. */
#define PAST_THE_END SIZE_MAX

struct reader {
    struct task *task; /* not the caller's, so that damage need not fail that */
    struct trace *trace;
    struct dispatch *dispatch; /* the current one, from its DISP section to its SLOT section; else NULL */
    bool ended;                /* the END section has been read */

    /* The current section. */
    const uint8_t *payload;
    size_t size; /* of the payload that is present */
    bool cut;    /* the payload should have been longer */
};

static bool fail_corrupt(struct reader *reader, const char *what)
{
    return task_fail(reader->task, GPUTRACE_E_CORRUPT, "%s", what);
}

static bool fail_newer(struct reader *reader, const char *what)
{
    return task_fail(reader->task, GPUTRACE_E_VERSION, "written by a newer release (%s): upgrade gputrace",
                     what);
}

static bool check_json_size(struct reader *reader)
{
    if (reader->size > MAX_JSON_BYTES)
        return task_fail(reader->task, GPUTRACE_E_LIMIT,
                         "holds more than 256 MiB of metadata in one section");
    return true;
}

/* ---- The sections of the whole trace ---- */

static bool read_info(struct reader *reader)
{
    struct task *task = reader->task;
    struct trace *trace = reader->trace;
    if (!check_json_size(reader))
        return false;
    cJSON *info = metadata_parse(task, (const char *)reader->payload, reader->size);
    if (!info)
        return false;

    metadata_copy_string(task, info, "device", &trace->device);
    metadata_copy_string(task, info, "only", &trace->only);
    metadata_copy_string(task, info, "incomplete", &trace->incomplete);
    metadata_copy_string(task, info, "if_empty", &trace->if_empty);
    metadata_copy_string(task, info, "watches", &trace->watches);
    metadata_copy_string(task, info, "unwatched", &trace->unwatched);
    metadata_u32(info, "skipped_dispatches", &trace->skipped_dispatches);
    metadata_u32(info, "unreplayed_dispatches", &trace->unreplayed_dispatches);
    if (cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(info, "has_other_checks")))
        trace->has_other_checks = true;
    const char *notes[] = {metadata_string(info, "note"), metadata_string(info, "unwatched")};
    for (size_t i = 0; i < COUNT_OF(notes); i++)
        if (notes[i])
            trace_add_note(task, trace, notes[i]);

    cJSON_Delete(info);
    return task_running(task);
}

static bool read_symbols(struct reader *reader)
{
    if (!check_json_size(reader))
        return false;
    struct symbols *symbols = trace_add_symbols(reader->task, reader->trace);
    if (!symbols)
        return false;
    return symbols_parse(reader->task, (const char *)reader->payload, reader->size, symbols);
}

static bool read_module(struct reader *reader)
{
    return modules_keep(reader->task, &reader->trace->modules, reader->payload, reader->size);
}

static bool read_end(struct reader *reader)
{
    reader->ended = true;
    if (reader->dispatch)
        return fail_corrupt(reader, "the last dispatch has no entries section");
    return true;
}

/* ---- The sections of a dispatch ---- */

static bool read_dispatch_metadata(struct reader *reader, const char *text, size_t length)
{
    struct dispatch *dispatch = reader->dispatch;
    if (!dispatch_set_metadata(reader->task, dispatch, text, length))
        return false;
    if (!dispatch->untouched || dispatch->left_out)
        return true;

    char note[512];
    snprintf(note, sizeof note, "%s ran untouched: %s", dispatch->kernel ? dispatch->kernel : "a kernel",
             dispatch->untouched);
    return trace_add_note(reader->task, reader->trace, note);
}

static bool read_geometry(const struct dispatch_header *header, struct geometry *geometry)
{
    *geometry = (struct geometry){
        .known = header->flags >> DISPATCH_KNOWLEDGE_SHIFT,
        .subgroup_size = header->subgroup_size,
        .by_thread = header->flags & DISPATCH_BY_THREAD,
    };
    memcpy(geometry->size, header->size, sizeof geometry->size);
    memcpy(geometry->group_size, header->group_size, sizeof geometry->group_size);
    return geometry_complete(geometry);
}

static bool read_dispatch(struct reader *reader)
{
    struct trace *trace = reader->trace;
    struct dispatch_header header;
    if (reader->size < sizeof header || reader->dispatch)
        return fail_corrupt(reader, "it is too short, or the dispatch before it has no entries section");
    memcpy(&header, reader->payload, sizeof header);
    if (header.flags >> DISPATCH_KNOWLEDGE_SHIFT >= KNOWLEDGE_COUNT)
        return fail_newer(reader, "a dispatch has unknown flags");

    struct geometry geometry;
    if (!read_geometry(&header, &geometry) || header.symbols >= trace->symbols.count)
        return fail_corrupt(reader, "its grid size or symbol table is impossible");
    if (!check_json_size(reader))
        return false;

    struct dispatch *dispatch = trace_add_dispatch(reader->task, trace, trace->symbols.items[header.symbols]);
    if (!dispatch)
        return false;
    dispatch->geometry = geometry;
    dispatch->is_array = header.flags & DISPATCH_ARRAY;
    dispatch->silent = header.flags & DISPATCH_SILENT;
    dispatch->torn_earlier = header.torn;
    dispatch->needed_slots = header.needed_slots;
    dispatch->dropped_untagged = header.dropped_untagged;
    dispatch->unkeyed_values = header.unkeyed_values;

    reader->dispatch = dispatch;
    return read_dispatch_metadata(reader, (const char *)reader->payload + sizeof header,
                                  reader->size - sizeof header);
}

/* Returns the new items of a list, and sets their count: a copy of a payload that is an array of records. A
 * dispatch has each such section once, so if the list has `items` already, it fails and returns those. */
static void *copy_records(struct reader *reader, void *items, size_t record_size, size_t *count)
{
    if (items || reader->size % record_size != 0) {
        fail_corrupt(reader, "it is repeated, or is not a whole number of records");
        return items;
    }

    void *records = allocate(reader->task, reader->size, 1);
    if (records) {
        memcpy(records, reader->payload, reader->size);
        *count = reader->size / record_size;
    }
    return records;
}

/* Fills a list from the payload. A failure stops the reader's task. */
#define READ_RECORDS(reader, list)                                                                           \
    ((list)->items = copy_records(reader, (list)->items, sizeof *(list)->items, &(list)->count))

static bool read_losses(struct reader *reader)
{
    struct dispatch *dispatch = reader->dispatch;
    READ_RECORDS(reader, &dispatch->losses);
    if (!task_running(reader->task))
        return false;

    for (size_t i = 0; i < dispatch->losses.count; i++) {
        const struct loss *loss = &dispatch->losses.items[i];
        bool thread_is_valid = loss->thread <= INT64_MAX || loss->thread == NO_THREAD;
        if (!kind_is_valid(loss->kind) || !thread_is_valid) {
            dispatch->losses.count = 0; /* the dispatch itself may be kept */
            return fail_corrupt(reader, "it names an impossible kind or thread");
        }
    }
    return true;
}

static bool read_stats(struct reader *reader)
{
    READ_RECORDS(reader, &reader->dispatch->stats);
    return task_running(reader->task);
}

static bool read_histograms(struct reader *reader)
{
    READ_RECORDS(reader, &reader->dispatch->histograms);
    return task_running(reader->task);
}

/* The steps stay where they lie. */
static bool read_steps(struct reader *reader)
{
    return step_log_open(reader->task, reader->payload, reader->size, &reader->dispatch->steps);
}

static bool read_checksums(struct reader *reader)
{
    reader->dispatch->checksums = reader->payload;
    reader->dispatch->checked_blocks = (uint32_t)MIN(reader->size / sizeof(uint64_t), UINT32_MAX);
    return true;
}

/* This is the only section that is of use when it is cut. */
static bool read_slots(struct reader *reader)
{
    struct dispatch *dispatch = reader->dispatch;
    uint64_t count = reader->size / sizeof(struct slot);
    if (count > UINT32_MAX)
        return task_fail(reader->task, GPUTRACE_E_LIMIT, "a dispatch has more than 2^32 slots");

    if (reader->cut) {
        /* The last block cannot be verified, and a record that the cut went through is missing, not torn. */
        dispatch->checked_blocks = (uint32_t)MIN(dispatch->checked_blocks, count / BLOCK_SLOTS);
        dispatch->blank_slots = 1;
    } else if (reader->size % sizeof(struct slot) ||
               divide_up(count, BLOCK_SLOTS) != dispatch->checked_blocks) {
        return fail_corrupt(reader, "its size does not match its checksums");
    }

    dispatch->slots = (const struct slot *)(const void *)reader->payload;
    dispatch->slot_count = (uint32_t)count;
    reader->dispatch = NULL;
    return true;
}

/* ---- Any section ---- */

static const struct section_reader {
    const char *name;
    bool (*read)(struct reader *reader);
    bool needs_dispatch;
} section_readers[] = {
    {.name = "INFO", .read = read_info},
    {.name = "SYMS", .read = read_symbols},
    {.name = "CODE", .read = read_module},
    {.name = "DISP", .read = read_dispatch},
    {.name = "DROP", .read = read_losses, .needs_dispatch = true},
    {.name = "STAT", .read = read_stats, .needs_dispatch = true},
    {.name = "HIST", .read = read_histograms, .needs_dispatch = true},
    {.name = "STEP", .read = read_steps, .needs_dispatch = true},
    {.name = "SUMS", .read = read_checksums, .needs_dispatch = true},
    {.name = "SLOT", .read = read_slots, .needs_dispatch = true},
    {.name = "END ", .read = read_end},
};

static bool has_name(const struct section_header *header, const char *name)
{
    return memcmp(header->name, name, sizeof header->name) == 0;
}

static bool read_payload(struct reader *reader, const struct section_header *header)
{
    for (size_t i = 0; i < COUNT_OF(section_readers); i++) {
        const struct section_reader *known = &section_readers[i];
        if (!has_name(header, known->name))
            continue;
        if (known->needs_dispatch && !reader->dispatch)
            return fail_corrupt(reader, "it belongs to no dispatch");
        return known->read(reader);
    }

    if (header->flags & SECTION_REQUIRED)
        return fail_newer(reader, brief("section %.4s", header->name).text);
    return true;
}

/* Checks a payload that is not cut, and its padding. */
static bool payload_is_intact(const struct reader *reader, const struct section_header *header)
{
    size_t padding = round_up(reader->size, SECTION_ALIGNMENT) - reader->size;
    return checksum(reader->payload, reader->size) == header->payload_sum &&
           all_zero(reader->payload + reader->size, padding);
}

/* Reads the section at *offset. If that succeeds, moves *offset to the next one, or to PAST_THE_END. */
static bool read_section(struct reader *reader, size_t *offset)
{
    const struct input *input = &reader->trace->input;
    struct section_header header;
    if (input->size - *offset < sizeof header) {
        *offset = PAST_THE_END;
        return true;
    }
    memcpy(&header, input->bytes + *offset, sizeof header);
    if (checksum(&header, offsetof(struct section_header, header_sum)) != header.header_sum)
        return fail_corrupt(reader, "checksum mismatch in its header");

    /* The size is compared before it is rounded up too, since rounding could wrap it. */
    size_t start = *offset + sizeof header;
    size_t left = input->size - start;
    reader->payload = input->bytes + start;
    reader->size = MIN(header.size, left);
    reader->cut = header.size > left || round_up(header.size, SECTION_ALIGNMENT) > left;

    bool is_slots = has_name(&header, "SLOT");
    if (!is_slots && !reader->cut && !payload_is_intact(reader, &header))
        return fail_corrupt(reader, "checksum mismatch");
    bool is_usable = is_slots || !reader->cut;
    if (is_usable && !read_payload(reader, &header))
        return false;

    *offset = reader->cut ? PAST_THE_END : start + round_up(header.size, SECTION_ALIGNMENT);
    return true;
}

/* ---- The file ---- */

bool saved_recognises(const uint8_t *bytes, size_t size)
{
    return memcmp(bytes, SAVED_MAGIC, MIN(size, strlen(SAVED_MAGIC))) == 0;
}

static bool read_file_header(struct task *task, const struct input *input)
{
    struct file_header header;
    if (input->size < sizeof header)
        return task_fail(task, GPUTRACE_E_CORRUPT, "the file is cut short at byte %zu, inside its header",
                         input->size);
    memcpy(&header, input->bytes, sizeof header);

    bool is_intact = header.version_check == ~header.version;
    if (header.version > SAVED_VERSION)
        return task_fail(task, GPUTRACE_E_VERSION,
                         "the file has format version %" PRIu32
                         ", newer than this release's %d: upgrade gputrace%s",
                         header.version, SAVED_VERSION, is_intact ? "" : " (or its header is damaged)");
    if (header.version != SAVED_VERSION || !is_intact)
        return task_fail(task, GPUTRACE_E_CORRUPT, "the file's header is damaged");
    return true;
}

/* Handles a section that could not be read. If it is damaged and some dispatch has begun, the trace keeps
 * what it has; otherwise the task fails. */
static bool salvage(struct task *task, struct trace *trace, size_t offset, const gputrace_error *error)
{
    if (error->status != GPUTRACE_E_CORRUPT)
        return task_fail(task, error->status, "%s", error->message);
    if (trace->dispatches.count == 0)
        return task_fail(task, GPUTRACE_E_CORRUPT, "the section at byte %zu is damaged: %s", offset,
                         error->message);
    return trace_set_once(task, &trace->damage,
                          "the section at byte %zu is damaged (%s); the rest is left out", offset,
                          error->message);
}

bool saved_read(struct task *task, struct trace *trace)
{
    if (!read_file_header(task, &trace->input))
        return false;

    struct task attempt = {0};
    struct reader reader = {.task = &attempt, .trace = trace};
    size_t size = trace->input.size;
    size_t offset = sizeof(struct file_header);
    while (offset < size && !reader.ended)
        if (!read_section(&reader, &offset))
            return salvage(task, trace, offset, &attempt.error);

    if (!reader.ended)
        return trace_set_once(task, &trace->incomplete,
                              "the file is cut short at byte %zu: its writer died, or a copy did not finish",
                              size);
    if (offset != size)
        return trace_set_once(task, &trace->damage, "byte %zu: data after the end of the trace is left out",
                              offset);
    return true;
}
