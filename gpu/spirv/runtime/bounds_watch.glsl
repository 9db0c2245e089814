/* The part of runtime.comp that checks indices and device addresses. check_bounds.c adds the calls, and interface.h
 * has the layout of the table. A finding's operands are the index, the size, and what hazard_layout.h packs of the
 * kind of access and the cause. */

note noted_index;
finding bad_index_0, bad_index_1;
uint table; /* its first word, or 0 if the host gave none */

void start_bounds_watch()
{
    noted_index = NO_NOTE;
    bad_index_0 = bad_index_1 = NO_FINDING;
    table = 0u;
}

void note_index(const bool is_bad, const uint site, const uvec3 operands)
{
    steps++;
    TAKE_NOTE(noted_index, is_bad, site, operands);
}

void settle_indices()
{
    keep(bad_index_1, keep(bad_index_0, finding_of(noted_index)));
    noted_index = NO_NOTE;
}

/* ---- Descriptors ---- */

void start_table()
{
    if (gputrace_words[WATCH_AT_TABLE_WORDS] != 0u)
        table = gputrace_words[GPUTRACE_AT_SIZE] / 4u + gputrace_words[GPUTRACE_AT_SHADOW_WORDS];
}

/* Returns its size in bytes, or all ones if that is unknown; and 1 if its accesses are to be recorded. */
uvec2 look_up_descriptor(const uint descriptor)
{
    uint at = mix(0u, table + descriptor * DESCRIPTOR_WORDS, table != 0u);
    uvec2 words = mix(uvec2(0u), uvec2(gputrace_words[at], gputrace_words[at + 1u]), bvec2(table != 0u));
    return uvec2(mix(words.x, ~0u, words.x == 0u), words.y);
}

/* How many elements of an array an access can reach, if it ends at the byte `end` for the first of them. */
uint elements_within(const uint size, const uint end, const uint stride)
{
    return mix(0u, (size - end) / stride + 1u, end <= size);
}

/* ---- Device addresses ---- */

/* Moves `step` ranges on from `found`, if that one starts at or before the address. Ranges are numbered from 1. */
uint try_range(const uint ranges, const uint count, const uvec2 address, const uint found, const uint step)
{
    uint later = min(found + step, count);
    uvec2 start = gputrace_slots[ranges + later].xy;
    return mix(found, later, mix(start.y < address.y, start.x <= address.x, start.y == address.y));
}

/* A binary search, written out since some drivers charge our loops to the kernel's budget of passes. */
uint find_range(const uint ranges, const uint count, const uvec2 address)
{
#define TRY_RANGE(step) found = try_range(ranges, count, address, found, step)
    uint found = 1u;
    if (count > 16u) {
        TRY_RANGE(MAX_ADDRESS_RANGES / 2u);
        TRY_RANGE(4096u); TRY_RANGE(2048u); TRY_RANGE(1024u); TRY_RANGE(512u); TRY_RANGE(256u);
        TRY_RANGE(128u); TRY_RANGE(64u); TRY_RANGE(32u); TRY_RANGE(16u);
    }
    TRY_RANGE(8u); TRY_RANGE(4u); TRY_RANGE(2u); TRY_RANGE(1u);
    return found;
}

/* Notes an access that lies in no one buffer. Returns 1 if it may go ahead; the number of its range from 0, or
 * NO_RANGE; and its offset there. `ranges_at` is a word of the table. */
uvec3 check_address(const uint site, const uint access, const uvec2 address, const uint bytes, const uint ranges_at)
{
    const uint NEAR = 1u << 24u; /* an address so far past a buffer's end is taken to be meant for it */
    uint ranges = mix(0u, (table + ranges_at) / 4u, table != 0u);
    uvec2 heading = mix(uvec2(0u), gputrace_slots[ranges].xy, bvec2(table != 0u));
    uint found = find_range(ranges, heading.x, address);

    uvec3 range = gputrace_slots[ranges + found].xyz;
    uint offset = address.x - range.x;
    bool is_close = address.y - range.y == uint(address.x < range.x), has_any = heading.x != 0u;
    bool starts_inside = offset < range.z, fits = bytes <= range.z - offset;
    bool is_inside = has_any && is_close && starts_inside && fits;
    bool knows_all = heading.y != 0u;
    bool is_stray = knows_all && !is_inside;

    bool is_just_past = offset - min(offset, range.z) < NEAR;
    bool is_near = has_any && is_close && is_just_past;
    uvec3 past_buffer = uvec3(offset, range.z, access | (GPUTRACE_CAUSE_PAST_BUFFER << GPUTRACE_CAUSE_SHIFT));
    uvec3 in_no_buffer = uvec3(address, access | (GPUTRACE_CAUSE_NO_BUFFER << GPUTRACE_CAUSE_SHIFT));
    note_index(is_stray, site, mix(in_no_buffer, past_buffer, bvec3(is_near)));
    return uvec3(uint(!is_stray), mix(NO_RANGE, found - 1u, is_inside), offset);
}
