#include "trace/base/checksum.h"
#include "trace/format/binary/readers.h"
#include "trace/format/binary/saved.h"
#include "trace/model/metadata.h"

struct reader {
    struct task *task; /* of this file alone, so that damage can be salvaged */
    struct trace *trace;
    struct dispatch *dispatch; /* from its DISP section to its SLOT section */
    const uint8_t *payload;
    size_t size; /* of the payload that is present */
    bool cut;    /* the payload should have been longer */
    bool ended;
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
    return reader->size <= MAX_JSON_BYTES ||
           task_fail(reader->task, GPUTRACE_E_LIMIT, "holds more than 256 MiB of metadata in one section");
}

static bool read_info(struct reader *reader)
{
    struct task *task = reader->task;
    struct trace *trace = reader->trace;
    cJSON *info =
        check_json_size(reader) ? metadata_parse(task, (const char *)reader->payload, reader->size) : NULL;
    bool ok = info && metadata_copy_string(task, info, "device", &trace->device) &&
              metadata_copy_string(task, info, "only", &trace->only) &&
              metadata_copy_string(task, info, "incomplete", &trace->incomplete) &&
              metadata_copy_string(task, info, "if_empty", &trace->if_empty) &&
              (!metadata_string(info, "note") || trace_add_note(task, trace, metadata_string(info, "note")));
    cJSON_Delete(info);
    return ok;
}

static bool read_symbols(struct reader *reader)
{
    struct symbols *symbols = check_json_size(reader) ? trace_add_symbols(reader->task, reader->trace) : NULL;
    return symbols && symbols_parse(reader->task, (const char *)reader->payload, reader->size, symbols);
}

static bool read_dispatch_metadata(struct reader *reader, const char *text, size_t length)
{
    struct dispatch *dispatch = reader->dispatch;
    cJSON *object = metadata_parse(reader->task, text, length);
    bool ok = object && metadata_copy_string(reader->task, object, "kernel", &dispatch->kernel) &&
              metadata_copy_string(reader->task, object, "past_limit", &dispatch->past_limit) &&
              trace_note(reader->task, &dispatch->metadata, "%.*s", (int)length, text);
    dispatch->captured = cJSON_HasObjectItem(object, "bindings");
    dispatch->in_flight = cJSON_HasObjectItem(object, "in_flight");
    if (ok && metadata_string(object, "untouched")) {
        char note[512];
        snprintf(note, sizeof note, "%s ran untouched: %s", dispatch->kernel ? dispatch->kernel : "a kernel",
                 metadata_string(object, "untouched"));
        ok = trace_add_note(reader->task, reader->trace, note);
    }
    cJSON_Delete(object);
    return ok;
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

    struct geometry geometry = {.known = header.flags >> DISPATCH_KNOWLEDGE_SHIFT,
                                .subgroup_size = header.subgroup_size,
                                .by_thread = header.flags & DISPATCH_BY_THREAD};
    memcpy(geometry.size, header.size, sizeof geometry.size);
    memcpy(geometry.group_size, header.group_size, sizeof geometry.group_size);
    if (!geometry_complete(&geometry) || header.symbols >= trace->symbols.count)
        return fail_corrupt(reader, "its grid size or symbol table is impossible");
    if (!check_json_size(reader) ||
        !(reader->dispatch = trace_add_dispatch(reader->task, trace, trace->symbols.items[header.symbols])))
        return false;

    struct dispatch *dispatch = reader->dispatch;
    dispatch->geometry = geometry;
    dispatch->is_array = header.flags & DISPATCH_ARRAY;
    dispatch->silent = header.flags & DISPATCH_SILENT;
    dispatch->torn_earlier = header.torn;
    dispatch->needed_slots = header.needed_slots;
    dispatch->dropped_untagged = header.dropped_untagged;
    dispatch->unkeyed_values = header.unkeyed_values;
    return read_dispatch_metadata(reader, (const char *)reader->payload + sizeof header,
                                  reader->size - sizeof header);
}

/* Returns a copy of a payload that is an array. */
static void *copy_records(struct reader *reader, size_t record_size, size_t *count, void *earlier)
{
    if (earlier || reader->size % record_size != 0) {
        fail_corrupt(reader, "it is repeated, or is not a whole number of records");
        return earlier;
    }
    void *records = allocate(reader->task, reader->size, 1);
    if (records) {
        memcpy(records, reader->payload, reader->size);
        *count = reader->size / record_size;
    }
    return records;
}

#define READ_RECORDS(reader, list)                                                                           \
    ((list)->items = copy_records(reader, sizeof *(list)->items, &(list)->count, (list)->items),             \
     task_running((reader)->task))

static bool read_losses(struct reader *reader)
{
    struct dispatch *dispatch = reader->dispatch;
    if (!READ_RECORDS(reader, &dispatch->losses))
        return false;
    for (size_t i = 0; i < dispatch->losses.count; i++) {
        const struct loss *loss = &dispatch->losses.items[i];
        if (loss->kind == KIND_BLANK || loss->kind >= KIND_COUNT ||
            (loss->thread > INT64_MAX && loss->thread != NO_THREAD)) {
            dispatch->losses.count = 0;
            return fail_corrupt(reader, "it names an impossible kind or thread");
        }
    }
    return true;
}

static bool read_stats(struct reader *reader)
{
    return READ_RECORDS(reader, &reader->dispatch->stats);
}

static bool read_histograms(struct reader *reader)
{
    return READ_RECORDS(reader, &reader->dispatch->histograms);
}

static bool read_checksums(struct reader *reader)
{
    reader->dispatch->checksums = reader->payload;
    reader->dispatch->checked_blocks = (uint32_t)MIN(reader->size / sizeof(uint64_t), UINT32_MAX);
    return true;
}

static bool read_slots(struct reader *reader)
{
    struct dispatch *dispatch = reader->dispatch;
    uint64_t count = reader->size / sizeof(struct slot);
    if (count > UINT32_MAX)
        return task_fail(reader->task, GPUTRACE_E_LIMIT, "a dispatch has more than 2^32 slots");
    if (!reader->cut &&
        (reader->size % sizeof(struct slot) || divide_up(count, BLOCK_SLOTS) != dispatch->checked_blocks))
        return fail_corrupt(reader, "its size does not match its checksums");
    if (reader->cut)
        dispatch->checked_blocks = (uint32_t)MIN(dispatch->checked_blocks, count / BLOCK_SLOTS);
    dispatch->slots = (const struct slot *)(const void *)reader->payload;
    dispatch->slot_count = (uint32_t)count;
    reader->dispatch = NULL;

    /* A record that the cut went through is missing, not torn. */
    dispatch->blank_slots = reader->cut;
    return true;
}

static bool read_end(struct reader *reader)
{
    reader->ended = true;
    return !reader->dispatch || fail_corrupt(reader, "the last dispatch has no entries section");
}

static const struct section_reader {
    const char *name;
    bool in_dispatch;
    bool (*read)(struct reader *reader);
} section_readers[] = {
    {"INFO", false, read_info},     {"SYMS", false, read_symbols}, {"DISP", false, read_dispatch},
    {"DROP", true, read_losses},    {"STAT", true, read_stats},    {"HIST", true, read_histograms},
    {"SUMS", true, read_checksums}, {"SLOT", true, read_slots},    {"END ", false, read_end},
};

static bool read_payload(struct reader *reader, const struct section_header *header)
{
    for (size_t i = 0; i < COUNT_OF(section_readers); i++) {
        const struct section_reader *known = &section_readers[i];
        if (memcmp(header->name, known->name, sizeof header->name) != 0)
            continue;
        return known->in_dispatch && !reader->dispatch ? fail_corrupt(reader, "it belongs to no dispatch")
                                                       : known->read(reader);
    }
    return !(header->flags & SECTION_REQUIRED) ||
           fail_newer(reader, brief("section %.4s", header->name).text);
}

/* Returns the offset of the next section, which lies past the end of a cut file. */
static size_t read_section(struct reader *reader, size_t offset)
{
    const struct input *input = &reader->trace->input;
    struct section_header header;
    if (input->size - offset < sizeof header)
        return SIZE_MAX;
    memcpy(&header, input->bytes + offset, sizeof header);
    if (checksum(&header, offsetof(struct section_header, header_sum)) != header.header_sum) {
        fail_corrupt(reader, "checksum mismatch in its header");
        return offset;
    }

    size_t start = offset + sizeof header, left = input->size - start;
    bool is_slots = memcmp(header.name, "SLOT", sizeof header.name) == 0;
    size_t padded = header.size > left ? SIZE_MAX : round_up(header.size, SECTION_ALIGNMENT);
    reader->payload = input->bytes + start;
    reader->size = MIN(header.size, left);
    reader->cut = padded > left;
    if (reader->cut && !is_slots)
        return SIZE_MAX;
    if (!is_slots && (checksum(reader->payload, reader->size) != header.payload_sum ||
                      !all_zero(reader->payload + reader->size, padded - reader->size)))
        fail_corrupt(reader, "checksum mismatch");
    else
        read_payload(reader, &header);
    return !task_running(reader->task) ? offset : reader->cut ? SIZE_MAX : start + padded;
}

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
    if (header.version > SAVED_VERSION)
        return task_fail(task, GPUTRACE_E_VERSION,
                         "the file has format version %" PRIu32
                         ", newer than this release's %d: upgrade gputrace%s",
                         header.version, SAVED_VERSION,
                         header.version_check == ~header.version ? "" : " (or its header is damaged)");
    return (header.version == SAVED_VERSION && header.version_check == ~header.version) ||
           task_fail(task, GPUTRACE_E_CORRUPT, "the file's header is damaged");
}

bool saved_read(struct task *task, struct trace *trace)
{
    if (!read_file_header(task, &trace->input))
        return false;
    struct task attempt = {0};
    struct reader reader = {.task = &attempt, .trace = trace};
    size_t offset = sizeof(struct file_header), size = trace->input.size;
    while (offset < size && !reader.ended && task_running(&attempt))
        offset = read_section(&reader, offset);

    if (attempt.failed && attempt.error.status != GPUTRACE_E_CORRUPT)
        return task_fail(task, attempt.error.status, "%s", attempt.error.message);
    if (attempt.failed && trace->dispatches.count == 0)
        return task_fail(task, GPUTRACE_E_CORRUPT, "the section at byte %zu is damaged: %s", offset,
                         attempt.error.message);
    if (attempt.failed)
        return trace_note(task, &trace->damage,
                          "the section at byte %zu is damaged (%s); the rest is left out", offset,
                          attempt.error.message);
    if (!reader.ended)
        return trace_note(task, &trace->incomplete,
                          "the file is cut short at byte %zu: its writer died, or a copy did not finish",
                          size);
    return offset == size ||
           trace_note(task, &trace->damage, "byte %zu: data after the end of the trace is left out", offset);
}
