// static_results.h: the results of lookups whose shims have other work to do, in other files.
#ifndef RTK_ABI_LIBC_STATIC_RESULTS_H
#define RTK_ABI_LIBC_STATIC_RESULTS_H

#include <netdb.h>
#include <pwd.h>

#include "subject/model/libc_state.h"

#define RTK_RESULT_OF(name) "the static result of " #name

// After the lookup. Each returns its first argument, which may be NULL.
struct passwd *rtk_user_filled(struct passwd *user, const char *caption, uintptr_t pc);
struct hostent *rtk_host_filled(struct hostent *host, const char *caption, uintptr_t pc);

#endif
