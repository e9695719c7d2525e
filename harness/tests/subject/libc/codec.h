// codec.h: the interface of codec.c.
#ifndef CODEC_H
#define CODEC_H

#include <stddef.h>

// Hands the bytes to the function of libc that has this name.
long codec_call(const char *name, char *bytes, size_t size);

#endif
