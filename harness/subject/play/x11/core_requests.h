// core_requests.h: which of the core protocol's requests have a reply, and what can stand in for
// one.
#ifndef RTK_PLAY_X11_CORE_REQUESTS_H
#define RTK_PLAY_X11_CORE_REQUESTS_H

#include "subject/play/x11/wire.h"

// What a core request gets if the play never had its very question.
typedef enum rtk_x_fallback {
    RTK_X_NO_REPLY,
    RTK_X_NOTHING, // Another question's answer would be wrong.
    RTK_X_NEAREST, // It asks for a state, such as the pointer's.
    RTK_X_BLANK,   // A reply of zeros, which says "none" or "success".
    RTK_X_NEAREST_OR_BLANK,
} rtk_x_fallback;

typedef struct rtk_x_core_request {
    const char *name; // As Xlib has it. NULL if there is no reply.
    rtk_x_fallback fallback;
} rtk_x_core_request;

// NULL for an extension's.
const rtk_x_core_request *rtk_x_core_request_of(uint8_t opcode);
// What tells a request from others of its kind. Padding holds whatever was in Xlib's buffer, so it
// is left out wherever only the very same question will do.
rtk_bytes rtk_x_asked_part(const rtk_x_request *request);
// Zeros, but for a new atom or a colour. It is valid until the next call.
rtk_bytes rtk_x_blank_reply(const rtk_x_request *request);

#endif
