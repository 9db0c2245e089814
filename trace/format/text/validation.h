/* The parser of debugPrintfEXT messages, as the Vulkan validation layer reports them. */
#pragma once

#include "trace/format/text/log.h"

/* Each message's id holds this. */
#define VALIDATION_MESSAGE_MARK "DEBUG-PRINTF"

/* A message's details may follow on later lines, so it is held until the next one begins. All zeros to begin
 * with. */
struct validation {
    bool started;       /* some line has had a message's id */
    struct text prefix; /* what came before that id, such as a time, which later lines may repeat */

    /* The message that is being held. */
    bool pending;
    bool awaiting_text; /* its text is still to come */
    bool open_ended;    /* nothing has followed its text, so that may be cut short */
    struct text message;
    uint64_t text_line;
    struct origin origin;
    uint32_t site;
    uint64_t command_buffer, dispatch_index;

    bool had_thread, had_site; /* the message before it did */

    /* Scratch. */
    struct text format;
    LIST(struct number) numbers;
};

/* It may write over the line. */
enum line_result read_validation_line(struct log *log, struct validation *state, char *line);

/* Adds the last message, unless that was cut short, and frees the state. */
void validation_finish(struct log *log, struct validation *state);

/* Returns whether the line is the layer's warning that its buffer overflowed, and notes it if so. */
bool note_lost_messages(struct log *log, const char *line);
