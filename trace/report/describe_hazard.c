/* There is a sentence for each kind of hazard, whose ending depends on the cause. */
#include "trace/report/describe_hazard.h"

static const char *const verbs[ACCESS_KINDS] = {
    [ACCESS_READ] = "reads",
    [ACCESS_WRITE] = "writes",
    [ACCESS_ATOMIC] = "atomically updates",
    [ACCESS_BARRIER] = "waits",
    [ACCESS_END] = "has ended",
    [ACCESS_ATOMIC_READ] = "atomically reads",
    [ACCESS_ATOMIC_STORE] = "atomically stores to",
};

/* " at softmax.comp:41", or nothing if the line is unknown. */
static struct brief at_line(struct source_line source)
{
    return source.line ? brief(" at %s", source_line_text(source).text) : (struct brief){""};
}

static void describe_bounds(const struct entry *entry, const struct hazard *hazard, struct text *out)
{
    struct brief spare;
    const char *variable = entry_tag_name(entry, &spare);
    struct brief index = value_text(&entry->value);
    switch (hazard->cause) {
    case GPUTRACE_CAUSE_SHORT_BINDING:
        text_format(out, " index %s of %s, but its binding holds only %" PRIu32, index.text, variable,
                    hazard->size);
        break;
    case GPUTRACE_CAUSE_PAST_BYTES:
        text_format(out, " %s at byte %s, but there are only %" PRIu32 " bytes", variable, index.text,
                    hazard->size);
        break;
    case GPUTRACE_CAUSE_PAST_BUFFER:
        text_format(out, " %s through a device address, at byte %s of a buffer of %" PRIu32 " bytes",
                    variable, index.text, hazard->size);
        break;
    case GPUTRACE_CAUSE_NO_BUFFER:
        text_format(out, " %s at the device address 0x%" PRIx64 ", which is in no buffer", variable,
                    (uint64_t)hazard->size << 32 | entry->value.bits[0]);
        break;
    default:
        text_format(out, " index %s of %s, whose size is %" PRIu32, index.text, variable, hazard->size);
        break;
    }
}

static const char *why_unordered(const struct entry *entry, const struct hazard *hazard)
{
    if (entry->kind == KIND_SUSPECT)
        return ", in either order: if the store comes second, the update is lost";
    switch (hazard->cause) {
    case GPUTRACE_CAUSE_WRONG_BARRIER: return ", and no barrier between orders that kind of memory";
    case GPUTRACE_CAUSE_OTHER_GROUP: return ", in another group, with no release and acquire between";
    case GPUTRACE_CAUSE_NARROW_SCOPE: return ", in another group, which the scope of the atomics leaves out";
    default: return ", with no barrier between";
    }
}

static void describe_two_dispatches(const struct entry *entry, const struct hazard *hazard, struct text *out)
{
    text_format(out, "thread %" PRIu64 " of dispatch %" PRIu32 " %s ", entry->thread, entry->dispatch->number,
                verbs[hazard->access]);
    hazard_element(entry, hazard, out);
    text_format(out, "%s and ", at_line(entry_source(entry)).text);

    const struct dispatch *other = hazard->other_dispatch;
    if (hazard->other_thread != NO_THREAD)
        text_format(out, "thread %" PRIu64 " of ", hazard->other_thread);
    if (other)
        text_format(out, "dispatch %" PRIu32, other->number);
    else
        text_add(out, "an earlier dispatch");
    if (other && other->kernel && other->module != entry->dispatch->module)
        text_format(out, " (%s)", other->kernel);
    text_format(out, " %s it%s, with no pipeline barrier between that orders them",
                verbs[hazard->other_access], at_line(hazard->other_source).text);
}

void describe_hazard(const struct entry *entry, const struct hazard *hazard, struct text *out)
{
    if (entry->kind == KIND_RACE && hazard->cause == GPUTRACE_CAUSE_OTHER_DISPATCH) {
        describe_two_dispatches(entry, hazard, out);
        return;
    }

    struct brief own_line = at_line(entry_source(entry));
    struct brief other_line = at_line(hazard->other_source);
    const char *other_verb = verbs[hazard->other_access];
    text_format(out, "thread %" PRIu64 " %s", entry->thread, verbs[hazard->access]);
    if (entry->kind == KIND_BOUNDS) {
        describe_bounds(entry, hazard, out);
        return;
    }
    if (is_divergent_barrier(hazard)) {
        text_format(out, "%s while thread %" PRIu64 " %s%s", own_line.text, hazard->other_thread, other_verb,
                    other_line.text);
        return;
    }

    text_add(out, " ");
    hazard_element(entry, hazard, out);
    if (entry->kind == KIND_UNWRITTEN) {
        text_add(out, ", which nothing has written");
        return;
    }

    /* A thread races with itself only through a cooperative matrix, whose elements any lane may move. */
    struct brief other = hazard->other_thread == entry->thread
                             ? (struct brief){"its subgroup"}
                             : brief("thread %" PRIu64, hazard->other_thread);
    text_format(out, "%s and %s %s it%s%s", own_line.text, other.text, other_verb, other_line.text,
                why_unordered(entry, hazard));
}
