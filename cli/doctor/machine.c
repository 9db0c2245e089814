/* Asks the system, the tools and Vulkan what they are. The last two answer from processes of their own. */
#include "cli/doctor/machine.h"

#include "cli/doctor/process.h"
#include "gpu/capture/session/capture.h"
#include "trace/base/input.h"

#include <sys/mman.h>
#include <sys/utsname.h>
#include <unistd.h>

/* ---- Tools ---- */

static int ask_for_version(void *name)
{
    execlp(name, name, "--version", (char *)NULL);
    return EXIT_FAILURE;
}

static struct found_tool find_tool(const char *name, const char *purpose, const char *log, double seconds)
{
    struct found_tool tool = {.name = name, .purpose = purpose};
    struct process_end end = run_in_process(ask_for_version, (void *)name, log, seconds);
    if (!end.exited || end.status != 0)
        return tool;

    struct task quiet = {0};
    char *said = read_text_file(&quiet, log);
    size_t length = said ? strcspn(said, "\r\n") : 0;
    tool.version = length ? brief("%.*s", (int)MIN(length, INT_MAX), said) : brief("of an unknown version");
    free(said);
    return tool;
}

static void find_tools(struct machine *machine, const char *log, double seconds)
{
    struct found_tool *next = machine->tools;
    const char *chosen = getenv("GPUTRACE_COMPILER");
    if (chosen && *chosen)
        *next++ = find_tool(chosen, "compiles kernels", log, seconds);
    *next++ = find_tool("glslc", "compiles kernels", log, seconds);
    *next++ = find_tool("glslangValidator", "compiles kernels if glslc is missing", log, seconds);
    *next++ = find_tool("spirv-opt", "optimises variants for `tune`", log, seconds);
    *next = find_tool("spirv-dis", "disassembles for `kernel`", log, seconds);
}

/* ---- Vulkan ---- */

/* It lies in memory that is shared with the process that fills it in. */
struct vulkan_answer {
    const char *wanted;
    struct inventory inventory;
    gputrace_error error;
};

static int ask_vulkan(void *context)
{
    struct vulkan_answer *answer = context;
    struct task task = {0};
    take_inventory(&task, answer->wanted, &answer->inventory);
    task_finish(&task, &answer->error);
    return EXIT_SUCCESS;
}

static bool find_devices(struct task *task, struct machine *machine, const char *wanted, const char *log,
                         double seconds)
{
    struct vulkan_answer *answer =
        mmap(NULL, sizeof *answer, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (answer == MAP_FAILED)
        return task_out_of_memory(task);
    answer->wanted = wanted;
    struct process_end end = run_in_process(ask_vulkan, answer, log, seconds);
    machine->vulkan = answer->inventory;
    machine->vulkan_error = answer->error;
    munmap(answer, sizeof *answer);

    struct task failure = {0};
    if (!end.exited)
        task_fail(&failure, GPUTRACE_E_DEVICE, "starting Vulkan %s", end.why.text);
    else if (end.status != EXIT_SUCCESS)
        task_fail(&failure, GPUTRACE_E_DEVICE, "starting Vulkan ended the process, with status %d",
                  end.status);
    else if (machine->vulkan_error.status == GPUTRACE_OK && !machine->vulkan.has_chosen)
        task_fail(&failure, GPUTRACE_E_DEVICE, "the device that opened is not among those that were listed");
    if (!task_running(&failure))
        machine->vulkan_error = failure.error;
    return true;
}

/* ---- The whole ---- */

static void find_layer(struct machine *machine)
{
    struct task attempt = {0};
    if (!capture_find_layer(&attempt, &machine->layer))
        machine->layer = (struct path){""};
    machine->layer_error = attempt.error;
}

struct machine *examine_machine(struct task *task, const char *device, const char *log, double seconds)
{
    struct machine *machine = allocate(task, 1, sizeof *machine);
    if (!machine)
        return NULL;

    struct utsname system = {0};
    uname(&system);
    machine->system = brief("%.20s %.70s %.20s", system.sysname, system.release, system.machine);
    machine->can_have_layer = strcmp(system.sysname, "Linux") == 0;
    find_layer(machine);
    find_tools(machine, log, seconds);
    if (find_devices(task, machine, device, log, seconds))
        return machine;
    free(machine);
    return NULL;
}

bool is_relevant_setting(const char *setting)
{
    static const char *const prefixes[] = {"GPUTRACE_", "VK_", "MESA_",    "RADV_",
                                           "ANV_",      "LP_", "GALLIVM_", "MVK_"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (starts_with(setting, prefixes[i]))
            return true;
    return false;
}
