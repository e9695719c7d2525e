// filter.c: a filter is a chain of cases, one for each call, and every case ends by returning. A
// call that has no case is allowed by its number alone, which lets the kernel skip the filter.
#include "host/files/filter.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "host/files/call.h"

enum {
    LAST_KNOWN_CALL = 469, // A later one might change a file in some new way.
    WRITING_FLAGS = O_ACCMODE | O_CREAT | O_TRUNC,
    PASS_ARGUMENT = 5,
};

#define UNKNOWN_CALL (SECCOMP_RET_ERRNO | ENOSYS)

typedef struct program {
    struct sock_filter *code;
    uint16_t size;
} program;

// Returns the instruction's place, for `land` if it is a test.
static uint16_t emit(program *it, uint16_t operation, uint32_t value) {
    assert(it->size < RTK_MAX_FILTER);
    it->code[it->size] = (struct sock_filter){.code = operation, .k = value};
    return it->size++;
}

static void load(program *it, size_t offset) {
    emit(it, BPF_LD | BPF_W | BPF_ABS, (uint32_t)offset);
}

// Only the argument's low 32 bits, which come first: both of our architectures are little-endian.
static void load_argument(program *it, int index) {
    load(it, offsetof(struct seccomp_data, args) + (size_t)index * sizeof(uint64_t));
}

// What follows runs if the test holds. If it doesn't, the filter goes on where `land` says.
static uint16_t when(program *it, uint16_t test, uint32_t value) {
    return emit(it, BPF_JMP | test | BPF_K, value);
}

static void land(program *it, uint16_t test) {
    it->code[test].jf = (uint8_t)(it->size - test - 1);
}

static void give(program *it, uint32_t action) {
    emit(it, BPF_RET | BPF_K, action);
}

static void give_when(program *it, uint16_t test, uint32_t value, uint32_t action) {
    uint16_t place = when(it, test, value);
    give(it, action);
    land(it, place);
}

static void give_unless(program *it, uint16_t test, uint32_t value, uint32_t action) {
    uint16_t place = when(it, test, value);
    it->code[place].jt = 1;
    give(it, action);
}

// Leaves the call's number loaded.
static void begin(program *it, uint32_t for_other_abis) {
    load(it, offsetof(struct seccomp_data, arch));
    give_unless(it, BPF_JEQ, RTK_OWN_ABI, for_other_abis);
    load(it, offsetof(struct seccomp_data, nr));
    give_when(it, BPF_JGE, RTK_FIRST_X32_CALL, for_other_abis);
    give_when(it, BPF_JGT, LAST_KNOWN_CALL, UNKNOWN_CALL);
    // io_uring would change files with no system call. Programs expect old kernels to lack it.
    give_when(it, BPF_JEQ, SYS_io_uring_setup, UNKNOWN_CALL);
}

static void allow_pass(program *it) {
    load_argument(it, PASS_ARGUMENT);
    give_when(it, BPF_JEQ, RTK_FILES_PASS, SECCOMP_RET_ALLOW);
}

// A request's number holds its direction and the letter of its family. These are the families of
// the generic file system requests, XFS, inode versions and btrfs.
static void add_ioctl(program *it, uint32_t action) {
    const uint32_t direction_and_family = 0xc000ff00, sets = 0x40000000;
    static const uint32_t families[] = {'f', 'X', 'v', 0x94};
    load_argument(it, 1);
    emit(it, BPF_ALU | BPF_AND | BPF_K, direction_and_family);
    for (size_t i = 0; i < RTK_COUNT(families); i++)
        give_when(it, BPF_JEQ, sets | families[i] << 8, action);
    give(it, SECCOMP_RET_ALLOW);
}

// stdio asks about the standard streams in every run that prints, and the harness asks about pipes
// all the time. Its code lies below 4 GB, where no shared library does, and clears the arguments
// that a call doesn't take.
static void allow_common_fstat(program *it, const rtk_call_type *type) {
    if (type->number == SYS_fstat) {
        load_argument(it, 0);
        give_unless(it, BPF_JGT, STDERR_FILENO, SECCOMP_RET_ALLOW);
        load(it, offsetof(struct seccomp_data, instruction_pointer) + sizeof(uint32_t));
        uint16_t is_low = when(it, BPF_JEQ, 0);
        load_argument(it, PASS_ARGUMENT);
        give_when(it, BPF_JEQ, 0, SECCOMP_RET_ALLOW);
        land(it, is_low);
    } else if (type->number == SYS_newfstatat) {
        load_argument(it, rtk_call_argument(type, 'f'));
        uint16_t is_fstat = when(it, BPF_JEQ, AT_EMPTY_PATH);
        load_argument(it, 0);
        give_unless(it, BPF_JGT, STDERR_FILENO, SECCOMP_RET_ALLOW);
        land(it, is_fstat);
    }
}

static void add_served(program *it, const rtk_call_type *type) {
    if (type->number == SYS_ioctl) return add_ioctl(it, SECCOMP_RET_USER_NOTIF);
    if (type->effect == RTK_CALL_OPENS) {
        load_argument(it, rtk_call_argument(type, 'f'));
        give_when(it, BPF_JSET, WRITING_FLAGS, SECCOMP_RET_USER_NOTIF);
    }
    allow_common_fstat(it, type);
    if (type->effect == RTK_CALL_OPENS || type->effect == RTK_CALL_READS) allow_pass(it);
    give(it, SECCOMP_RET_USER_NOTIF);
}

uint16_t rtk_filter_for_server(struct sock_filter *out, bool hears_input) {
    program it = {.code = out};
    begin(&it, SECCOMP_RET_USER_NOTIF);
    for (size_t i = 0; i < rtk_call_type_count; i++) {
        uint16_t is_it = when(&it, BPF_JEQ, (uint32_t)rtk_call_types[i].number);
        add_served(&it, &rtk_call_types[i]);
        land(&it, is_it);
    }
    // The filter wouldn't catch a read of a duplicate of descriptor 0, so duplicating it counts as
    // a read.
    static const uint32_t reads[] = {SYS_read, SYS_readv, SYS_pread64, SYS_splice, SYS_dup};
    for (size_t i = 0; i < RTK_COUNT(reads) && hears_input; i++) {
        uint16_t is_it = when(&it, BPF_JEQ, reads[i]);
        load_argument(&it, 0);
        give_when(&it, BPF_JEQ, STDIN_FILENO, SECCOMP_RET_USER_NOTIF);
        give(&it, SECCOMP_RET_ALLOW);
        land(&it, is_it);
    }
    give(&it, SECCOMP_RET_ALLOW);
    return it.size;
}

static void add_guarded(program *it, const rtk_call_type *type) {
    uint32_t trap = SECCOMP_RET_TRAP | (uint32_t)(rtk_call_argument(type, 'p') + 1);
    if (type->number == SYS_ioctl) return add_ioctl(it, trap);
    if (type->effect == RTK_CALL_OPENS) {
        load_argument(it, rtk_call_argument(type, 'f'));
        give_unless(it, BPF_JSET, WRITING_FLAGS, SECCOMP_RET_ALLOW);
        trap |= RTK_GUARD_OPENS;
    }
    if (type->effect == RTK_CALL_OPENS || type->number == SYS_bind) allow_pass(it);
    give(it, trap);
}

uint16_t rtk_filter_for_guard(struct sock_filter *out) {
    program it = {.code = out};
    begin(&it, SECCOMP_RET_TRAP);
    // A filter can't read these calls' flags. Their callers fall back on the older forms.
    give_when(&it, BPF_JEQ, SYS_clone3, UNKNOWN_CALL);
    give_when(&it, BPF_JEQ, SYS_openat2, UNKNOWN_CALL);
    // Another program has no handler for the signal, and would die of it with nobody told. So does
    // the child of posix_spawn, even before its execve.
    uint16_t is_clone = when(&it, BPF_JEQ, SYS_clone);
    load_argument(&it, 0);
    give_when(&it, BPF_JSET, CLONE_VFORK, SECCOMP_RET_TRAP);
    give(&it, SECCOMP_RET_ALLOW);
    land(&it, is_clone);
    for (const rtk_call_type *type = rtk_call_types; type < rtk_call_types + rtk_call_type_count;
         type++) {
        bool changes = type->effect == RTK_CALL_OPENS || type->effect == RTK_CALL_CHANGES;
        if (!changes && type->serve != rtk_serve_exec) continue;
        uint16_t is_it = when(&it, BPF_JEQ, (uint32_t)type->number);
        add_guarded(&it, type);
        land(&it, is_it);
    }
    give(&it, SECCOMP_RET_ALLOW);
    return it.size;
}
