// globals.c: looks addresses up in the executable's symbols. `retake cc` links it at a fixed
// address, so those need no adjusting.
#include "host/binary/globals.h"

#include <stdlib.h>
#include <string.h>

#include "common/stream/records.h"
#include "host/binary/demangle.h"

static void put_global(rtk_text *out, const char *symbol) {
    if (symbol) {
        rtk_text_puts(out, "the global '");
        rtk_put_variable_name(out, symbol);
        rtk_text_puts(out, "'");
    } else {
        rtk_text_puts(out, "a global");
    }
}

void rtk_put_naming_globals(rtk_text *out, const char *text, const rtk_elf *executable,
                            rtk_text *first_name) {
    for (const char *mark; (mark = strstr(text, RTK_GLOBAL_MARK)) != NULL;) {
        rtk_text_add(out, text, (size_t)(mark - text));
        char *end;
        uint64_t address = strtoull(mark + strlen(RTK_GLOBAL_MARK), &end, 16);
        bool is_whole = *end == ';'; // A long text may have been cut within the address.
        const char *symbol = is_whole ? rtk_elf_variable_at(executable, address) : NULL;
        put_global(out, symbol);
        if (symbol && !first_name->size) rtk_put_variable_name(first_name, symbol);
        text = end + is_whole;
    }
    rtk_text_puts(out, text);
}
