/* Joins the spool that `gputrace capture` made, and reads the tag files and the filters that it left there.
 * They are constant from then on. */
#include "gpu/capture/layer/base/session.h"

#include "gpu/spirv/passes/rewrite.h"
#include "gpu/spirv/passes/watches.h"
#include "trace/base/wording.h"
#include "trace/query/filter.h"

#include <pthread.h>
#include <regex.h>

enum { MAX_NOTES = 200, MAX_NOTE_BYTES = 512 };

static struct {
    struct spool spool;
    struct symbols *tag_files;
    struct filter *only;
    regex_t kernel_pattern; /* if there is a --kernel */

    pthread_mutex_t lock;
    struct map notes; /* the keys of those that have been written; under `lock` */
} session = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void load_tag_files(struct task *task)
{
    uint32_t count = session_state()->tag_files;
    session.tag_files = allocate(task, count, sizeof *session.tag_files);
    for (uint32_t i = 0; i < count && task_running(task); i++)
        symbols_load(task, spool_tags_path(&session.spool, i).text, &session.tag_files[i]);
}

static void parse_only(struct task *task)
{
    const char *text = session_state()->only;
    if (!*text)
        return;
    locale_t program_locale = uselocale(neutral_locale());
    session.only = filter_parse(task, text, NULL);
    uselocale(program_locale);
}

static void compile_kernel_pattern(struct task *task)
{
    const char *text = session_state()->choice.kernel;
    if (*text && regcomp(&session.kernel_pattern, text, REG_EXTENDED | REG_NOSUB) != 0)
        task_fail(task, GPUTRACE_E_INVALID, "--kernel %s is not a regular expression", text);
}

bool session_join(void)
{
    struct task task = {0};
    use_command_line_wording();
    if (!spool_join(&task, &session.spool))
        return false;
    load_tag_files(&task);
    parse_only(&task);
    compile_kernel_pattern(&task);
    return session_check(&task);
}

/* ---- Settings ---- */

struct spool_state *session_state(void)
{
    return session.spool.state;
}

bool session_records(void)
{
    return spool_is_recording(session_state());
}

bool session_watches_dispatch_order(void)
{
    return (session_state()->watches & WATCH_RACES) && !session_records();
}

bool session_reads_logs(void)
{
    return !session_records() || session_state()->recording.on_finding;
}

bool session_chooses_kernel(const char *name)
{
    if (!*session_state()->choice.kernel || strcmp(name, UNKNOWN_KERNEL) == 0)
        return true;
    return regexec(&session.kernel_pattern, name, 0, NULL, 0) == 0;
}

const char *session_folder(void)
{
    return session.spool.folder;
}

const struct filter *session_only(void)
{
    return session.only;
}

bool session_symbols_for(struct task *task, const uint32_t *words, size_t count, struct symbols *symbols)
{
    uint32_t files = session_state()->tag_files;
    uint32_t best = 0;
    for (uint32_t i = 1; i < files; i++) {
        size_t matches = spirv_count_tags(words, count, &session.tag_files[i]);
        if (matches > spirv_count_tags(words, count, &session.tag_files[best]))
            best = i;
    }

    for (uint32_t i = 0; i < files; i++)
        symbols_merge(task, symbols, &session.tag_files[(best + i) % files], false);
    return task_running(task);
}

/* ---- The trace ---- */

struct spool *session_lock(void)
{
    pthread_mutex_lock(&session.lock);
    return &session.spool;
}

void session_unlock(void)
{
    pthread_mutex_unlock(&session.lock);
}

/* Needs the session's lock. */
static void write_note_once(struct task *task, struct spool *spool, const char *kind, const char *note)
{
    uint64_t key = string_key(note);
    if (session.notes.count > MAX_NOTES || map_get(&session.notes, key) != MAP_ABSENT)
        return;
    if (!map_put(task, &session.notes, key, 0))
        return;
    if (session.notes.count > MAX_NOTES)
        note = "more notes were left out";
    spool_add_info(task, spool, kind, note);
}

static void add_note(const char *kind, const char *note)
{
    struct task task = {0};
    struct spool *spool = session_lock();
    spool->state->has_remarks = true;
    write_note_once(&task, spool, kind, note);
    session_unlock();
    session_check(&task);
}

void session_note(const char *format, ...)
{
    char note[MAX_NOTE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note, sizeof note, format, arguments);
    va_end(arguments);

    add_note("note", note);
}

void session_add_notes(struct spool *spool, const struct text *lines)
{
    struct task task = {0};
    for (const char *line = text_string(lines); *line; line += strcspn(line, "\n") + 1) {
        char note[MAX_NOTE_BYTES];
        snprintf(note, sizeof note, "%.*s", (int)strcspn(line, "\n"), line);
        spool->state->has_remarks = true;
        write_note_once(&task, spool, "note", note);
    }
    session_check(&task);
}

void session_unwatched(const char *why)
{
    add_note("unwatched", why);
}

bool session_check(const struct task *task)
{
    static atomic_flag has_failed_before = ATOMIC_FLAG_INIT;
    if (!task->failed)
        return true;

    /* The flag lets only one of our threads write the error. Another process may have written one. */
    struct spool_state *state = session_state();
    if (!atomic_flag_test_and_set(&has_failed_before) && !*state->error)
        snprintf(state->error, sizeof state->error, "the layer failed: %.480s", task->error.message);
    return false;
}

void *layer_allocate(size_t count, size_t size)
{
    struct task task = {0};
    void *block = allocate(&task, count, size);
    session_check(&task);
    return block;
}
