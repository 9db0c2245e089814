#include "trace/base/checksum.h"
#include "trace/base/output.h"
#include "trace/format/saved.h"
#include "trace/model/health.h"
#include "trace/model/scan.h"

/* Packs a dispatch's selected records into whole blocks. Checksums come before the slots, so that a cut file
 * can still be verified; to hold neither in memory, the packer runs twice. */
struct packer {
    struct task *task;
    struct output *output; /* NULL on the run that takes the checksums */
    LIST(uint64_t) checksums;
    uint64_t total;
    size_t count;
    struct slot slots[BLOCK_SLOTS];
    struct block source;
};

static void flush_block(struct packer *packer)
{
    size_t size = packer->count * sizeof(struct slot);
    if (packer->output)
        output_write(packer->output, packer->slots, size);
    else if (size)
        (void)LIST_PUSH(packer->task, &packer->checksums, checksum(packer->slots, size));
    packer->total += packer->count;
    packer->count = 0;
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
        if (block_load(trace, dispatch->first_block + i, selection, &packer->source))
            FOR_EACH_ENTRY (at, &packer->source)
                pack_record(packer, &packer->source, at);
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
    json_close(&json, '}');
    return write_text(output, "INFO", &json.text);
}

static bool write_dispatch_header(struct output *output, const struct trace *trace,
                                  const struct dispatch *dispatch)
{
    const struct geometry *geometry = &dispatch->geometry;
    uint64_t torn = 0;
    for (uint32_t i = 0; i < dispatch_blocks(dispatch); i++)
        torn += trace->surveys[dispatch->first_block + i].torn;
    struct dispatch_header header = {
        .subgroup_size = geometry->subgroup_size,
        .flags = (geometry->by_thread ? DISPATCH_BY_THREAD : 0) | (dispatch->silent ? DISPATCH_SILENT : 0),
        .symbols = dispatch->symbols->number,
        .torn = add_saturating(dispatch->torn_earlier, torn - MIN(torn, dispatch->blank_slots)),
        .needed_slots = dispatch->needed_slots,
        .dropped_untagged = dispatch->dropped_untagged,
        .values_unplaced = dispatch->values_unplaced,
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

static bool write_dispatch(struct output *output, struct packer *packer, struct trace *trace,
                           const struct dispatch *dispatch, const uint64_t *selection)
{
    packer->output = NULL;
    packer->checksums.count = 0;
    if (!write_dispatch_header(output, trace, dispatch) ||
        !WRITE_RECORDS(output, "DROP", &dispatch->losses) ||
        !WRITE_RECORDS(output, "STAT", &dispatch->stats) ||
        !WRITE_RECORDS(output, "HIST", &dispatch->histograms) ||
        !pack_dispatch(packer, trace, dispatch, selection) ||
        !WRITE_RECORDS(output, "SUMS", &packer->checksums))
        return false;
    packer->output = output;
    return write_section_header(output, "SLOT", packer->total * sizeof(struct slot), 0) &&
           pack_dispatch(packer, trace, dispatch, selection);
}

static bool write_trace(struct output *output, struct packer *packer, struct trace *trace,
                        const uint64_t *selection)
{
    struct file_header header = {.version = SAVED_VERSION, .version_check = ~(uint32_t)SAVED_VERSION};
    memcpy(header.magic, SAVED_MAGIC, sizeof header.magic);
    struct health health;
    bool ok = trace_health(output->task, trace, &health) && output_write(output, &header, sizeof header) &&
              write_info(output, trace, &health);

    task_begin_phase(output->task, "saving", 2 * (uint64_t)trace->block_count);
    for (size_t i = 0; ok && i < trace->symbols.count; i++) {
        struct json json = {0};
        symbols_write(&json, trace->symbols.items[i]);
        ok = write_text(output, "SYMS", &json.text);
    }
    for (size_t i = 0; ok && i < trace->dispatches.count; i++)
        ok = write_dispatch(output, packer, trace, &trace->dispatches.items[i], selection);
    return ok && write_section(output, "END ", "", 0);
}

bool trace_save(struct task *task, struct trace *trace, const uint64_t *selection, const char *path)
{
    struct packer *packer = allocate(task, 1, sizeof *packer);
    if (!packer)
        return false;
    packer->task = task;
    struct output output;
    if (output_open(task, path, &output))
        write_trace(&output, packer, trace, selection);
    free(packer->checksums.items);
    free(packer);
    return output_close(&output);
}
