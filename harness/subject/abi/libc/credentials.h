// credentials.h: the process ids in a socket message's control data.
#ifndef RTK_ABI_LIBC_CREDENTIALS_H
#define RTK_ABI_LIBC_CREDENTIALS_H

#include <sys/socket.h>

typedef struct rtk_credentials_copy {
    struct msghdr message;
    _Alignas(struct cmsghdr) char control[4096];
} rtk_credentials_copy;

// The kernel refuses credentials that don't hold the real id. Returns the message, or one in
// `copy`.
const struct msghdr *rtk_credentials_for_kernel(const struct msghdr *message,
                                                rtk_credentials_copy *copy);
// For a message that has just been received.
void rtk_credentials_translate(struct msghdr *message);
// For the value of SO_PEERCRED.
void rtk_credentials_translate_peer(struct ucred *peer, socklen_t size);

#endif
