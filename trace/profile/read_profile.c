/* Tells a profile from a log by the words near its start, and hands its text to the right parser. */
#include "trace/base/text.h"
#include "trace/profile/listing.h"
#include "trace/profile/source_page.h"

#include <ctype.h>

enum { BYTES_SAMPLED = 16384 };

/* The start of a text in a form that a spreadsheet does not change: in lower case, with commas for
 * delimiters, and without blanks, quotes or anything beyond ASCII. Every line, the first too, follows a line
 * feed. */
struct sample {
    char text[1 + BYTES_SAMPLED + 1];
};

static void take_sample(const char *text, struct sample *sample)
{
    char *out = sample->text;
    *out++ = '\n';
    for (size_t i = 0; i < BYTES_SAMPLED && text[i]; i++) {
        uint8_t byte = (uint8_t)text[i];
        bool is_indent = byte == '\t' && out[-1] == '\n';
        if (byte == '\r' || byte == '\n')
            *out++ = '\n';
        else if (byte == ';' || (byte == '\t' && !is_indent))
            *out++ = ',';
        else if (byte > ' ' && byte < 0x80 && byte != '"')
            *out++ = (char)tolower(byte);
    }
    *out = '\0';
}

static bool has_any(const struct sample *sample, const char *const *marks, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strstr(sample->text, marks[i]))
            return true;
    return false;
}

static bool is_listing(const struct sample *sample)
{
    static const char *const marks[] = {"\n/*0000*/", "\ncodeforsm_", "\n.target,sm_"};
    return has_any(sample, marks, COUNT_OF(marks));
}

/* Any page will do, so that the parser can say what is wrong with the others. */
static bool is_nsight_page(const struct sample *sample)
{
    static const char *const marks[] = {"\nkernelname,",  "\nfunctionname,", ",warpstallsampling(",
                                        ",samplingdata(", ",liveregisters,", ",processid,processname,",
                                        "address,source"};
    return has_any(sample, marks, COUNT_OF(marks));
}

bool is_ncu_report(const struct input *input)
{
    static const char magic[] = "NVR"; /* with its NUL */
    return input->size >= sizeof magic && memcmp(input->bytes, magic, sizeof magic) == 0;
}

bool profile_recognises(const struct input *input)
{
    if (input->size == 0)
        return false;
    if (is_ncu_report(input))
        return true;

    /* What cannot be decoded is no profile, and the next reader will say why. */
    struct task quiet = {0};
    struct input start = {.bytes = input->bytes, .size = MIN(input->size, BYTES_SAMPLED)};
    char *text = decode_text(&quiet, &start);
    if (!text)
        return false;
    struct sample sample;
    take_sample(text, &sample);
    free(text);
    return is_nsight_page(&sample) || is_listing(&sample);
}

static void parse_text(struct task *task, char *text, struct profile *profile)
{
    struct sample sample;
    take_sample(text, &sample);
    profile->is_listing = is_listing(&sample);
    for (unsigned reason = 0; reason_info(reason).name; reason++)
        append_to(profile->reasons[reason], REASON_NAME_SIZE, "%s", reason_info(reason).name);

    struct profile_builder builder = {
        .task = task, .profile = profile, .rest = text, .line_end = strchr(text, '\n') ? '\n' : '\r'};
    if (profile->is_listing)
        read_listing(&builder);
    else
        read_source_page(&builder);
    if (!task_running(task))
        return;

    finish_profile(profile);
    if (profile->kernels.count == 0)
        task_fail(task, GPUTRACE_E_CORRUPT, "it has no instructions: export them with `%s`",
                  profile->is_listing ? "cuobjdump -sass PROGRAM" : "ncu -i REPORT " EXPORT_OPTIONS);
}

bool profile_read(struct task *task, const char *name, const struct input *input, struct profile *profile)
{
    *profile = (struct profile){.name = copy_string(task, name)};
    char *text = decode_text(task, input);
    if (text)
        parse_text(task, text, profile);
    free(text);

    if (!task_running(task))
        return task_blame(task, name);
    return true;
}
