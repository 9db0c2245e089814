/* Writes a saved trace. The selected records of each dispatch are packed into whole blocks, leaving out torn
 * ones and translating metal-debug's.
 *
 * A failed write stops the output's task, after which nothing more is written, so most functions here check
 * only once, at their end. */
#include "trace/base/checksum.h"
#include "trace/base/output.h"
#include "trace/format/binary/saved.h"
#include "trace/model/health.h"
#include "trace/model/scan.h"

#define PRODUCER "gputrace " GPUTRACE_VERSION

enum { MAX_PENDING_SLOTS = 256 * BLOCK_SLOTS };

/* ---- Packing records into blocks ---- */

/* The checksums come before the slots in the file, so that a cut file can still be verified. So as not to
 * hold the slots in memory, the packer makes two passes: one takes the checksums, and one writes. */
struct packer {
    struct task *task;
    struct trace *trace;
    const struct dispatch *dispatch;
    const uint64_t *selection;

    struct output *output;    /* NULL on the first pass */
    LIST(uint64_t) checksums; /* of each block; filled by the first pass */
    uint64_t total;           /* slots that this pass has emitted */

    struct slot *block; /* room for the block that is being filled */
    size_t filled;

    const struct slot *pending; /* emitted blocks that are neighbours in memory, to go out in one write */
    size_t pending_count;
};

static void write_pending(struct packer *packer)
{
    if (packer->pending_count > 0)
        output_write(packer->output, packer->pending, packer->pending_count * sizeof(struct slot));
    packer->pending_count = 0;
}

/* Checksums or writes one block, which must stay as it is until write_pending(). */
static void emit_block(struct packer *packer, const struct slot *slots, size_t count)
{
    packer->total += count;
    if (!packer->output) {
        (void)LIST_PUSH(packer->task, &packer->checksums, checksum(slots, count * sizeof *slots));
        return;
    }

    bool extends_pending = packer->pending_count > 0 && packer->pending_count < MAX_PENDING_SLOTS &&
                           packer->pending + packer->pending_count == slots;
    if (!extends_pending) {
        write_pending(packer);
        packer->pending = slots;
    }
    packer->pending_count += count;
}

/* Emits the block that is being filled, so that its room can be used again. */
static void flush_block(struct packer *packer)
{
    if (packer->filled > 0)
        emit_block(packer, packer->block, packer->filled);
    write_pending(packer);
    packer->filled = 0;
}

static void pack_slot(struct packer *packer, struct slot slot)
{
    packer->block[packer->filled++] = slot;
    if (packer->filled == BLOCK_SLOTS)
        flush_block(packer);
}

static void pack_record(struct packer *packer, const struct block *source, uint32_t i)
{
    const struct dispatch *dispatch = source->dispatch;
    uint32_t position = source->position + i;
    struct slot head = block_slot(source, i);
    pack_slot(packer, head);

    /* One of metal-debug's entries has room for any tag, but in our layout a large one takes a slot more. */
    if (dispatch->metal && slot_tag(head) == GPUTRACE_TAG_MASK)
        pack_slot(packer, (struct slot){.group = tag_at(dispatch, position),
                                        .label = make_label(0, GPUTRACE_ROLE_IDENTITY, KIND_MORE)});

    uint32_t continuations = continuation_count(dispatch, position);
    for (uint32_t n = 1; n <= continuations; n++)
        pack_slot(packer, source->raw[i + n]);
}

/* Whether a block of the source is exactly the next block of the file, and so need not be copied. */
static bool can_pass_through(const struct packer *packer, const struct block *source)
{
    if (packer->selection || packer->filled > 0 || source->dispatch->metal)
        return false;
    if (source->survey->entries != BLOCK_SLOTS || !source->survey->simple)
        return false;
    return continuation_count(source->dispatch, source->position + BLOCK_SLOTS - 1) == 0;
}

/* Makes one pass. */
static bool pack_dispatch(struct packer *packer)
{
    const struct dispatch *dispatch = packer->dispatch;
    packer->total = 0;
    for (uint32_t number = 0; number < dispatch_blocks(dispatch) && task_running(packer->task); number++) {
        task_advance(packer->task, 1);
        struct block source;
        if (!block_load(packer->trace, dispatch->first_block + number, packer->selection, &source))
            continue;

        if (can_pass_through(packer, &source)) {
            emit_block(packer, source.raw, BLOCK_SLOTS);
        } else {
            FOR_EACH_ENTRY (i, &source)
                pack_record(packer, &source, i);
        }
    }
    flush_block(packer);
    return task_running(packer->task);
}

/* ---- Sections ---- */

static bool write_section_header(struct output *output, const char *name, uint64_t size, uint64_t payload_sum)
{
    /* Release 0.1.0 does not know these, and can do without them. */
    uint32_t flags = strcmp(name, "CODE") == 0 || strcmp(name, "STEP") == 0 ? 0 : SECTION_REQUIRED;
    struct section_header header = {.flags = flags, .size = size, .payload_sum = payload_sum};
    assert(strlen(name) == sizeof header.name);
    memcpy(header.name, name, sizeof header.name);
    header.header_sum = checksum(&header, offsetof(struct section_header, header_sum));
    return output_write(output, &header, sizeof header);
}

static bool write_section(struct output *output, const char *name, const void *payload, size_t size)
{
    static const uint8_t padding[SECTION_ALIGNMENT];
    write_section_header(output, name, size, checksum(payload, size));
    output_write(output, payload, size);
    return output_write(output, padding, round_up(size, SECTION_ALIGNMENT) - size);
}

/* Writes an array as a section, unless it is empty. */
static void write_records(struct output *output, const char *name, const void *records, size_t count,
                          size_t record_size)
{
    if (count > 0)
        write_section(output, name, records, count * record_size);
}

/* Writes the text as a section, and frees it. */
static bool write_text(struct output *output, const char *name, struct text *text)
{
    if (text->failed)
        task_out_of_memory(output->task);
    else
        write_section(output, name, text->bytes, text->length);
    text_free(text);
    return task_running(output->task);
}

bool saved_write_info(struct output *output, const char *key, const char *value)
{
    struct json json = {0};
    json_open(&json, NULL, '{');
    json_string(&json, key, value);
    json_close(&json, '}');
    return write_text(output, "INFO", &json.text);
}

bool saved_write_symbols(struct output *output, const struct symbols *symbols)
{
    struct json json = {0};
    symbols_write(&json, symbols);
    return write_text(output, "SYMS", &json.text);
}

bool saved_write_module(struct output *output, const void *bytes, size_t size)
{
    return write_section(output, "CODE", bytes, size);
}

bool saved_write_end(struct output *output)
{
    return write_section(output, "END ", "", 0);
}

/* ---- A dispatch ---- */

static uint32_t dispatch_flags(const struct dispatch *dispatch)
{
    uint32_t flags = (uint32_t)dispatch->geometry.known << DISPATCH_KNOWLEDGE_SHIFT;
    if (dispatch->geometry.by_thread)
        flags |= DISPATCH_BY_THREAD;
    if (dispatch->silent)
        flags |= DISPATCH_SILENT;
    if (dispatch->is_array)
        flags |= DISPATCH_ARRAY;
    return flags;
}

/* The dispatch must have been surveyed, for its count of torn records. */
static void write_dispatch_header(struct output *output, const struct trace *trace,
                                  const struct dispatch *dispatch, uint32_t symbols)
{
    const struct geometry *geometry = &dispatch->geometry;
    struct dispatch_header header = {
        .subgroup_size = geometry->subgroup_size,
        .flags = dispatch_flags(dispatch),
        .symbols = symbols,
        .torn = dispatch_torn(trace, dispatch),
        .needed_slots = dispatch->needed_slots,
        .dropped_untagged = dispatch->dropped_untagged,
        .unkeyed_values = dispatch->unkeyed_values,
    };
    memcpy(header.size, geometry->size, sizeof header.size);
    memcpy(header.group_size, geometry->group_size, sizeof header.group_size);

    struct json payload = {0};
    text_append(&payload.text, (const char *)&header, sizeof header);
    if (dispatch->metadata) {
        text_add(&payload.text, dispatch->metadata);
    } else {
        json_open(&payload, NULL, '{');
        json_string(&payload, "kernel", dispatch->kernel);
        json_close(&payload, '}');
    }
    write_text(output, "DISP", &payload.text);
}

static void write_dispatch_sections(struct output *output, struct packer *packer, uint32_t symbols)
{
    /* The first pass also surveys the blocks, which the header needs. */
    const struct dispatch *dispatch = packer->dispatch;
    if (!pack_dispatch(packer))
        return;
    uint64_t slots = packer->total;

    write_dispatch_header(output, packer->trace, dispatch, symbols);
    write_records(output, "DROP", dispatch->losses.items, dispatch->losses.count, sizeof(struct loss));
    write_records(output, "STAT", dispatch->stats.items, dispatch->stats.count, sizeof(struct device_stats));
    write_records(output, "HIST", dispatch->histograms.items, dispatch->histograms.count,
                  sizeof(struct device_histogram));
    write_records(output, "STEP", dispatch->steps.header, dispatch->steps.size, 1);
    write_records(output, "SUMS", packer->checksums.items, packer->checksums.count, sizeof(uint64_t));

    write_section_header(output, "SLOT", slots * sizeof(struct slot), 0);
    packer->output = output;
    pack_dispatch(packer);
}

bool saved_write_dispatch(struct output *output, struct trace *trace, const struct dispatch *dispatch,
                          uint32_t symbols, const uint64_t *selection)
{
    struct packer packer = {
        .task = output->task, .trace = trace, .dispatch = dispatch, .selection = selection};

    /* A capture may have a great many empty dispatches, which need no room. */
    packer.block = allocate(output->task, dispatch->slot_count > 0 ? BLOCK_SLOTS : 0, sizeof(struct slot));
    if (packer.block)
        write_dispatch_sections(output, &packer, symbols);
    free(packer.checksums.items);
    free(packer.block);
    return task_running(output->task);
}

/* ---- The file ---- */

static void write_file_header(struct output *output)
{
    struct file_header header = {.version = SAVED_VERSION, .version_check = ~(uint32_t)SAVED_VERSION};
    memcpy(header.magic, SAVED_MAGIC, sizeof header.magic);
    output_write(output, &header, sizeof header);
}

bool saved_write_start(struct output *output)
{
    const struct symbols no_symbols = {0};
    write_file_header(output);
    saved_write_info(output, "producer", PRODUCER);
    return saved_write_symbols(output, &no_symbols);
}

static void write_trace_info(struct output *output, const struct trace *trace, const struct health *health)
{
    /* The copy will have no damage of its own, but must not pass for complete. */
    const char *incomplete =
        health->trouble ? "converted from a file that could be read only in part" : trace->incomplete;

    struct json json = {0};
    json_open(&json, NULL, '{');
    json_string(&json, "producer", PRODUCER);
    json_string(&json, "device", trace->device);
    json_string(&json, "only", trace->only);
    json_string(&json, "incomplete", incomplete);
    json_string(&json, "if_empty", trace->if_empty);
    json_string(&json, "watches", trace->watches);
    json_string(&json, "unwatched", trace->unwatched);
    json_unsigned(&json, "skipped_dispatches", trace->skipped_dispatches);
    json_unsigned(&json, "unreplayed_dispatches", trace->unreplayed_dispatches);
    json_bool(&json, "has_other_checks", trace->has_other_checks);
    json_close(&json, '}');
    write_text(output, "INFO", &json.text);

    for (size_t i = 0; i < trace->notes.count; i++)
        saved_write_info(output, "note", trace->notes.items[i]);
}

static void write_trace(struct output *output, struct trace *trace, const uint64_t *selection)
{
    struct task *task = output->task;
    struct health health;
    if (!trace_health(task, trace, &health))
        return;

    task_begin_phase(task, "saving", 2 * (uint64_t)trace->block_count);
    write_file_header(output);
    write_trace_info(output, trace, &health);
    for (size_t i = 0; i < trace->symbols.count && task_running(task); i++)
        saved_write_symbols(output, trace->symbols.items[i]);
    for (size_t i = 0; i < trace->modules.list.count && task_running(task); i++)
        saved_write_module(output, trace->modules.list.items[i].bytes, trace->modules.list.items[i].size);
    for (size_t i = 0; i < trace->dispatches.count && task_running(task); i++) {
        const struct dispatch *dispatch = &trace->dispatches.items[i];
        saved_write_dispatch(output, trace, dispatch, dispatch->symbols->number, selection);
    }
    saved_write_end(output);
}

bool trace_save(struct task *task, struct trace *trace, const uint64_t *selection, const char *path)
{
    struct output output;
    if (output_open(task, path, &output))
        write_trace(&output, trace, selection);
    return output_close(&output);
}
