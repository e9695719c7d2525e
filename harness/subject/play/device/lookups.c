// lookups.c: stands in for dlopen and its kin where they concern a device's library.
#include <dlfcn.h>
#include <string.h>

#include "subject/base/digest.h"
#include "subject/base/format.h"
#include "subject/base/map.h"
#include "subject/play/device/library.h"
#include "subject/play/devices.h"

enum { MOST_FILES = 64, FILE_NAME_SIZE = 48 };

// The game holds the address of one of these in place of the loader's handle.
typedef struct opened {
    char name[FILE_NAME_SIZE];
    const rtk_device_library *library;
    void *real; // NULL if there is no device to call.
} opened;

RTK_APART static opened files[MOST_FILES];
static void *real_open, *real_find, *real_close, *real_find_version, *real_describe;

static bool is_ours(const void *handle) {
    return (uintptr_t)handle - (uintptr_t)files < sizeof files;
}

// Leaves a message for dlerror, which is the same in a replay.
static void *fail(const char *name) {
    char missing[2 * RTK_MAX_NAME];
    rtk_format(missing, sizeof missing, "/dev/null/%s", name);
    rtk_thread *self = rtk_leave_control();
    void *nothing = dlopen(missing, RTLD_LAZY);
    rtk_self = self;
    return nothing;
}

// The tape has an entry for each name that the live game didn't find. Those are the fewer, and a
// rebuilt game that looks for others in another order still gets the right answers. A loader that
// fails in one place often tries another, so the place is part of the entry.
static bool is_there(const char *place, const char *what, bool is_here, bool was_asked) {
    char name[2 * RTK_MAX_NAME];
    rtk_format(name, sizeof name, "%s in %s", what, place);
    rtk_source *source = RTK_SOURCE("not found");
    uint64_t key = rtk_digest(0, name, strlen(name));
    static rtk_map missing;
    for (const rtk_tape_entry *entry; (entry = rtk_tape_peek(source)); rtk_tape_skip(source))
        *rtk_map_at(&missing, rtk_digest(0, rtk_entry_bytes(entry), entry->size)) = true;
    if (rtk_tape_plays()) return !rtk_map_get(&missing, key);
    if (is_here || !was_asked) return true;
    rtk_tape_turn(source);
    if (!rtk_map_get(&missing, key)) rtk_tape_add(source, name, strlen(name));
    *rtk_map_at(&missing, key) = true;
    return false;
}

// A driver loads some of these, and only in a live game.
static bool is_loaded(const char *path, const char *name) {
    rtk_thread *self = rtk_leave_control();
    bool is_here = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    dlerror();
    rtk_self = self;
    for (const opened *it = files; it < files + MOST_FILES && it->library; it++)
        is_here |= strcmp(it->name, name) == 0;
    char source[RTK_MAX_NAME];
    rtk_format(source, sizeof source, "loaded %s", name);
    rtk_tape_value(rtk_source_named(source), &is_here, sizeof is_here);
    return is_here;
}

static void *open_file(const char *path, int flags) {
    const rtk_device_library *library = rtk_library_in_file(path);
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    if (library->is_hidden || (flags & RTLD_NOLOAD && !is_loaded(path, name))) return fail(name);
    flags &= ~RTLD_NOLOAD;
    void *real = NULL;
    bool is_real = rtk_library_is_real(library);
    if (is_real) {
        static rtk_device_function function = {.name = "dlopen"};
        const rtk_device_call call = {.self = rtk_self, .function = &function};
        int error = rtk_device_leave(&call);
        real = dlopen(path, flags | (library->runs_inside ? RTLD_NODELETE : 0));
        if (!real) dlerror();
        rtk_device_return(&call, error);
    }
    if (!is_there(slash ? "its folder" : "the system", name, real, is_real)) return fail(name);
    if (library->runs_inside) rtk_imports_divert(); // Xlib loads libXcursor by itself.
    if (library->runs_inside) return real ? real : fail(name);
    opened *it = files;
    while (it < files + MOST_FILES && it->library &&
           strncmp(it->name, name, FILE_NAME_SIZE - 1) != 0)
        it++;
    if (it == files + MOST_FILES)
        rtk_run_give_up("the program opens more than %d libraries of devices", MOST_FILES);
    rtk_format(it->name, sizeof it->name, "%s", name);
    it->library = library;
    it->real = real;
    return it;
}

static long find(const rtk_device_library *library, const char *place, const char *name, void *real,
                 bool was_asked) {
    const rtk_device_library *owner = rtk_library_of_function(name);
    return is_there(place, name, real, was_asked)
               ? rtk_library_stub(owner ? owner : library, name, real)
               : 0;
}

long rtk_library_find(const char *name, void *real, bool was_asked) {
    return find(&rtk_library_gl, "GetProcAddress", name, real, was_asked);
}

static void *look_up(void *handle, const char *name) {
    rtk_thread *self = rtk_leave_control();
    void *real = ((__typeof__(dlsym) *)real_find)(handle, name);
    if (!real) dlerror();
    rtk_self = self;
    return real;
}

static void *find_in_file(const opened *file, const char *name) {
    void *real = file->real ? look_up(file->real, name) : NULL;
    if (!rtk_self) return real;
    long stub = find(file->library, file->name, name, real, file->real);
    return stub ? (void *)stub : fail(name);
}

static void *find_in_process(void *handle, const char *name) {
    return (void *)rtk_library_stub(rtk_library_of_function(name), name, look_up(handle, name));
}

// retake defines these itself (abi/libs/xcb.c).
static bool connects_to_x(const char *name) {
    return !strcmp(name, "xcb_connect") || !strcmp(name, "xcb_connect_to_display_with_auth_info");
}

static void *find_own(void *handle, const char *name) {
    return look_up(handle, name) ? look_up(RTLD_DEFAULT, name) : fail(name);
}

static int close_file(void) {
    return 0;
}

static int describe_file(const opened *file, int request, void *out) {
    if (!rtk_self) return file->real ? dlinfo(file->real, request, out) : -1;
    rtk_run_give_up("the program calls dlinfo on %s, which retake stands in for", file->name);
}

static bool is_left_alone(const rtk_device_library *library) {
    if (library == &rtk_library_udev) return library->stands_aside();
    return library->is_hidden && !rtk_devices_are_for_game();
}

// Each of these chooses the function that its stand-in jumps to.

__attribute__((used)) static void *rtk_choose_dlopen(const char *path) {
    const rtk_device_library *library = rtk_self && path ? rtk_library_in_file(path) : NULL;
    return library && !is_left_alone(library) ? (void *)open_file : real_open;
}

__attribute__((used)) static void *rtk_choose_dlsym(void *handle, const char *name) {
    if (is_ours(handle)) return (void *)find_in_file;
    if (!rtk_self) return real_find;
    if (connects_to_x(name)) return (void *)find_own;
    rtk_imports_look(false); // A plugin's code is about to run.
    Dl_info place;
    void *real = rtk_library_of_function(name) ? look_up(handle, name) : NULL;
    bool is_devices = real && dladdr(real, &place) && rtk_library_in_file(place.dli_fname);
    return is_devices ? (void *)find_in_process : real_find;
}

__attribute__((used)) static void *rtk_choose_dlclose(void *handle) {
    return is_ours(handle) ? (void *)close_file : real_close;
}

__attribute__((used)) static void *rtk_choose_dlvsym(void *handle) {
    return is_ours(handle) ? (void *)find_in_file : real_find_version;
}

__attribute__((used)) static void *rtk_choose_dlinfo(void *handle) {
    return is_ours(handle) ? (void *)describe_file : real_describe;
}

// What the loader does depends on which module called it, so the return address must be the
// caller's. C can't promise such a jump.
// clang-format off
#if defined(__x86_64__)
#define JUMP_AS_CHOSEN(name)                                    \
    "endbr64\n"                                                 \
    "subq $24, %rsp\n.cfi_adjust_cfa_offset 24\n"               \
    "movq %rdi, (%rsp)\nmovq %rsi, 8(%rsp)\n"                   \
    "movq %rdx, 16(%rsp)\n"                                     \
    "call rtk_choose_" name "\n"                                \
    "movq 16(%rsp), %rdx\n"                                     \
    "movq (%rsp), %rdi\nmovq 8(%rsp), %rsi\n"                   \
    "addq $24, %rsp\n.cfi_adjust_cfa_offset -24\n"              \
    "jmp *%rax\n"
#else
#define JUMP_AS_CHOSEN(name)                                    \
    "hint #34\n"                                                \
    "stp x29, x30, [sp, -48]!\n.cfi_adjust_cfa_offset 48\n"     \
    ".cfi_rel_offset x29, 0\n.cfi_rel_offset x30, 8\n"          \
    "stp x0, x1, [sp, 16]\nstr x2, [sp, 32]\n"                  \
    "bl rtk_choose_" name "\n"                                  \
    "mov x16, x0\n"                                             \
    "ldp x0, x1, [sp, 16]\nldr x2, [sp, 32]\n"                  \
    "ldp x29, x30, [sp], 48\n.cfi_adjust_cfa_offset -48\n"      \
    ".cfi_restore x29\n.cfi_restore x30\n"                      \
    "br x16\n"
#endif
#define STAND_IN(name)                                                                  \
    void rtk_stand_in_##name(void);                                                     \
    __asm__(".pushsection .text\n.balign 4\n.globl rtk_stand_in_" #name "\n"            \
            ".type rtk_stand_in_" #name ", %function\nrtk_stand_in_" #name ":\n"        \
            ".cfi_startproc\n" JUMP_AS_CHOSEN(#name) ".cfi_endproc\n.popsection")
// clang-format on

STAND_IN(dlopen);
STAND_IN(dlsym);
STAND_IN(dlclose);
STAND_IN(dlvsym);
STAND_IN(dlinfo);

long rtk_lookups_stand_in(const char *name) {
    if (!real_find) { // retake's own calls go through the program's imports too.
        real_open = dlsym(RTLD_NEXT, "dlopen");
        real_close = dlsym(RTLD_NEXT, "dlclose");
        real_find_version = dlsym(RTLD_NEXT, "dlvsym");
        real_describe = dlsym(RTLD_NEXT, "dlinfo");
        real_find = dlsym(RTLD_NEXT, "dlsym");
    }
    if (strcmp(name, "dlopen") == 0) return (long)rtk_stand_in_dlopen;
    if (strcmp(name, "dlsym") == 0) return (long)rtk_stand_in_dlsym;
    if (strcmp(name, "dlvsym") == 0) return (long)rtk_stand_in_dlvsym;
    if (strcmp(name, "dlinfo") == 0) return (long)rtk_stand_in_dlinfo;
    return strcmp(name, "dlclose") == 0 ? (long)rtk_stand_in_dlclose : 0;
}
