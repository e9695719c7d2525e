// symbols.h: gives each site its functions and source lines, and picks the user's own.
#ifndef RTK_BINARY_SYMBOLS_H
#define RTK_BINARY_SYMBOLS_H

#include <elfutils/libdw.h>

#include "host/binary/elf.h"
#include "host/model/run.h"

// Globs for the headers of the system, the compiler and retake. Ends with NULL.
extern const char *const rtk_system_sources[];
// Whether the text, which may be NULL, matches a glob of such a list.
bool rtk_matches_any(const char *const *patterns, const char *text);

// Names each site's callers, adds those that were inlined, and sets `native`. Then adds the hints
// of unseen.h. Once for a run; any thread.
void rtk_resolve_sites(rtk_run_result *run);

// The modules that have been opened for a run. A large program's are slow to read.
typedef struct rtk_debug_files rtk_debug_files;
// For a caller that keeps them for long. No other thread may use libdw meanwhile.
rtk_debug_files *rtk_debug_files_open(void);
void rtk_debug_files_close(rtk_debug_files *files);
// As rtk_resolve_sites, and then calls `then`, in which the functions below and libdw may be used.
void rtk_resolve_sites_and(rtk_run_result *run,
                           void (*then)(rtk_run_result *run, rtk_debug_files *files));
void rtk_resolve_site(rtk_run_result *run, rtk_site *site, rtk_debug_files *files);

typedef struct rtk_debug_file {
    rtk_elf file;
    Dwarf *dwarf;      // May be NULL.
    GElf_Shdr harness; // The section of retake's own code. Its size is 0 in a library.
} rtk_debug_file;

// `path` must last as long as `files`.
rtk_debug_file rtk_debug_file_named(rtk_debug_files *files, const char *path);

#endif
