/* Opens a recording's folder, finds jobs in it, and starts a new one where that harms no other file. */
#include "trace/recording/recording.h"

#include "trace/base/input.h"
#include "trace/base/output.h"
#include "trace/base/wording.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_NUMBERS_LISTED = 12 };

/* ---- Reading ---- */

typedef bool parse_function(struct task *task, const char *text, struct recording *recording);

static bool parse_file(struct task *task, const char *path, parse_function *parse,
                       struct recording *recording)
{
    char *text = read_text_file(task, path);
    if (!text)
        return false;
    bool parsed = parse(task, text, recording);
    free(text);
    return parsed || task_blame(task, path);
}

/* A link could lead out of the folder, and a pipe could block for ever. The file need not exist. */
static bool check_no_link(struct task *task, const char *folder, const char *name)
{
    struct path path = path_in(folder, name);
    struct stat status;
    if (lstat(path.text, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))
        return task_fail(task, GPUTRACE_E_CORRUPT, "%.300s must be a plain file, not a link", path.text);
    return true;
}

bool recording_open(struct task *task, const char *folder, struct recording *recording)
{
    *recording = (struct recording){.folder = folder};
    struct path path = path_in(folder, MANIFEST_NAME);
    struct stat status;
    if (stat(path.text, &status) != 0 || !S_ISREG(status.st_mode)) {
        const char *why =
            is_folder(folder) ? "it is a folder with no " MANIFEST_NAME : "there is no such folder";
        return task_fail(task, GPUTRACE_E_INVALID,
                         "%.300s is not a recording: %s. `gputrace record` makes one", folder, why);
    }

    if (!check_no_link(task, folder, MANIFEST_NAME) ||
        !parse_file(task, path.text, manifest_parse, recording))
        return false;

    struct path journal = path_in(folder, JOURNAL_NAME);
    if (recording->is_finished || lstat(journal.text, &status) != 0)
        return true;
    return check_no_link(task, folder, JOURNAL_NAME) &&
           parse_file(task, journal.text, journal_parse, recording);
}

void recording_free(struct recording *recording)
{
    for (size_t i = 0; i < recording->jobs.count; i++) {
        job_unload(&recording->jobs.items[i]);
        job_free(&recording->jobs.items[i]);
    }
    free(recording->jobs.items);
    free(recording->incomplete);
    *recording = (struct recording){0};
}

static struct job *find_job(const struct recording *recording, uint64_t number)
{
    assert(recording->jobs.items || recording->jobs.count == 0);
    if (number == ANY_JOB && recording->jobs.count == 1)
        return &recording->jobs.items[0];
    for (size_t i = 0; i < recording->jobs.count; i++)
        if (recording->jobs.items[i].number == number)
            return &recording->jobs.items[i];
    return NULL;
}

static void fail_no_such_job(struct task *task, const struct recording *recording, uint64_t number)
{
    char known[200] = "";
    for (size_t i = 0; i < MIN(recording->jobs.count, MAX_NUMBERS_LISTED); i++)
        append_to(known, sizeof known, "%s%" PRIu32, i > 0 ? ", " : "", recording->jobs.items[i].number);
    if (recording->jobs.count > MAX_NUMBERS_LISTED)
        append_to(known, sizeof known, ", ...");

    struct brief problem = number == ANY_JOB ? brief("say which dispatch, %s", phrase(PHRASE_GIVE_DISPATCH))
                                             : brief("dispatch %" PRIu64 " was not recorded", number);
    task_fail(task, GPUTRACE_E_INVALID, "%s. The recording has %s", problem.text, *known ? known : "none");
}

struct job *recording_job(struct task *task, const struct recording *recording, uint64_t number)
{
    struct job *job = find_job(recording, number);
    if (!job) {
        fail_no_such_job(task, recording, number);
        return NULL;
    }
    if (job->skipped) {
        task_fail(task, GPUTRACE_E_INVALID, "dispatch %" PRIu32 " could not be recorded: %.300s", job->number,
                  job->skipped);
        return NULL;
    }
    return job;
}

/* ---- Making ---- */

static bool has_files(const char *folder)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return false;
    const struct dirent *item = readdir(listing);
    while (item && (strcmp(item->d_name, ".") == 0 || strcmp(item->d_name, "..") == 0))
        item = readdir(listing);
    bool found = item != NULL;
    closedir(listing);
    return found;
}

bool has_our_manifest(const char *folder)
{
    struct path path = path_in(folder, MANIFEST_NAME);
    struct stat status;
    FILE *file = stat(path.text, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path.text, "re") : NULL;
    if (!file)
        return false;
    bool is_ours = false;
    char *line = NULL;
    size_t room = 0;
    while (!is_ours && getline(&line, &room, file) >= 0)
        is_ours = strstr(line, "\"" MANIFEST_FORMAT "\"") != NULL;
    free(line);
    fclose(file);
    return is_ours;
}

static bool check_new_folder(struct task *task, const char *folder)
{
    if (access(folder, F_OK) == 0)
        return task_fail(task, GPUTRACE_E_INVALID,
                         "%.300s is a file, and a recording is a folder: name another", folder);
    if (mkdir(folder, 0777) != 0 || rmdir(folder) != 0)
        return task_fail(task, GPUTRACE_E_IO, "cannot make %.300s: %s", folder, strerror(errno));
    return true;
}

bool recording_check_folder(struct task *task, const char *folder)
{
    if (!is_folder(folder))
        return check_new_folder(task, folder);
    if (!has_our_manifest(folder) && has_files(folder))
        return task_fail(task, GPUTRACE_E_INVALID,
                         "%.300s holds other files: name a new folder, or an old recording to replace",
                         folder);
    if (!check_no_link(task, folder, MANIFEST_NAME) || !check_no_link(task, folder, BLOB_FOLDER))
        return false;
    return check_writable(task, path_in(folder, MANIFEST_NAME).text);
}

bool recording_create(struct task *task, const char *folder)
{
    mkdir(folder, 0777); /* if it is still missing, writing the manifest says so */
    return manifest_create(task, folder) && blobs_reset(task, folder);
}

void recording_remove(const char *folder)
{
    blobs_reset(&(struct task){0}, folder);
    rmdir(path_in(folder, BLOB_FOLDER).text);
    unlink(path_in(folder, MANIFEST_NAME).text);
    unlink(path_in(folder, JOURNAL_NAME).text);
    rmdir(folder);
}
