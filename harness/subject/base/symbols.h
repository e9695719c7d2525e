// symbols.h: lists the functions that a loaded module defines, from its file.
#ifndef RTK_BASE_SYMBOLS_H
#define RTK_BASE_SYMBOLS_H

#include <link.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct rtk_symbol {
    const char *name; // Valid during the visit.
    uintptr_t address;
    size_t size;
} rtk_symbol;

typedef void rtk_symbol_visitor(const rtk_symbol *symbol, void *context);

// With `exported_only`, or for a stripped module, just those that other modules can call. It needs
// nothing of libc to be ready, and allocates nothing.
void rtk_symbols_each(const struct link_map *module, bool exported_only, rtk_symbol_visitor *visit,
                      void *context);

#endif
