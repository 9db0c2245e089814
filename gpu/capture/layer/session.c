#include "gpu/capture/layer/harvest.h"
#include "gpu/spirv/passes/rewrite.h"
#include "trace/base/wording.h"
#include "trace/query/filter.h"

#include <unistd.h>

enum { MAX_NOTES = 200 };

static struct {
    struct spool spool;
    bool joined;
    pid_t pid;
    struct symbols *tag_files;
    struct filter *only;
    pthread_mutex_t lock;
    struct map notes;
} session = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* For a program that never destroys its device. A forked child has copies of our state, but none of the work.
 */
static void at_exit(void)
{
    if (getpid() == session.pid)
        for_each_device(harvest_and_stop);
}

static void join(void)
{
    use_command_line_wording();
    struct task task = {0};
    if (!(session.joined = spool_join(&task, &session.spool)))
        return;
    const struct spool_state *state = session.spool.state;
    session.pid = getpid();
    session.tag_files = allocate(&task, state->tag_files, sizeof *session.tag_files);
    for (uint32_t i = 0; i < state->tag_files && task_running(&task); i++) {
        char path[sizeof session.spool.folder + 32];
        snprintf(path, sizeof path, "%s/%" PRIu32 ".tags.json", session.spool.folder, i);
        symbols_load(&task, path, &session.tag_files[i]);
    }
    locale_t programs = uselocale(neutral_locale());
    session.only = *state->only ? filter_parse(&task, state->only, NULL) : NULL;
    uselocale(programs);
    session.joined = session_check(&task) && atexit(at_exit) == 0;
}

bool session_join(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, join);
    return session.joined;
}

struct spool_state *session_state(void)
{
    return session.spool.state;
}

struct spool *session_lock(void)
{
    pthread_mutex_lock(&session.lock);
    return &session.spool;
}

void session_unlock(void)
{
    pthread_mutex_unlock(&session.lock);
}

void session_note(const char *format, ...)
{
    char note[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note, sizeof note, format, arguments);
    va_end(arguments);
    struct task task = {0};
    struct spool *spool = session_lock();
    spool->state->has_remarks = true;
    if (map_get(&session.notes, string_key(note)) == MAP_ABSENT && session.notes.count <= MAX_NOTES &&
        map_put(&task, &session.notes, string_key(note), 0))
        spool_add_info(&task, spool, "note",
                       session.notes.count > MAX_NOTES ? "more notes were left out" : note);
    session_unlock();
    session_check(&task);
}

bool session_check(const struct task *task)
{
    static atomic_flag told = ATOMIC_FLAG_INIT;
    if (task->failed && !atomic_flag_test_and_set(&told) && !*session_state()->error)
        snprintf(session_state()->error, sizeof session_state()->error, "the layer failed: %.480s",
                 task->error.message);
    return !task->failed;
}

void *layer_allocate(size_t count, size_t size)
{
    struct task task = {0};
    void *block = allocate(&task, count, size);
    session_check(&task);
    return block;
}

bool session_symbols_for(struct task *task, const uint32_t *words, size_t count, struct symbols *symbols)
{
    uint32_t files = session_state()->tag_files, best = 0;
    for (uint32_t i = 1; i < files; i++)
        if (spirv_count_tags(words, count, &session.tag_files[i]) >
            spirv_count_tags(words, count, &session.tag_files[best]))
            best = i;
    for (uint32_t i = 0; i < files; i++)
        symbols_merge(task, symbols, &session.tag_files[(best + i) % files], false);
    return task_running(task);
}

const struct filter *session_only(void)
{
    return session.only;
}
