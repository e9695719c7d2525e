// packets.h: the framing of gdb's remote serial protocol.
#ifndef RTK_GDB_PACKETS_H
#define RTK_GDB_PACKETS_H

#include <stdbool.h>
#include <stdint.h>

#include "common/base/text.h"

enum { RTK_LARGEST_PACKET = 1 << 16 };

// Set the descriptors, and zero the rest.
typedef struct rtk_gdb_link {
    int in, out;
    bool is_unacknowledged; // gdb has agreed to do without '+'.
    char waiting[4096];
    size_t start, end;
    bool has_interrupt; // A Ctrl-C came between two moves, and is meant for the next.
} rtk_gdb_link;

// Replaces the text with the next packet's. False once gdb has gone.
bool rtk_gdb_receive(rtk_gdb_link *link, rtk_text *packet);
void rtk_gdb_send(rtk_gdb_link *link, const char *bytes, size_t size);
// Has gdb show the text, and empties it. Only before the reply to a move or to `monitor`.
void rtk_gdb_print(rtk_gdb_link *link, rtk_text *text);
// Whether the user has pressed Ctrl-C, or gdb has gone. It waits that long for either.
bool rtk_gdb_interrupts(rtk_gdb_link *link, int wait_ms);

void rtk_put_hex(rtk_text *out, const void *bytes, size_t size);
// Appends the bytes that the digits stand for, up to the first character that is no digit.
void rtk_put_from_hex(rtk_text *out, const char *digits);
// Reads a number in hex, and passes the separator after it.
uint64_t rtk_take_hex(const char **at);

#endif
