#include "trace/base/checksum.h"
#include "trace/base/output.h"
#include "trace/format/binary/saved.h"
#include "trace/model/health.h"
#include "trace/model/scan.h"

enum { LONGEST_RUN = 256 * BLOCK_SLOTS };

/* Packs a dispatch's selected records into whole blocks. Checksums come before the slots, so that a cut file
 * can still be verified; to hold neither in memory, the packer runs twice. */
struct packer {
    struct task *task;
    struct output *output; /* NULL on the run that takes the checksums */
    LIST(uint64_t) checksums;
    uint64_t total;
    size_t count;
    struct slot *slots; /* room for a block */
    struct block source;
    const struct slot *run; /* blocks of the source that go out as they are, in one write */
    size_t run_count;
};

static void flush_run(struct packer *packer)
{
    if (packer->run_count)
        output_write(packer->output, packer->run, packer->run_count * sizeof *packer->run);
    packer->run_count = 0;
}

static void emit_block(struct packer *packer, const struct slot *slots, size_t count)
{
    packer->total += count;
    if (!packer->output) {
        (void)(count && LIST_PUSH(packer->task, &packer->checksums, checksum(slots, count * sizeof *slots)));
        return;
    }
    if (packer->run_count >= LONGEST_RUN || (packer->run_count && packer->run + packer->run_count != slots))
        flush_run(packer);
    packer->run = packer->run_count ? packer->run : slots;
    packer->run_count += count;
}

static void flush_block(struct packer *packer)
{
    emit_block(packer, packer->slots, packer->count);
    flush_run(packer);
    packer->count = 0;
}

/* Whether the block's last record has slots in the next. */
static bool continues_past(const struct block *block)
{
    return block->position - block->dispatch->base + block->count < block->dispatch->slot_count &&
           slot_kind(block->raw[block->count]) == KIND_MORE;
}

static void pack_slot(struct packer *packer, struct slot slot)
{
    packer->slots[packer->count++] = slot;
    if (packer->count == BLOCK_SLOTS)
        flush_block(packer);
}

static void pack_record(struct packer *packer, const struct block *block, uint32_t i)
{
    const struct dispatch *dispatch = block->dispatch;
    pack_slot(packer, block_slot(block, i));
    if (dispatch->metal) {
        uint32_t identity = make_label(0, GPUTRACE_ROLE_IDENTITY, KIND_MORE);
        if (slot_tag(block_slot(block, i)) == GPUTRACE_TAG_MASK)
            pack_slot(packer, (struct slot){tag_at(dispatch, block->position + i), 0, 0, identity});
        return;
    }
    uint32_t head = block->position - dispatch->base + i,
             end = MIN(dispatch->slot_count, head + MAX_RECORD_SLOTS);
    for (uint32_t at = head + 1; at < end && slot_kind(dispatch->slots[at]) == KIND_MORE; at++)
        pack_slot(packer, dispatch->slots[at]);
}

static bool pack_dispatch(struct packer *packer, struct trace *trace, const struct dispatch *dispatch,
                          const uint64_t *selection)
{
    packer->total = 0;
    for (uint32_t i = 0; i < dispatch_blocks(dispatch) && task_running(packer->task); i++) {
        const struct block *block = &packer->source;
        bool any = block_load(trace, dispatch->first_block + i, selection, &packer->source);
        if (any && !selection && !dispatch->metal && packer->count == 0 &&
            block->survey->entries == BLOCK_SLOTS && block->survey->simple && !continues_past(block))
            emit_block(packer, block->raw, BLOCK_SLOTS);
        else if (any)
            FOR_EACH_ENTRY (at, block)
                pack_record(packer, block, at);
        task_advance(packer->task, 1);
    }
    flush_block(packer);
    return task_running(packer->task);
}

static bool write_section_header(struct output *output, const char *name, uint64_t size, uint64_t payload_sum)
{
    struct section_header header = {.flags = SECTION_REQUIRED, .size = size, .payload_sum = payload_sum};
    memcpy(header.name, name, sizeof header.name);
    header.header_sum = checksum(&header, offsetof(struct section_header, header_sum));
    return output_write(output, &header, sizeof header);
}

static bool write_section(struct output *output, const char *name, const void *payload, size_t size)
{
    static const uint8_t padding[SECTION_ALIGNMENT];
    return write_section_header(output, name, size, checksum(payload, size)) &&
           output_write(output, payload, size) &&
           output_write(output, padding, round_up(size, SECTION_ALIGNMENT) - size);
}

#define WRITE_RECORDS(output, name, list)                                                                    \
    (!(list)->count || write_section(output, name, (list)->items, (list)->count * sizeof *(list)->items))

/* Writes the text as a section, and frees it. */
static bool write_text(struct output *output, const char *name, struct text *text)
{
    bool ok = text->failed ? task_out_of_memory(output->task)
                           : write_section(output, name, text->bytes, text->length);
    text_free(text);
    return ok;
}

static bool write_info(struct output *output, const struct trace *trace, const struct health *health)
{
    struct json json = {0};
    json_open(&json, NULL, '{');
    json_string(&json, "producer", "gputrace " GPUTRACE_VERSION);
    json_string(&json, "device", trace->device);
    json_string(&json, "only", trace->only);
    json_string(&json, "incomplete",
                health->trouble ? "converted from a file that could be read only in part"
                                : trace->incomplete);
    json_string(&json, "if_empty", trace->if_empty);
    json_close(&json, '}');
    bool ok = write_text(output, "INFO", &json.text);
    for (size_t i = 0; ok && i < trace->notes.count; i++)
        ok = saved_write_info(output, "note", trace->notes.items[i]);
    return ok;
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

static bool write_dispatch_header(struct output *output, const struct trace *trace,
                                  const struct dispatch *dispatch, uint32_t symbols)
{
    const struct geometry *geometry = &dispatch->geometry;
    uint64_t torn = 0;
    for (uint32_t i = 0; i < dispatch_blocks(dispatch); i++)
        torn += trace->surveys[dispatch->first_block + i].torn;
    struct dispatch_header header = {
        .subgroup_size = geometry->subgroup_size,
        .flags = (geometry->by_thread ? DISPATCH_BY_THREAD : 0) | (dispatch->silent ? DISPATCH_SILENT : 0) |
                 (dispatch->is_array ? DISPATCH_ARRAY : 0) | geometry->known << DISPATCH_KNOWLEDGE_SHIFT,
        .symbols = symbols,
        .torn = add_saturating(dispatch->torn_earlier, torn - MIN(torn, dispatch->blank_slots)),
        .needed_slots = dispatch->needed_slots,
        .dropped_untagged = dispatch->dropped_untagged,
        .unkeyed_values = dispatch->unkeyed_values,
    };
    memcpy(header.size, geometry->size, sizeof header.size);
    memcpy(header.group_size, geometry->group_size, sizeof header.group_size);

    struct json json = {0};
    text_append(&json.text, (const char *)&header, sizeof header);
    if (dispatch->metadata) {
        text_add(&json.text, dispatch->metadata);
    } else {
        json_open(&json, NULL, '{');
        json_string(&json, "kernel", dispatch->kernel);
        json_close(&json, '}');
    }
    return write_text(output, "DISP", &json.text);
}

/* The checksums take a run of the packer, which also surveys the blocks that the header tells of. */
static bool write_packed(struct output *output, struct packer *packer, struct trace *trace,
                         const struct dispatch *dispatch, uint32_t symbols, const uint64_t *selection)
{
    if (!pack_dispatch(packer, trace, dispatch, selection) ||
        !write_dispatch_header(output, trace, dispatch, symbols) ||
        !WRITE_RECORDS(output, "DROP", &dispatch->losses) ||
        !WRITE_RECORDS(output, "STAT", &dispatch->stats) ||
        !WRITE_RECORDS(output, "HIST", &dispatch->histograms) ||
        !WRITE_RECORDS(output, "SUMS", &packer->checksums))
        return false;
    packer->output = output;
    return write_section_header(output, "SLOT", packer->total * sizeof(struct slot), 0) &&
           pack_dispatch(packer, trace, dispatch, selection);
}

bool saved_write_dispatch(struct output *output, struct trace *trace, const struct dispatch *dispatch,
                          uint32_t symbols, const uint64_t *selection)
{
    struct packer packer = {
        .task = output->task,
        .slots = allocate(output->task, dispatch->slot_count ? BLOCK_SLOTS : 0, sizeof(struct slot))};
    bool ok = packer.slots && write_packed(output, &packer, trace, dispatch, symbols, selection);
    free(packer.checksums.items);
    free(packer.slots);
    return ok;
}

static bool write_file_header(struct output *output)
{
    struct file_header header = {.version = SAVED_VERSION, .version_check = ~(uint32_t)SAVED_VERSION};
    memcpy(header.magic, SAVED_MAGIC, sizeof header.magic);
    return output_write(output, &header, sizeof header);
}

bool saved_write_start(struct output *output)
{
    return write_file_header(output) && saved_write_info(output, "producer", "gputrace " GPUTRACE_VERSION) &&
           saved_write_symbols(output, &(struct symbols){0});
}

bool saved_write_end(struct output *output)
{
    return write_section(output, "END ", "", 0);
}

static bool write_trace(struct output *output, struct trace *trace, const uint64_t *selection)
{
    struct health health;
    bool ok = trace_health(output->task, trace, &health) && write_file_header(output) &&
              write_info(output, trace, &health);
    task_begin_phase(output->task, "saving", 2 * (uint64_t)trace->block_count);
    for (size_t i = 0; ok && i < trace->symbols.count; i++)
        ok = saved_write_symbols(output, trace->symbols.items[i]);
    for (size_t i = 0; ok && i < trace->dispatches.count; i++)
        ok = saved_write_dispatch(output, trace, &trace->dispatches.items[i],
                                  trace->dispatches.items[i].symbols->number, selection);
    return ok && saved_write_end(output);
}

bool trace_save(struct task *task, struct trace *trace, const uint64_t *selection, const char *path)
{
    struct output output;
    if (output_open(task, path, &output))
        write_trace(&output, trace, selection);
    return output_close(&output);
}
