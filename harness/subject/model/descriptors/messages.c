// messages.c: copies between a message's parts and plain memory.
#include <string.h>

#include "subject/model/descriptors/table.h"

size_t rtk_message_size(const struct msghdr *message) {
    size_t size = 0;
    for (size_t i = 0; i < message->msg_iovlen; i++) size += message->msg_iov[i].iov_len;
    return size;
}

static size_t copy(const struct msghdr *message, char *flat, size_t size, bool gathers) {
    size_t done = 0;
    for (size_t i = 0; i < message->msg_iovlen && done < size; i++) {
        const struct iovec *part = &message->msg_iov[i];
        size_t length = part->iov_len < size - done ? part->iov_len : size - done;
        if (length && gathers) memcpy(flat + done, part->iov_base, length);
        if (length && !gathers) memcpy(part->iov_base, flat + done, length);
        done += length;
    }
    return done;
}

size_t rtk_message_gather(const struct msghdr *message, void *out, size_t size) {
    return copy(message, out, size, true);
}

size_t rtk_message_scatter(const struct msghdr *message, const void *bytes, size_t size) {
    return copy(message, (char *)bytes, size, false);
}

void rtk_message_put_address(void *out, socklen_t *room, const void *address, socklen_t size) {
    if (out && size && *room) memcpy(out, address, size < *room ? size : *room);
    *room = size;
}
