// releases.c: compares a release's form with its block's, and words the difference.
#include "subject/detect/releases.h"

#include "subject/base/format.h"
#include "subject/detect/lifetimes.h"
#include "subject/run/modules.h"

enum { LONGEST_TEXT = 128 };

static const char *maker_of(const rtk_heap_block *block) {
    static const char *const names[] = {"malloc", "new", "new[]"};
    return names[block->family];
}

static const char *releaser_of(const rtk_heap_form *form) {
    static const char *const names[] = {"free", "delete", "delete[]", "free"};
    return form->resizes ? "realloc" : names[form->family];
}

static bool is_operator(rtk_heap_family family) {
    return family == RTK_FAMILY_NEW || family == RTK_FAMILY_NEW_ARRAY;
}

static size_t alignment_of(const rtk_heap_block *block) {
    return block->alignment_bit ? (size_t)1 << (block->alignment_bit - 1) : 0;
}

static bool is_wrong_family(const rtk_heap_block *block, const rtk_heap_form *form) {
    return block->family != form->family && block->family != RTK_FAMILY_ANY &&
           form->family != RTK_FAMILY_ANY;
}

// On its way to a replaced malloc, a size of 0 becomes 1, and any is rounded up to its alignment.
static bool is_wrong_size(const rtk_heap_block *block, const rtk_heap_form *form) {
    if (!form->has_size || form->size == block->size) return false;
    if (is_operator(form->family) && !is_operator(block->family)) return false;
    size_t unit = form->alignment && form->alignment != RTK_ANY_ALIGNMENT ? form->alignment : 1;
    return ((form->size ? form->size : 1) + unit - 1) / unit * unit != block->size;
}

static bool is_wrong_alignment(const rtk_heap_block *block, const rtk_heap_form *form) {
    size_t made = alignment_of(block);
    return made != form->alignment && is_operator(block->family) && is_operator(form->family) &&
           made != RTK_ANY_ALIGNMENT && form->alignment != RTK_ANY_ALIGNMENT;
}

static void tell(rtk_thread *thread, const rtk_heap_block *block, uintptr_t address,
                 const char *happened, uintptr_t pc) {
    rtk_lifetimes_tell(thread, pc,
                       (rtk_lifetime_report){.kind = RTK_BAD_FREE,
                                             .address = address,
                                             .unnamed = "an address that no allocator gave",
                                             .happened = happened,
                                             .made_at = block ? &block->made_at : NULL,
                                             .role = "free"});
}

static __attribute__((cold)) void tell_of_mismatch(rtk_thread *thread, const rtk_heap_block *block,
                                                   const rtk_heap_form *form, uintptr_t pc) {
    char text[LONGEST_TEXT];
    const char *by = releaser_of(form);
    if (is_wrong_family(block, form))
        rtk_format(text, sizeof text, "made by %s, and released by %s", maker_of(block), by);
    else if (is_wrong_size(block, form))
        rtk_format(text, sizeof text, "released by %s as one of %lu%s", by, form->size,
                   form->family == RTK_FAMILY_NEW && form->size < block->size
                       ? ", as when a base class has no virtual destructor"
                       : "");
    else if (!form->alignment)
        rtk_format(text, sizeof text, "made with an alignment of %lu, and released with none",
                   alignment_of(block));
    else if (!block->alignment_bit)
        rtk_format(text, sizeof text, "made with no alignment, and released with one of %lu",
                   form->alignment);
    else
        rtk_format(text, sizeof text, "made with an alignment of %lu, and released with %lu",
                   alignment_of(block), form->alignment);
    tell(thread, block, block->address, text, pc);
}

void rtk_releases_judge(rtk_thread *thread, const rtk_heap_block *block, const rtk_heap_form *form,
                        uintptr_t pc) {
    if (is_wrong_family(block, form) || is_wrong_size(block, form) ||
        is_wrong_alignment(block, form))
        tell_of_mismatch(thread, block, form, pc);
}

void rtk_releases_tell_of_stray(rtk_thread *thread, const rtk_heap_block *block, uintptr_t address,
                                const rtk_heap_form *form, uintptr_t pc) {
    char text[LONGEST_TEXT];
    if (!block || address - block->address > block->size) {
        bool is_variable = address - RTK_STACKS < RTK_STACKS_SIZE || rtk_is_in_module(address);
        rtk_format(text, sizeof text, "released by %s%s", releaser_of(form),
                   is_variable ? ", though it is no heap block" : "");
        tell(thread, NULL, is_variable ? address : 0, text, pc);
    } else if (address == block->address && !is_wrong_family(block, form)) {
        rtk_format(text, sizeof text, "made by the program's own allocator, and released by %s",
                   releaser_of(form));
        tell(thread, block, address, text, pc);
    } else if (is_wrong_family(block, form)) {
        // new[] puts a count before objects that have destructors, so the pointer is off too.
        tell_of_mismatch(thread, block, form, pc);
    } else {
        rtk_format(text, sizeof text, "released by %s through a pointer %lu bytes past its start",
                   releaser_of(form), address - block->address);
        tell(thread, block, block->address, text, pc);
    }
}
