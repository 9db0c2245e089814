/* Finds our descendants in /proc. As a subreaper we inherit every orphan among them, so none can slip away.
 */
#include "trace/base/process_tree.h"

#include "trace/base/clock.h"
#include "trace/base/map.h"

#include <dirent.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

enum {
    GRACE_SECONDS = 2,    /* between SIGTERM and SIGKILL */
    PATIENCE_SECONDS = 5, /* after that, for a process that is stuck in a driver or is not ours to kill */
    POLL_MICROSECONDS = 10000
};

/* ---- Listing ---- */

/* Reads "PID (NAME) STATE PARENT ...", where the name may hold any byte. False if the process has ended. */
static bool read_process(pid_t pid, struct process *process)
{
    enum { THREADS_AFTER_PARENT = 16 }; /* how many fields on */
    FILE *file = fopen(brief("/proc/%d/stat", (int)pid).text, "r");
    if (!file)
        return false;
    char line[512];
    line[fread(line, 1, sizeof line - 1, file)] = '\0';
    fclose(file);

    const char *name = strchr(line, '(');
    char *rest = strrchr(line, ')');
    if (!name || !rest || strlen(rest) < strlen(") S "))
        return false;
    *process = (struct process){.pid = pid};
    snprintf(process->name, sizeof process->name, "%.*s", (int)(rest - name - 1), name + 1);
    bool is_zombie = rest[2] == 'Z' || rest[2] == 'X';
    process->parent = (pid_t)strtol(rest + strlen(") S "), &rest, 10);

    /* It also shows as a zombie if only its first thread has ended. */
    long threads = 0;
    for (int field = 0; field < THREADS_AFTER_PARENT; field++)
        threads = strtol(rest, &rest, 10);
    return !is_zombie || threads > 1;
}

static process_list list_all_processes(struct task *task)
{
    process_list all = {0};
    DIR *folder = opendir("/proc");
    if (!folder)
        return all;
    for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder)) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        struct process process;
        if (pid > 0 && read_process(pid, &process))
            (void)LIST_PUSH(task, &all, process);
    }
    closedir(folder);
    return all;
}

static bool is_outsider(const struct process_tree *tree, pid_t pid)
{
    for (size_t i = 0; i < tree->outsiders.count; i++)
        if (tree->outsiders.items[i].pid == pid)
            return true;
    return false;
}

/* Each round adds the children of those found so far. If memory runs out, the list is short. */
static process_list list_members(const struct process_tree *tree)
{
    struct task task = {0};
    process_list all = list_all_processes(&task);
    process_list members = {0};
    struct map found = {0};
    bool has_grown = map_put(&task, &found, (uint64_t)getpid(), 0);
    while (has_grown) {
        has_grown = false;
        for (size_t i = 0; i < all.count; i++) {
            const struct process *process = &all.items[i];
            bool is_new = map_get(&found, (uint64_t)process->pid) == MAP_ABSENT;
            bool has_parent_in_tree = map_get(&found, (uint64_t)process->parent) != MAP_ABSENT;
            if (is_new && has_parent_in_tree && !is_outsider(tree, process->pid))
                has_grown =
                    map_put(&task, &found, (uint64_t)process->pid, 0) && LIST_PUSH(&task, &members, *process);
        }
    }
    map_free(&found);
    free(all.items);
    return members;
}

/* ---- The tree ---- */

static bool has_children(void)
{
    siginfo_t info;
    return waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) == 0;
}

void process_tree_begin(struct process_tree *tree)
{
    *tree = (struct process_tree){0};
    if (has_children())
        tree->outsiders = list_members(tree);
#ifdef __linux__
    prctl(PR_SET_CHILD_SUBREAPER, 1);
#endif
}

void process_tree_free(struct process_tree *tree)
{
    free(tree->outsiders.items);
    *tree = (struct process_tree){0};
}

bool process_tree_is_running(const struct process_tree *tree, struct process *example)
{
    if (!has_children())
        return false;
    process_list members = list_members(tree);
    if (members.count > 0)
        *example = *LIST_LAST(&members);
    free(members.items);
    return members.count > 0;
}

/* Returns how many processes there were. Signal 0 only counts them. */
static size_t signal_members(const struct process_tree *tree, int number)
{
    process_list members = list_members(tree);
    for (size_t i = 0; i < members.count; i++)
        kill(members.items[i].pid, number);
    free(members.items);
    return members.count;
}

/* A process may start another at any moment, so the signal is sent until none is left. */
static void signal_until_gone(const struct process_tree *tree, int number, double seconds)
{
    double deadline = seconds_now() + seconds;
    while (signal_members(tree, number) > 0 && seconds_now() < deadline)
        usleep(POLL_MICROSECONDS);
}

void process_tree_end(const struct process_tree *tree)
{
    signal_members(tree, SIGTERM);
    signal_until_gone(tree, 0, GRACE_SECONDS);
    signal_until_gone(tree, SIGKILL, PATIENCE_SECONDS);
}

struct brief process_text(pid_t pid, const char *name)
{
    return brief("process %d (%.15s)", (int)pid, name);
}
