// journal.c: a game may read gigabytes, so the journal is a temporary file. Each entry is followed
// by its patches, and each patch, an rtk_range, by its bytes.
#include "host/reverse/journal.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

// The kernel's own results for a call that a signal interrupted, and that it will start again.
enum { FIRST_RESTART = -516, LAST_RESTART = -512 };
enum { CHUNK = 1 << 20 };

typedef struct entry {
    long number, result;
    uint32_t patches;
    int32_t file; // For RTK_CALL_MAPS_FILE: this process's descriptor for it.
    bool prints;
} entry;

typedef struct mapped_file {
    dev_t device;
    ino_t inode;
    int descriptor;
} mapped_file;

struct rtk_journal {
    pid_t original;
    FILE *file;
    uint64_t end;
    struct stat output; // The pipe that takes what the program prints.
    RTK_ARRAY(mapped_file) mapped;
    // The call that the original is in.
    bool is_in_call;
    rtk_system_call call;
    rtk_ranges suspects;
    rtk_text before; // Their bytes, one after the other.
    char chunk[CHUNK];
};

static void name_descriptor(const rtk_journal *journal, uint64_t descriptor, char path[64]) {
    snprintf(path, 64, "/proc/%d/fd/%d", journal->original, (int)descriptor);
}

static struct stat status_of(const rtk_journal *journal, uint64_t descriptor) {
    char path[64];
    name_descriptor(journal, descriptor, path);
    struct stat status;
    return stat(path, &status) == 0 ? status : (struct stat){0};
}

rtk_journal *rtk_journal_create(pid_t original) {
    rtk_journal *journal = rtk_alloc(sizeof *journal);
    journal->original = original;
    journal->file = tmpfile();
    if (journal->file) fcntl(fileno(journal->file), F_SETFD, FD_CLOEXEC);
    journal->output = status_of(journal, STDOUT_FILENO);
    return journal;
}

void rtk_journal_free(rtk_journal *journal) {
    if (!journal) return;
    if (journal->file) fclose(journal->file);
    for (size_t i = 0; i < journal->mapped.count; i++) close(journal->mapped.items[i].descriptor);
    free(journal->mapped.items);
    free(journal->suspects.items);
    rtk_text_free(&journal->before);
    free(journal);
}

uint64_t rtk_journal_end(const rtk_journal *journal) {
    return journal->end;
}

rtk_call_kind rtk_journal_kind_of(const rtk_journal *journal, rtk_tracee *copy,
                                  const rtk_system_call *call) {
    return rtk_call_kind_of(copy, call, journal->original);
}

// Writing

static bool append(rtk_journal *journal, const void *bytes, size_t size) {
    journal->end += size;
    return journal->file && fwrite(bytes, 1, size, journal->file) == size;
}

static bool append_patch(rtk_journal *journal, rtk_tracee *original, rtk_range patch) {
    bool ok = append(journal, &patch, sizeof patch);
    for (uint64_t done = 0; ok && done < patch.size; done += CHUNK) {
        size_t size = patch.size - done < CHUNK ? patch.size - done : CHUNK;
        rtk_tracee_read(original, patch.address + done, journal->chunk, size);
        ok = append(journal, journal->chunk, size);
    }
    return ok;
}

static void note_suspects(rtk_journal *journal, rtk_tracee *original) {
    journal->suspects.count = journal->before.size = 0;
    rtk_call_may_write(&journal->call, &journal->suspects);
    for (size_t i = 0; i < journal->suspects.count; i++) {
        rtk_range *it = &journal->suspects.items[i];
        it->size = rtk_tracee_read(original, it->address, journal->chunk, it->size);
        rtk_text_add(&journal->before, journal->chunk, it->size);
    }
}

static void add_changed_suspects(rtk_journal *journal, rtk_tracee *original, rtk_ranges *out) {
    const char *before = journal->before.bytes, *after = journal->chunk;
    for (size_t i = 0; i < journal->suspects.count; i++) {
        rtk_range it = journal->suspects.items[i];
        size_t first = 0, end = rtk_tracee_read(original, it.address, journal->chunk, it.size);
        while (first < end && before[first] == after[first]) first++;
        while (first < end && before[end - 1] == after[end - 1]) end--;
        if (first < end) RTK_PUSH(out, (rtk_range){it.address + first, end - first});
        before += it.size;
    }
}

// Returns -1 for a device, or what else can't be read again.
static int keep_mapped_file(rtk_journal *journal, uint64_t descriptor) {
    struct stat status = status_of(journal, descriptor);
    for (size_t i = 0; i < journal->mapped.count; i++) {
        const mapped_file *it = &journal->mapped.items[i];
        if (it->device == status.st_dev && it->inode == status.st_ino) return it->descriptor;
    }
    char path[64];
    name_descriptor(journal, descriptor, path);
    int own = S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (own >= 0) RTK_PUSH(&journal->mapped, (mapped_file){status.st_dev, status.st_ino, own});
    return own;
}

static bool prints(const rtk_journal *journal, const rtk_system_call *call) {
    if (call->number != SYS_write && call->number != SYS_writev) return false;
    struct stat status = status_of(journal, call->arguments[0]);
    return status.st_dev == journal->output.st_dev && status.st_ino == journal->output.st_ino;
}

static bool append_call(rtk_journal *journal, rtk_tracee *original, long result) {
    const rtk_system_call *call = &journal->call;
    rtk_ranges patches = {0};
    add_changed_suspects(journal, original, &patches);
    rtk_call_has_filled(original, call, result, &patches);
    entry it = {call->number, result, (uint32_t)patches.count, -1, prints(journal, call)};
    if (call->number == SYS_mmap && result >= 0)
        it.file = keep_mapped_file(journal, call->arguments[4]);
    bool ok = append(journal, &it, sizeof it);
    for (size_t i = 0; ok && i < patches.count; i++)
        ok = append_patch(journal, original, patches.items[i]);
    free(patches.items);
    return ok;
}

const char *rtk_journal_observe(rtk_journal *journal, rtk_tracee *original) {
    rtk_system_call call;
    if (rtk_tracee_enters(original, &call)) {
        if (call.number == SYS_restart_syscall) return NULL;
        rtk_call_kind kind = rtk_call_kind_of(original, &call, journal->original);
        journal->is_in_call = kind == RTK_CALL_OUTWARD || kind == RTK_CALL_MAPS_FILE;
        journal->call = call;
        journal->suspects.count = 0;
        if (kind == RTK_CALL_OUTWARD) note_suspects(journal, original);
        return rtk_call_obstacle(original, &call);
    }
    rtk_cpu cpu;
    if (!journal->is_in_call || !rtk_cpu_get(original->process, &cpu)) return NULL;
    long result = rtk_cpu_result(&cpu);
    if (result >= FIRST_RESTART && result <= LAST_RESTART) return NULL;
    journal->is_in_call = false;
    return append_call(journal, original, result) ? NULL : "reads more than /tmp has room for";
}

// Reading

static bool take(rtk_journal *journal, uint64_t *position, void *out, size_t size) {
    *position += size;
    return pread(fileno(journal->file), out, size, (off_t)(*position - size)) == (ssize_t)size;
}

// Stops early at the end of the file, as a mapping of it does.
static void fill(rtk_journal *journal, rtk_tracee *copy, rtk_range range, int file, uint64_t from) {
    for (uint64_t done = 0; done < range.size; done += CHUNK) {
        size_t wanted = range.size - done < CHUNK ? range.size - done : CHUNK;
        ssize_t size = pread(file, journal->chunk, wanted, (off_t)(from + done));
        if (size <= 0) return;
        rtk_tracee_write(copy, range.address + done, journal->chunk, (size_t)size);
    }
}

bool rtk_skip_call(rtk_tracee *copy, long result) {
    rtk_cpu cpu;
    if (!rtk_cpu_skip_call(copy->process) ||
        rtk_tracee_go(copy, RTK_PACE_TO_CALL, 0).kind != RTK_STOP_CALL ||
        !rtk_cpu_get(copy->process, &cpu))
        return false;
    rtk_cpu_set_result(&cpu, result);
    return rtk_cpu_set(copy->process, &cpu);
}

// The program finds its own arguments in its registers afterwards.
static bool make_with(rtk_tracee *copy, const rtk_system_call *call, const uint64_t arguments[6]) {
    rtk_cpu cpu;
    if (!rtk_cpu_get(copy->process, &cpu)) return false;
    rtk_cpu_set_arguments(&cpu, arguments);
    if (!rtk_cpu_set(copy->process, &cpu) ||
        rtk_tracee_go(copy, RTK_PACE_TO_CALL, 0).kind != RTK_STOP_CALL ||
        !rtk_cpu_get(copy->process, &cpu))
        return false;
    long result = rtk_cpu_result(&cpu);
    rtk_cpu_set_arguments(&cpu, call->arguments);
    rtk_cpu_set_result(&cpu, result);
    return rtk_cpu_set(copy->process, &cpu);
}

static bool map_like(rtk_journal *journal, rtk_tracee *copy, const rtk_system_call *call,
                     const entry *it) {
    uint64_t page = (uint64_t)getpagesize();
    rtk_range range = {(uint64_t)it->result, (call->arguments[1] + page - 1) & -page};
    const uint64_t plain[6] = {range.address, range.size, call->arguments[2],
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, UINT64_MAX};
    if (!make_with(copy, call, plain)) return false;
    fill(journal, copy, range, it->file, call->arguments[5]);
    return true;
}

static bool signal_itself(rtk_tracee *copy, const rtk_system_call *call) {
    rtk_system_call own = *call;
    own.arguments[0] = (uint64_t)copy->process;
    if (call->number == SYS_tgkill || call->number == SYS_rt_tgsigqueueinfo)
        own.arguments[1] = own.arguments[0];
    return make_with(copy, call, own.arguments);
}

void rtk_put_sent(rtk_text *out, rtk_tracee *copy, const rtk_system_call *call, long result) {
    rtk_ranges sent = {0};
    rtk_call_has_sent(copy, call, result, &sent);
    for (size_t i = 0; i < sent.count; i++) {
        char *bytes = rtk_alloc(sent.items[i].size);
        rtk_text_add(out, bytes,
                     rtk_tracee_read(copy, sent.items[i].address, bytes, sent.items[i].size));
        free(bytes);
    }
    free(sent.items);
}

bool rtk_journal_serve(rtk_journal *journal, uint64_t *position, rtk_tracee *copy,
                       const rtk_system_call *call, rtk_text *output) {
    rtk_call_kind kind = rtk_call_kind_of(copy, call, journal->original);
    if (kind == RTK_CALL_INWARD)
        return rtk_tracee_go(copy, RTK_PACE_TO_CALL, 0).kind == RTK_STOP_CALL;
    if (kind == RTK_CALL_SIGNALS) return signal_itself(copy, call);
    entry it;
    if (kind == RTK_CALL_ENDS || fflush(journal->file) != 0 ||
        !take(journal, position, &it, sizeof it) || it.number != call->number)
        return false;
    if (kind == RTK_CALL_MAPS_FILE && it.result >= 0) return map_like(journal, copy, call, &it);
    if (it.prints && output) rtk_put_sent(output, copy, call, it.result);
    for (uint32_t i = 0; i < it.patches; i++) {
        rtk_range patch;
        if (!take(journal, position, &patch, sizeof patch)) return false;
        fill(journal, copy, patch, fileno(journal->file), *position);
        *position += patch.size;
    }
    return rtk_skip_call(copy, it.result);
}
