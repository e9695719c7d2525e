// filter.h: the two seccomp filters, both made from the table of calls.
#ifndef RTK_FILES_FILTER_H
#define RTK_FILES_FILTER_H

#include <linux/audit.h>

#include "common/stream/files.h"

#if defined(__x86_64__)
#define RTK_OWN_ABI AUDIT_ARCH_X86_64
#else
#define RTK_OWN_ABI AUDIT_ARCH_AARCH64
#endif
// On x86-64, the calls of the x32 ABI have numbers from here on.
enum { RTK_FIRST_X32_CALL = 0x40000000 };

// Each fills in at most RTK_MAX_FILTER instructions, and returns their count.

// Sends every call about files to the server; with `hears_input`, also reads of descriptor 0.
uint16_t rtk_filter_for_server(struct sock_filter *out, bool hears_input);
// Raises SIGSYS at every call that may change a file, or that starts a program.
uint16_t rtk_filter_for_guard(struct sock_filter *out);

#endif
