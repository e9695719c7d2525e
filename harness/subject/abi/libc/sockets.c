// sockets.c: the calls that only sockets take, apart from those that send and receive.
#include "subject/abi/libc/credentials.h"
#include "subject/abi/libc/descriptors.h"
#include "subject/model/descriptors/socket_calls.h"

int socket(int family, int type, int protocol) {
    RTK_CONTROLLED_IO(socket, -1, family, type, protocol);
    return (int)rtk_returned(rtk_socket_create(call, family, type, protocol));
}

int socketpair(int family, int type, int protocol, int ends[2]) {
    RTK_CONTROLLED_IO(socketpair, -1, family, type, protocol, ends);
    return (int)rtk_returned(rtk_socket_create_pair(call, family, type, protocol, ends));
}

int bind(int socket, __CONST_SOCKADDR_ARG address, socklen_t size) {
    RTK_CONTROLLED_IO(bind, socket, socket, address, size);
    return (int)rtk_returned(rtk_socket_bind(call, address.__sockaddr__, size));
}

int listen(int socket, int backlog) {
    RTK_CONTROLLED_IO(listen, socket, socket, backlog);
    return (int)rtk_returned(rtk_socket_listen(call, backlog));
}

int accept(int socket, __SOCKADDR_ARG from, socklen_t *size) {
    RTK_CONTROLLED_IO(accept, socket, socket, from, size);
    return (int)rtk_returned(rtk_socket_accept(call, from.__sockaddr__, size, 0));
}

int accept4(int socket, __SOCKADDR_ARG from, socklen_t *size, int flags) {
    RTK_CONTROLLED_IO(accept4, socket, socket, from, size, flags);
    return (int)rtk_returned(rtk_socket_accept(call, from.__sockaddr__, size, flags));
}

int connect(int socket, __CONST_SOCKADDR_ARG address, socklen_t size) {
    RTK_CONTROLLED_IO(connect, socket, socket, address, size);
    return (int)rtk_returned(rtk_socket_connect(call, address.__sockaddr__, size));
}

int shutdown(int socket, int how) {
    RTK_CONTROLLED_IO(shutdown, socket, socket, how);
    return (int)rtk_returned(rtk_socket_shutdown(call, how));
}

int getsockname(int socket, __SOCKADDR_ARG out, socklen_t *size) {
    RTK_CONTROLLED_IO(getsockname, socket, socket, out, size);
    return (int)rtk_returned(rtk_socket_name(call, false, out.__sockaddr__, size));
}

int getpeername(int socket, __SOCKADDR_ARG out, socklen_t *size) {
    RTK_CONTROLLED_IO(getpeername, socket, socket, out, size);
    return (int)rtk_returned(rtk_socket_name(call, true, out.__sockaddr__, size));
}

int setsockopt(int socket, int level, int name, const void *value, socklen_t size) {
    RTK_CONTROLLED_IO(setsockopt, socket, socket, level, name, value, size);
    return (int)rtk_returned(rtk_socket_set_option(call, level, name, value, size));
}

int getsockopt(int socket, int level, int name, void *out, socklen_t *size) {
    rtk_io call = {rtk_self, "getsockopt", socket, RTK_CALLER};
    int result = call.self ? (int)rtk_returned(rtk_socket_get_option(&call, level, name, out, size))
                           : RTK_REAL(getsockopt)(socket, level, name, out, size);
    if (result == 0 && level == SOL_SOCKET && name == SO_PEERCRED)
        rtk_credentials_translate_peer(out, *size);
    return result;
}
