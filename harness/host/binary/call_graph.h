// call_graph.h: which functions each function of a file calls directly, read from its machine code.
// It knows x86-64 and AArch64, and needs the symbol table. Any thread.
#ifndef RTK_BINARY_CALL_GRAPH_H
#define RTK_BINARY_CALL_GRAPH_H

#include "common/base/alloc.h"
#include "host/binary/elf.h"

typedef struct rtk_function {
    GElf_Addr address; // Of its code. For an import, of the slot that the loader fills in.
    uint64_t size;     // 0 for an import, which another file defines.
    const char *symbol;
    bool is_global;
    bool is_read; // `callees` is filled in.
    RTK_ARRAY(struct rtk_function *) callees;
} rtk_function;

typedef struct rtk_call_graph {
    const rtk_elf *file;               // Borrowed.
    RTK_ARRAY(rtk_function) functions; // By address.
} rtk_call_graph;

rtk_call_graph rtk_call_graph_open(const rtk_elf *file);
void rtk_call_graph_close(rtk_call_graph *graph);

// The function whose code holds the address, or NULL.
rtk_function *rtk_call_graph_at(const rtk_call_graph *graph, GElf_Addr address);
// Fills in the function's callees, and returns it.
const rtk_function *rtk_call_graph_read(const rtk_call_graph *graph, rtk_function *function);

#endif
