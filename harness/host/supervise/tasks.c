// tasks.c: any of these files may vanish or be forbidden. What can't be read is left unknown.
#include "host/supervise/tasks.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/stream/stream.h"
#include "host/binary/elf.h"

typedef struct page {
    char text[4096];
} page;

static page read_page(pid_t process, pid_t thread, const char *name) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task/%d/%s", process, thread, name);
    page result = {0};
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) return result;
    if (read(fd, result.text, sizeof result.text - 1) < 0) result.text[0] = '\0';
    close(fd);
    return result;
}

static uint64_t field_of(const page *status, const char *label) {
    const char *at = strstr(status->text, label);
    return at ? strtoull(at + strlen(label), NULL, 10) : 0;
}

// The next entry that is a number, or 0.
static pid_t next_id(DIR *folder) {
    for (const struct dirent *entry; folder && (entry = readdir(folder)) != NULL;) {
        pid_t id = (pid_t)strtol(entry->d_name, NULL, 10);
        if (id > 0) return id;
    }
    return 0;
}

// `retake cc` links a program at a fixed address, so the file's addresses are the process's.
static GElf_Shdr harness_of(pid_t process) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/exe", process);
    rtk_elf file = rtk_elf_open(path);
    GElf_Shdr section;
    if (!rtk_elf_section(&file, RTK_OWN_SECTION, &section)) section = (GElf_Shdr){0};
    rtk_elf_close(&file);
    return section;
}

// The file holds the number, the arguments, the stack pointer and the program counter.
static void read_call(rtk_kernel_task *task, const GElf_Shdr *harness) {
    page file = read_page(task->process, task->thread, "syscall");
    char *at = NULL;
    long call = strtol(file.text, &at, 10);
    if (at == file.text || call < 0) return;
    task->call = call;
    for (size_t i = 0; i < RTK_CALL_ARGUMENTS; i++) task->arguments[i] = strtoull(at, &at, 16);
    const char *counter = strrchr(at, ' ');
    task->in_harness = counter && strtoull(counter, NULL, 16) - harness->sh_addr < harness->sh_size;
}

static void add_threads(pid_t process, rtk_tasks *out) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task", process);
    GElf_Shdr harness = harness_of(process);
    DIR *folder = opendir(path);
    for (pid_t thread; (thread = next_id(folder)) != 0;) {
        page status = read_page(process, thread, "status");
        const char *state = strstr(status.text, "\nState:\t");
        if (!state) continue;
        rtk_kernel_task task = {
            .process = process,
            .thread = thread,
            .state = state[strlen("\nState:\t")],
            .switches = field_of(&status, "\nvoluntary_ctxt_switches:") +
                        field_of(&status, "\nnonvoluntary_ctxt_switches:"),
            .peak_kb = field_of(&status, "\nVmHWM:"),
            .call = RTK_NO_CALL,
            .in_subject = harness.sh_size > 0,
        };
        read_call(&task, &harness);
        // The file server answers in a moment, so a thread that waits for it is as good as running.
        if (strstr(read_page(process, thread, "wchan").text, "seccomp")) task.state = 'R';
        if (task.state != 'Z') RTK_PUSH(out, task);
    }
    if (folder) closedir(folder);
}

rtk_tasks rtk_tasks_of(pid_t leader) {
    rtk_tasks tasks = {0};
    DIR *folder = opendir("/proc");
    for (pid_t process; (process = next_id(folder)) != 0;)
        if (getsid(process) == leader) add_threads(process, &tasks);
    if (folder) closedir(folder);
    return tasks;
}
