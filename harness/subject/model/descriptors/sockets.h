// sockets.h: the operations that a kind of socket has, beyond those of any description.
#ifndef RTK_MODEL_DESCRIPTORS_SOCKETS_H
#define RTK_MODEL_DESCRIPTORS_SOCKETS_H

#include "subject/model/descriptors/table.h"

// An address that has been copied from the program, or is about to be copied to it.
typedef struct rtk_address {
    struct sockaddr_storage storage;
    socklen_t size;
} rtk_address;

// Each returns what its system call does on a socket that doesn't block. `bind`, `connect` and
// `set_option` may also return RTK_GOES_OUTSIDE.
typedef struct rtk_socket_operations {
    long (*bind)(const rtk_io *call, rtk_description *it, const rtk_address *address);
    // This and `accept` are NULL for a kind that has no connections.
    long (*listen)(rtk_description *it, int backlog);
    // Returns the new descriptor.
    long (*accept)(rtk_description *it, int flags, rtk_address *peer);
    // A blocking connect calls it again after EINPROGRESS, EALREADY or EAGAIN.
    long (*connect)(const rtk_io *call, rtk_description *it, const rtk_address *address);
    long (*shutdown)(rtk_description *it, int how);
    long (*name)(rtk_description *it, bool of_peer, rtk_address *out);
    // The kernel keeps the options, so these may be NULL. The second returns
    // false to leave the answer to the kernel.
    long (*set_option)(const rtk_io *call, rtk_description *it, int level, int name,
                       const void *value, socklen_t size);
    bool (*get_option)(rtk_description *it, int level, int name, int *value);
    // Whether a connect or a send to its name could reach it.
    bool (*is_reachable)(const rtk_description *it);
} rtk_socket_operations;

// The key by which a listen happens before a connect that succeeds.
static inline const void *rtk_listening_key(const rtk_description *listener) {
    return &listener->watchers;
}

// Each takes a real socket that has just been made, and makes it the run's own.
void rtk_unix_adopt(int number, int type);
void rtk_unix_adopt_pair(const int numbers[2], int type);
void rtk_tcp_adopt(int number, int family);
void rtk_udp_adopt(int number, int family);

// Before the start of a child process. `outlives_call`: the program goes on while the child runs.
void rtk_sockets_note_child(const char *call, bool outlives_call);

#endif
