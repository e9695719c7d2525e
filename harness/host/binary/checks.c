// checks.c: looks for the symbol that `retake cc` has left.
#include "host/binary/checks.h"

#include <string.h>

#include "host/binary/elf.h"

static bool is_the_mark(const GElf_Sym *symbol, const char *name, const void *context) {
    (void)symbol, (void)context;
    return strcmp(name, RTK_UNCHECKED_SYMBOL) == 0;
}

const char *rtk_note_on_checks(const char *executable) {
    rtk_elf file = rtk_elf_open(executable);
    bool is_unchecked = rtk_elf_find_symbol(&file, is_the_mark, NULL);
    rtk_elf_close(&file);
    return is_unchecked ? "this build has no red zones, so most overflows of globals and locals, "
                          "and most uses of dead locals, aren't seen"
                        : NULL;
}
