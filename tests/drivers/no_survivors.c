/* Runs a command, such as the test runner, and fails if that leaves any process running. It ends those. */
#include "gpu/capture/session/child.h"

#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_TENTHS = 30 }; /* of a second, for a process that is on its way out */

static void do_nothing(void *context)
{
    (void)context;
}

/* tests/support/shell.c puts each test's name in the environment. */
static struct brief test_that_started(pid_t pid)
{
    struct brief test = brief("a test");
    FILE *environment = fopen(brief("/proc/%d/environ", (int)pid).text, "r");
    if (!environment)
        return test;
    char *variable = NULL;
    size_t size = 0;
    while (getdelim(&variable, &size, '\0', environment) > 0)
        if (starts_with(variable, "TEST_NAME=") || starts_with(variable, "PYTEST_CURRENT_TEST="))
            test = brief("%s", strchr(variable, '=') + 1);
    free(variable);
    fclose(environment);
    return test;
}

int main(int argc, char **argv)
{
    struct task task = {0};
    struct child child;
    if (argc < 2 || !child_start(&task, argv + 1, &child)) {
        fprintf(stderr, "usage: no_survivors COMMAND [ARGUMENT...]\n%s\n", task.error.message);
        return 2;
    }
    child_wait(&child, 0, do_nothing, NULL);

    const struct process_tree everything = {0};
    struct process survivor;
    for (int tenths = 0; process_tree_is_running(&everything, &survivor); tenths++) {
        if (tenths == PATIENCE_TENTHS) {
            fprintf(stderr, "[FAIL] %s left %s running\n", test_that_started(survivor.pid).text,
                    process_text(survivor.pid, survivor.name).text);
            process_tree_end(&everything);
            while (waitpid(-1, NULL, WNOHANG) > 0)
                continue;
            return 1;
        }
        usleep(100 * 1000);
    }
    return child.status;
}
