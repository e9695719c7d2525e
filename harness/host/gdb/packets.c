// packets.c: a packet is `$`, its text, `#` and a checksum. The link is a pipe or a socket, which
// garbles nothing, so nothing is ever sent twice.
#include "host/gdb/packets.h"

#include <ctype.h>
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { CTRL_C = 3, ESCAPE = '}', ESCAPED_BIT = 0x20 };

static int next_byte(rtk_gdb_link *link) {
    if (link->start == link->end) {
        ssize_t size = TEMP_FAILURE_RETRY(read(link->in, link->waiting, sizeof link->waiting));
        if (size <= 0) return -1;
        link->start = 0;
        link->end = (size_t)size;
    }
    return (unsigned char)link->waiting[link->start++];
}

static void write_all(const rtk_gdb_link *link, const char *bytes, size_t size) {
    for (ssize_t done = 0; size && done >= 0; bytes += done, size -= (size_t)done)
        done = TEMP_FAILURE_RETRY(write(link->out, bytes, size));
}

bool rtk_gdb_receive(rtk_gdb_link *link, rtk_text *packet) {
    int byte = 0;
    while (byte != '$' && byte >= 0) {
        byte = next_byte(link);
        link->has_interrupt |= byte == CTRL_C;
    }
    packet->size = 0;
    rtk_text_puts(packet, "");
    while ((byte = next_byte(link)) >= 0 && byte != '#' && packet->size <= RTK_LARGEST_PACKET)
        rtk_text_add(packet, &(char){(char)byte}, 1);
    if (byte != '#' || next_byte(link) < 0 || next_byte(link) < 0) return false;
    if (!link->is_unacknowledged) write_all(link, "+", 1);
    return true;
}

void rtk_gdb_send(rtk_gdb_link *link, const char *bytes, size_t size) {
    rtk_text whole = {0};
    rtk_text_puts(&whole, "$");
    for (const char *at = bytes; at < bytes + size; at++) {
        if (*at && strchr("$#}*", *at))
            rtk_text_add(&whole, (char[]){ESCAPE, (char)(*at ^ ESCAPED_BIT)}, 2);
        else
            rtk_text_add(&whole, at, 1);
    }
    uint8_t sum = 0;
    for (size_t i = 1; i < whole.size; i++) sum += (uint8_t)whole.bytes[i];
    rtk_text_printf(&whole, "#%02x", sum);
    write_all(link, whole.bytes, whole.size);
    rtk_text_free(&whole);
}

void rtk_gdb_print(rtk_gdb_link *link, rtk_text *text) {
    enum { PIECE = 4096 };
    for (size_t done = 0; done < text->size; done += PIECE) {
        rtk_text packet = {0};
        rtk_text_puts(&packet, "O");
        rtk_put_hex(&packet, text->bytes + done,
                    text->size - done < PIECE ? text->size - done : PIECE);
        rtk_gdb_send(link, packet.bytes, packet.size);
        rtk_text_free(&packet);
    }
    text->size = 0;
}

bool rtk_gdb_interrupts(rtk_gdb_link *link, int wait_ms) {
    while (link->start < link->end || poll(&(struct pollfd){link->in, POLLIN, 0}, 1, wait_ms) > 0) {
        int byte = next_byte(link);
        if (byte == CTRL_C || byte < 0) return true;
    }
    return false;
}

void rtk_put_hex(rtk_text *out, const void *bytes, size_t size) {
    static const char digits[] = "0123456789abcdef";
    for (const uint8_t *at = bytes, *end = at + size; at < end; at++)
        rtk_text_add(out, (char[]){digits[*at >> 4], digits[*at & 15]}, 2);
}

void rtk_put_from_hex(rtk_text *out, const char *digits) {
    for (; isxdigit((unsigned char)digits[0]) && isxdigit((unsigned char)digits[1]); digits += 2) {
        char byte = (char)strtoul((char[]){digits[0], digits[1], '\0'}, NULL, 16);
        rtk_text_add(out, &byte, 1);
    }
}

uint64_t rtk_take_hex(const char **at) {
    char *end = NULL;
    uint64_t number = strtoull(*at, &end, 16);
    *at = end + (*end != '\0');
    return number;
}
