// globals.c: looks addresses up in the executable's symbols. `retake cc` links it at a fixed
// address, so those need no adjusting.
#include "host/binary/globals.h"

#include <stdlib.h>
#include <string.h>

#include "common/stream/records.h"
#include "host/binary/demangle.h"

static const char before_name[] = "the global '";

static void put_global(rtk_text *out, const char *symbol) {
    if (symbol) {
        rtk_text_puts(out, before_name);
        rtk_put_variable_name(out, symbol);
        rtk_text_puts(out, "'");
    } else {
        rtk_text_puts(out, "a global");
    }
}

void rtk_put_naming_globals(rtk_text *out, const char *text, const rtk_elf *executable) {
    for (const char *mark; (mark = strstr(text, RTK_GLOBAL_MARK)) != NULL;) {
        rtk_text_add(out, text, (size_t)(mark - text));
        char *end;
        uint64_t address = strtoull(mark + strlen(RTK_GLOBAL_MARK), &end, 16);
        bool is_whole = *end == ';'; // A long text may have been cut within the address.
        put_global(out, is_whole ? rtk_elf_variable_at(executable, address) : NULL);
        text = end + is_whole;
    }
    rtk_text_puts(out, text);
}

const char *rtk_first_global_in(const char *text, rtk_arena *arena) {
    const char *name = strstr(text, before_name);
    if (!name) return NULL;
    name += strlen(before_name);
    return rtk_arena_copy(arena, name, strcspn(name, "'"));
}
