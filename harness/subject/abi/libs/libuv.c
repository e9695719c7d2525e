// libuv.c: orders uv_async_send before the handle's callback. libuv merges a second send with the
// first by atomics that we can't see, so that send never writes the eventfd. The rest of libuv
// shows through pthreads and epoll.
#include "subject/abi/shim.h"
#include "subject/base/map.h"
#include "subject/model/handoff.h"

typedef void async_callback(void *handle);

int uv_async_init(void *loop, void *handle, async_callback *callback);
int uv_async_send(void *handle);

static rtk_map callbacks; // The program's own, by handle.

static void on_async(void *handle) {
    if (rtk_self) rtk_handoff_receive(rtk_self, handle);
    ((async_callback *)rtk_map_get(&callbacks, (uintptr_t)handle))(handle);
}

int uv_async_init(void *loop, void *handle, async_callback *callback) {
    if (!rtk_self || !callback) return RTK_REAL(uv_async_init)(loop, handle, callback);
    *rtk_map_at(&callbacks, (uintptr_t)handle) = (uintptr_t)callback;
    return RTK_REAL(uv_async_init)(loop, handle, on_async);
}

int uv_async_send(void *handle) {
    RTK_CONTROLLED(uv_async_send, handle);
    rtk_handoff_signal(self, handle, pc);
    return RTK_REAL(uv_async_send)(handle);
}
