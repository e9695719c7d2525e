// sync.h: the model's mutexes and threads.
#ifndef RTK_ABI_LIBC_SYNC_H
#define RTK_ABI_LIBC_SYNC_H

#include "subject/abi/shim.h"
#include "subject/model/mutex.h"
#include "subject/model/threads.h"

#endif
