// async_io.c: POSIX's asynchronous I/O. libc does it on threads of its own, which would fill the
// program's buffers unseen and in real time.
#undef _FILE_OFFSET_BITS // Both forms of each are defined here.
#include <aio.h>

#include "subject/abi/shim.h"
#include "subject/model/refusal.h"
#include "subject/run/run.h"

// NOLINTBEGIN(bugprone-macro-parentheses): `parameters` and `arguments` bring their own.
#define REFUSES(name, parameters, arguments)                                                 \
    int name parameters {                                                                    \
        if (rtk_self && !rtk_run.is_play)                                                    \
            rtk_refuse_call(#name,                                                           \
                            "libc would do the work on a thread that retake can't control"); \
        return RTK_REAL(name) arguments;                                                     \
    }
// NOLINTEND(bugprone-macro-parentheses)

REFUSES(aio_read, (struct aiocb * request), (request))
REFUSES(aio_read64, (struct aiocb64 * request), (request))
REFUSES(aio_write, (struct aiocb * request), (request))
REFUSES(aio_write64, (struct aiocb64 * request), (request))
REFUSES(lio_listio,
        (int mode, struct aiocb *const list[restrict], int count, struct sigevent *event),
        (mode, list, count, event))
REFUSES(lio_listio64,
        (int mode, struct aiocb64 *const list[restrict], int count, struct sigevent *event),
        (mode, list, count, event))
