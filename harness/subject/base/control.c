// control.c: each real thread, and each fiber, has its own copy of these.
#include "subject/base/control.h"

_Thread_local rtk_thread *rtk_self;
_Thread_local bool rtk_is_in_device;
