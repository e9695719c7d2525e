// caller.c: `caller HOW PLACE` sends one byte to a port on loopback, or to a Unix socket's path.
#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

int main(int argc, char **argv) {
    if (argc != 3) return 2;
    const char *how = argv[1];
    struct sockaddr_in port = {
        AF_INET, htons((uint16_t)strtol(argv[2], NULL, 10)), {htonl(INADDR_LOOPBACK)}, {0}};
    struct sockaddr_un path = {AF_UNIX, ""};
    strncpy(path.sun_path, argv[2], sizeof path.sun_path - 1);
    if (strcmp(how, "sendto") == 0)
        return sendto(socket(AF_INET, SOCK_DGRAM, 0), "x", 1, 0, (void *)&port, sizeof port) != 1;
    if (strcmp(how, "syscall") == 0)
        return syscall(SYS_sendto, syscall(SYS_socket, AF_INET, SOCK_DGRAM, 0), "x", 1, 0, &port,
                       sizeof port) != 1;
    int it = socket(strcmp(how, "unix") == 0 ? AF_UNIX : AF_INET, SOCK_STREAM, 0);
    int failed = strcmp(how, "unix") == 0 ? connect(it, (void *)&path, sizeof path)
                                          : connect(it, (void *)&port, sizeof port);
    return failed || write(it, "x", 1) != 1;
}
