// credentials.h: the process ids in a socket message's control data.
#ifndef RTK_ABI_LIBC_CREDENTIALS_H
#define RTK_ABI_LIBC_CREDENTIALS_H

#include <sys/socket.h>

// As libc's sendmsg. The kernel refuses credentials that don't hold the real id.
ssize_t rtk_credentials_send(int socket, const struct msghdr *message, int flags);
// For a message that has just been received.
void rtk_credentials_translate(struct msghdr *message);

#endif
