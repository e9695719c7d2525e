// handlers.c: unpacks a call by its row, and observes it or stands in for it.
#include <string.h>
#include <sys/auxv.h>

#include "subject/abi/allocators/functions.h"
#include "subject/abi/shim.h"
#include "subject/base/detour.h"
#include "subject/model/heap.h"

static void unpack_jemalloc_flags(rtk_unpacked *it, unsigned flags) {
    enum { LOG_OF_ALIGNMENT = 0x3f, ZERO = 0x40 };
    it->call.alignment = (size_t)1 << (flags & LOG_OF_ALIGNMENT);
    it->call.zeroes = flags & ZERO;
}

static rtk_unpacked unpack(const rtk_allocator_entry *entry, const rtk_arguments *arguments,
                           uintptr_t pc) {
    const rtk_allocator_row *row = entry->row;
    rtk_unpacked it = {
        {&entry->function, row->action, arguments, .zeroes = row->traits & RTK_ZEROES},
        .traits = row->traits};
    rtk_heap_form form = {.family = row->family};
    size_t count = 1, alignment = row->traits & RTK_ALIGNS_TO_PAGE ? getauxval(AT_PAGESZ) : 1;
    it.call.alignment = 1;
    for (size_t i = 0; row->parameters[i]; i++) {
        uintptr_t word = arguments->words[i];
        switch (row->parameters[i]) {
        case 'p': it.call.memory = (void *)word; break;
        case 's': it.call.size = word; break;
        case 'z': form.has_size = true, form.size = word; break;
        case 'n': count = word; break;
        case 'a': alignment = word; break;
        case 'o': it.offset = word; break;
        case 'r': it.call.out = (void **)word; break;
        case 'h': it.heap = word; break;
        case 'f': unpack_jemalloc_flags(&it, (unsigned)word); break;
        default: break;
        }
    }
    if (__builtin_mul_overflow(count, it.call.size, &it.call.size)) it.call.size = SIZE_MAX;
    while (it.call.alignment < alignment && it.call.alignment <= SIZE_MAX / 2)
        it.call.alignment *= 2;
    form.resizes = row->action == RTK_ALLOCATES && it.call.memory;
    if (row->family != RTK_FAMILY_MALLOC && strchr(row->parameters, 'a'))
        form.alignment = alignment;
    if (entry->function.is_placement || entry->function.layer == RTK_LAYER_CLASS)
        form.alignment = RTK_ANY_ALIGNMENT;
    it.call.form = rtk_allocator_form(form);
    it.call.pc = rtk_allocator_caller(pc);
    return it;
}

static void *allocate(const rtk_unpacked *it) {
    const rtk_allocator_call *call = &it->call;
    if (it->offset % call->alignment) {
        if (rtk_self) rtk_refuse_call("mimalloc to align an offset", "retake aligns only blocks");
        return NULL;
    }
    size_t size = call->size ? call->size : (it->traits & RTK_KEEPS_EMPTY) != 0;
    size_t kept = call->zeroes && call->memory ? rtk_usable_size(call->memory) : 0;
    char *block = call->memory
                      ? rtk_reallocate_aligned(call->memory, size, call->alignment, call->pc)
                      : rtk_allocate_as(&call->form, size, call->alignment, call->pc);
    if (block && call->zeroes && size > kept) memset(block + kept, 0, size - kept);
    if (block && (it->heap || it->traits & RTK_HAS_DEFAULT_HEAP))
        rtk_mimalloc_note_block(it, block);
    return block;
}

// False if there is no handler.
static bool ask_new_handler(void) {
    typedef void handler(void);
    handler *(*get)(void) = (handler * (*)(void)) rtk_find_global("_ZSt15get_new_handlerv");
    handler *current = get ? get() : NULL;
    if (current) current();
    return current != NULL;
}

static noreturn void throw_bad_alloc(void) {
    void (*throw_it)(void) = (void (*)(void))rtk_find_global("_ZSt17__throw_bad_allocv");
    if (throw_it) throw_it();
    __builtin_abort();
}

uintptr_t rtk_stand_in(const rtk_unpacked *it) {
    const rtk_allocator_call *call = &it->call;
    if (call->action == RTK_MEASURES) return rtk_usable_size(call->memory);
    if (call->action == RTK_FREES) return rtk_free_as(&call->form, call->memory, call->pc), 0;
    if (call->out &&
        (call->alignment != call->arguments->words[1] || call->alignment < sizeof(void *)))
        return EINVAL;
    void *block;
    while (!(block = allocate(it)) && it->traits & RTK_ASKS_HANDLER && ask_new_handler()) continue;
    if (!block && it->traits & RTK_THROWS) throw_bad_alloc();
    if (!block && it->traits & RTK_FREES_ON_FAILURE) rtk_free(call->memory, call->pc);
    if (!call->out) return (uintptr_t)block;
    if (block) *call->out = block;
    return block ? 0 : ENOMEM;
}

uintptr_t rtk_stand_in_idly(const rtk_unpacked *it) {
    (void)it;
    return 0;
}

// A block has no more bytes than were asked for, so that an access past them is found.
uintptr_t rtk_stand_in_for_good_size(const rtk_unpacked *it) {
    return it->call.size;
}

typedef uintptr_t word;

// NOLINTBEGIN(bugprone-macro-parentheses): these are lists.
#define PARAMETERS                                                                          \
    word a, word b, word c, word d, word e, word f, word g, word h, word i, word j, word k, \
        word l, double m, double n, double o, double p, double q, double r, double s,       \
        double context
#define ARGUMENTS                               \
    {                                           \
        {a, b, c, d, e, f, g, h, i, j, k, l}, { \
            m, n, o, p, q, r, s                 \
        }                                       \
    }
// NOLINTEND(bugprone-macro-parentheses)

static word observe(PARAMETERS) {
    rtk_arguments arguments = ARGUMENTS;
    rtk_unpacked it = unpack(rtk_detour_context(context), &arguments, RTK_CALLER);
    return rtk_allocator_observe(&it.call);
}

static word stand_in(PARAMETERS) {
    const rtk_allocator_entry *entry = rtk_detour_context(context);
    rtk_arguments arguments = ARGUMENTS;
    rtk_unpacked it = unpack(entry, &arguments, RTK_CALLER);
    return entry->row->stand_in ? entry->row->stand_in(&it) : rtk_stand_in(&it);
}

const uintptr_t rtk_observing_handler = (uintptr_t)observe;
const uintptr_t rtk_standing_in_handler = (uintptr_t)stand_in;
