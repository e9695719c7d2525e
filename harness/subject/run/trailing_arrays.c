// trailing_arrays.c: walks each unit of the module's DWARF, versions 4 and 5, as clang writes it.
// Whatever it doesn't understand ends the walk of that unit.
#include "subject/run/trailing_arrays.h"

#include <dlfcn.h>
#include <string.h>

#include "subject/base/memory.h"
#include "subject/base/module_file.h"
#include "subject/run/run.h"

// The standard's numbers.
enum {
    TAG_ARRAY = 0x01,
    TAG_MEMBER = 0x0d,
    TAG_TYPEDEF = 0x16,
    TAG_SUBRANGE = 0x21,
    TAG_CONST = 0x26,
    TAG_VOLATILE = 0x35,
    AT_COUNT = 0x37,
    AT_DECLARATION = 0x3c,
    AT_TYPE = 0x49,
    FORM_IMPLICIT_CONST = 0x21,
};

enum { DEEPEST = 64, LONGEST_CHAIN = 16 };

typedef struct entry {
    uint64_t tag; // 0 ends a list of children.
    bool has_children, is_declaration;
    uint64_t type, count; // 0 if it has none. The first is an offset in the unit.
} entry;

typedef struct unit {
    const uint8_t *start, *end;
    const uint8_t **abbreviations; // By their code.
    uint32_t capacity;
} unit;

static uint64_t read_leb(const uint8_t **at) {
    uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
        uint8_t byte = *(*at)++;
        if (shift < 64) value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) return value;
    }
}

static uint64_t read_fixed(const uint8_t **at, size_t size) {
    uint64_t value = 0;
    memcpy(&value, *at, size < sizeof value ? size : sizeof value);
    *at += size;
    return value;
}

// For each form: its size as a digit, `g` for 16, `l` for LEB128, `s` for a string, and a capital
// for a block, whose length takes 1 (A), 2 (B) or 4 (D) bytes or is in LEB128 (L).
static const char forms[] = "?8?BD248sLA11l4l41248l?4L0ll44g480ll812341234";

static bool read_value(const uint8_t **at, uint64_t form, uint64_t *out) {
    int kind = form < sizeof forms - 1 ? (uint8_t)forms[form] : '?';
    if (kind == '?') return false;
    if (kind == 's') {
        *at += strlen((const char *)*at) + 1;
    } else if (kind >= 'A' && kind <= 'L') {
        uint64_t size = kind == 'L' ? read_leb(at) : read_fixed(at, (size_t)(kind - 'A') + 1);
        *at += size;
    } else {
        *out = kind == 'l' ? read_leb(at) : read_fixed(at, kind == 'g' ? 16 : (size_t)(kind - '0'));
    }
    return true;
}

// Reads the next attribute of an abbreviation. False at its end.
static bool read_attribute(const uint8_t **at, uint64_t *name, uint64_t *form) {
    *name = read_leb(at);
    *form = read_leb(at);
    if (*form == FORM_IMPLICIT_CONST) read_leb(at);
    return *name;
}

static void read_abbreviations(unit *it, const uint8_t *at) {
    for (uint64_t code, name, form; (code = read_leb(&at)) && code <= UINT16_MAX;) {
        RTK_RESERVE(it->abbreviations, it->capacity, code);
        it->abbreviations[code] = at;
        read_leb(&at);
        for (at++; read_attribute(&at, &name, &form);) continue;
    }
}

static bool read_entry(const unit *it, const uint8_t **at, entry *out) {
    *out = (entry){0};
    if (*at < it->start || *at >= it->end) return false;
    uint64_t code = read_leb(at);
    if (!code) return true;
    const uint8_t *layout = code < it->capacity ? it->abbreviations[code] : NULL;
    if (!layout) return false;
    out->tag = read_leb(&layout);
    out->has_children = *layout++;
    for (uint64_t name, form, value = 0; read_attribute(&layout, &name, &form);) {
        if (*at > it->end || !read_value(at, form, &value)) return false;
        if (name == AT_TYPE) out->type = value;
        if (name == AT_COUNT) out->count = value;
        out->is_declaration |= name == AT_DECLARATION;
    }
    return true;
}

// The count of the type's elements, in its first dimension. 0 if it is no array.
static uint64_t count_of(const unit *it, uint64_t type) {
    for (int i = 0; type && i < LONGEST_CHAIN; i++) {
        const uint8_t *at = it->start + type;
        entry now;
        if (!read_entry(it, &at, &now)) break;
        if (now.tag == TAG_ARRAY) return read_entry(it, &at, &now) ? now.count : 0;
        if (now.tag != TAG_TYPEDEF && now.tag != TAG_CONST && now.tag != TAG_VOLATILE) break;
        type = now.type;
    }
    return 0;
}

typedef struct question {
    uint64_t count;
    bool is_from_old_clang, has_such_array, has_it_last;
} question;

static void search_unit(const unit *it, const uint8_t *at, question *asked) {
    uint64_t last_member[DEEPEST] = {0}; // Its type, in each open list of children.
    entry now;
    for (size_t depth = 0; read_entry(it, &at, &now);) {
        asked->has_such_array |= now.tag == TAG_SUBRANGE && now.count == asked->count;
        // A static member is only declared.
        if (now.tag == TAG_MEMBER && !now.is_declaration) last_member[depth] = now.type;
        if (now.has_children) {
            if (++depth == DEEPEST) return;
            last_member[depth] = 0;
        } else if (!now.tag && depth) {
            asked->has_it_last |= count_of(it, last_member[depth--]) == asked->count;
        }
    }
}

static void search_units(rtk_section info, rtk_section abbreviations, question *asked) {
    enum { LARGEST_HEADER = 12 };
    const uint8_t *end = info.bytes + info.size;
    for (const uint8_t *at = info.bytes; end - at > LARGEST_HEADER && !asked->has_it_last;) {
        unit it = {.start = at};
        uint64_t size = read_fixed(&at, 4);
        if (size > (size_t)(end - at)) return;
        it.end = at + size;
        bool is_fifth = read_fixed(&at, 2) >= 5;
        at += is_fifth ? 2 : 0;
        uint64_t offset = read_fixed(&at, 4);
        at += is_fifth ? 0 : 1;
        if (offset >= abbreviations.size) return;
        read_abbreviations(&it, abbreviations.bytes + offset);
        search_unit(&it, at, asked);
        rtk_give((void *)it.abbreviations, it.capacity * sizeof *it.abbreviations);
        at = it.end;
    }
}

// Each compiler that has a part in the module has left its version there.
static bool names_old_clang(rtk_section comments) {
    static const char name[] = "clang version ";
    const char *at = (const char *)comments.bytes, *end = at + comments.size;
    while (at < end && (at = memmem(at, (size_t)(end - at), name, strlen(name)))) {
        at += strlen(name);
        if (end - at > 2 && (at[1] == '.' || (at[0] == '1' && at[1] < '6'))) return true;
    }
    return false;
}

static bool ask_module(uintptr_t pc, uint64_t count) {
    Dl_info place;
    struct link_map *module;
    rtk_module_file file;
    if (!dladdr1((void *)pc, &place, (void **)&module, RTLD_DL_LINKMAP) ||
        !rtk_module_file_open(module, &file))
        return true;
    question asked = {count,
                      .is_from_old_clang = names_old_clang(rtk_module_section(file, ".comment"))};
    if (asked.is_from_old_clang)
        search_units(rtk_module_section(file, ".debug_info"),
                     rtk_module_section(file, ".debug_abbrev"), &asked);
    rtk_module_file_close(file);
    return asked.is_from_old_clang && (asked.has_it_last || !asked.has_such_array);
}

bool rtk_array_may_be_trailing(uintptr_t pc, uint64_t count) {
    // The answer is slow to find, and a correct program may need it at each access of every run.
    uint64_t *known = rtk_run.search->index_checks, *place = &known[pc % RTK_KNOWN_INDEX_CHECKS];
    for (size_t i = 0; i < RTK_KNOWN_INDEX_CHECKS && *place; i++) {
        if (*place >> 1 == pc) return *place & 1;
        place = &known[(pc + i + 1) % RTK_KNOWN_INDEX_CHECKS];
    }
    rtk_thread *self = rtk_leave_control();
    bool answer = ask_module(pc, count);
    rtk_self = self;
    *place = pc << 1 | answer;
    return answer;
}
