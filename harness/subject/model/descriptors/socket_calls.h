// socket_calls.h: the calls that only sockets take. Each is as the system call of its name.
#ifndef RTK_MODEL_DESCRIPTORS_SOCKET_CALLS_H
#define RTK_MODEL_DESCRIPTORS_SOCKET_CALLS_H

#include "subject/model/descriptors.h"

long rtk_socket_create(const rtk_io *call, int family, int type, int protocol);
long rtk_socket_create_pair(const rtk_io *call, int family, int type, int protocol, int ends[2]);
long rtk_socket_bind(const rtk_io *call, const void *address, socklen_t size);
long rtk_socket_listen(const rtk_io *call, int backlog);
long rtk_socket_accept(const rtk_io *call, void *address, socklen_t *size, int flags);
long rtk_socket_connect(const rtk_io *call, const void *address, socklen_t size);
long rtk_socket_shutdown(const rtk_io *call, int how);
// getsockname, or getpeername.
long rtk_socket_name(const rtk_io *call, bool of_peer, void *address, socklen_t *size);
long rtk_socket_set_option(const rtk_io *call, int level, int name, const void *value,
                           socklen_t size);
long rtk_socket_get_option(const rtk_io *call, int level, int name, void *value, socklen_t *size);

#endif
