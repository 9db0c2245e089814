/* The parts of an error message that depend on who reads it. A user of the programs knows a setting as a
 * flag, such as --size; a caller of the library knows it as a field of an options struct, such as `size`. */
#pragma once

enum phrase {
    /* The names of settings. */
    PHRASE_SIZE,
    PHRASE_GROUP_SIZE,
    PHRASE_PATTERN,
    PHRASE_LAYOUT,
    PHRASE_HOST_FILTER,
    PHRASE_MAX_ENTRIES,

    /* What to do about an error. */
    PHRASE_GIVE_SIZE,
    PHRASE_GIVE_GROUP_SIZE,
    PHRASE_GIVE_PATTERN,
    PHRASE_GIVE_BINDING,
    PHRASE_GIVE_DISPATCH,
    PHRASE_GIVE_TAG,
    PHRASE_NARROW_SELECTION,
    PHRASE_NARROW_GRID,
    PHRASE_RECORD_LESS,
    PHRASE_LOG_FEWER_THREADS,
    PHRASE_DUMP_UNFOLDED,

    /* Whole sentences. */
    PHRASE_ALL_EXCLUDED,
    PHRASE_COUNT
};

/* Worded for a caller of the library, unless use_command_line_wording() has been called. */
const char *phrase(enum phrase phrase);

/* The programs and the layer call this once, before they start a thread. Each is linked with its own copy of
 * this code, so it never affects libgputrace in the same process. */
void use_command_line_wording(void);
