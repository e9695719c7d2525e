// library.h: a device's client library, such as libGL or libasound, and how retake stands in for
// it.
//
// A game reaches such a library in three ways, and each leads to the same stub:
//
// - It is linked. Each module's imports of the library's functions are pointed at stubs, before the
//   program starts or once the module has been loaded.
// - By dlopen and dlsym. The game gets a stand-in for the library's handle. Which libraries and
//   functions there were is on the tape, so a replay loads nothing.
// - By a GetProcAddress, whose `serve` calls rtk_library_find.
//
// Outside control a stub is the real function.
#ifndef RTK_PLAY_DEVICE_LIBRARY_H
#define RTK_PLAY_DEVICE_LIBRARY_H

#include "subject/play/device/call.h"

// A line of a generated table.
typedef struct rtk_device_row {
    const char *name, *signature;
} rtk_device_row;

// A function that has code of its own. With no signature, it gets its row's.
typedef struct rtk_device_override {
    const char *name;
    void (*serve)(rtk_device_call *call);
    const char *signature;
} rtk_device_override;

// Each list ends with a zeroed item, and all but `files` may be left out.
typedef struct rtk_device_library {
    // As for dlopen. A file is the library's if its name is the same as far as ".so".
    const char *const *files;
    const char *const *prefixes; // One of them begins the name of each of its functions.
    const rtk_device_row *rows;  // Sorted by name, with no zeroed one.
    size_t row_count;
    const rtk_device_override *const *overrides; // A list of lists, so that each file has its own.
    // For a function that has only a row. NULL: rtk_device_answer.
    void (*serve)(rtk_device_call *call);
    // For one that has neither. NULL: the run is inconclusive.
    void (*serve_unknown)(rtk_device_call *call);
    void (*after_call)(rtk_device_call *call);
    // Whether there is a device to call. If not, dlopen and dlsym succeed with nothing loaded, and
    // rtk_device_answer makes up what the tape lacks. NULL: there always is.
    bool (*is_real)(void);
    // Whether even calls under control go straight to the real function.
    bool (*stands_aside)(void);
    // Outside control, finds a function that no file exports.
    void *(*find_real)(const char *name);
    const char *free; // The function that frees a text which the library has returned.
    bool is_hidden;   // dlopen fails, so that the game falls back on a library that retake knows.
    // It is only loaded outside control. The game gets the real handle, and calls the real
    // functions.
    bool runs_inside;
} rtk_device_library;

#define RTK_LIST(...) ((const char *const[]){__VA_ARGS__, NULL})
#define RTK_OVERRIDES(...) ((const rtk_device_override *const[]){__VA_ARGS__, NULL})
#define RTK_ROWS(table) .rows = (table), .row_count = sizeof(table) / sizeof *(table)

// To add a library, define it in its own folder, declare it here, and list it in libraries.c.
extern const rtk_device_library rtk_library_gl;
extern const rtk_device_library rtk_library_glx, rtk_library_egl, rtk_library_x,
    rtk_library_desktop, rtk_library_vulkan;
extern const rtk_device_library rtk_library_alsa, rtk_library_openal, rtk_library_sound_servers,
    rtk_library_udev, rtk_library_usb;

// NULL if the file is no device's.
const rtk_device_library *rtk_library_in_file(const char *path);
// The library that knows a function of this name, or else one whose prefix it has, or NULL.
const rtk_device_library *rtk_library_of_function(const char *name);
// Fills in what the library's tables say of the function. False if they don't have it.
bool rtk_library_describe(const rtk_device_library *library, const char *name,
                          rtk_device_function *out);
// The `is_real` of a library that retake answers for in every run.
bool rtk_library_never(void);
static inline bool rtk_library_is_real(const rtk_device_library *library) {
    return !library || !library->is_real || library->is_real();
}

// The function's stub, which is the same for each call with that name. `real` may be NULL.
long rtk_library_stub(const rtk_device_library *library, const char *name, void *real);
// Whether the game has imported the function, or looked it up.
bool rtk_library_has_stub(const char *name);
// A stub that calls `real` outside control, and does no more.
long rtk_library_plain_stub(const char *name, void *real);
// What a lookup by name gives the game: a stub, or 0 if the live game found no such function.
// `real` is what the same lookup found here, if `was_asked`.
long rtk_library_find(const char *name, void *real, bool was_asked);

// Points the imports of each new module at stubs. With `is_after_call`, the new modules are a
// driver's, and are left alone.
void rtk_imports_look(bool is_after_call);
// The same for every module that runs under control, new or not.
void rtk_imports_divert(void);
// What a module's import of dlopen, dlsym or dlclose is pointed at. 0 for any other name.
long rtk_lookups_stand_in(const char *name);
// Before and after each call outside control, to find the libraries that it loads.
void rtk_drivers_look(bool is_after_call);

struct link_map;
// An entry of a module's dynamic section, or 0.
uintptr_t rtk_module_table(const struct link_map *module, long tag, bool is_address);
// Changes a slot in one of the loader's tables, which may be read-only.
void rtk_module_set_slot(long *slot, long value);
// How many modules the loader has ever loaded.
uint64_t rtk_module_loads(void);

#endif
