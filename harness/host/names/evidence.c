// evidence.c: each piece of evidence claims that an object of some type lies around the address.
// They are heard from the strongest down. A claim that agrees with the best so far may widen it, as
// from Vec2::x to Player::position.x, or fill in its plain storage, as an item does in a pool. A
// weaker claim that disagrees is dropped, and two of the same strength that disagree leave no name.
#include "host/names/evidence.h"

#include <assert.h>

#include "host/binary/demangle.h"
#include "host/names/entries.h"
#include "host/names/makers.h"

enum {
    LARGEST_COOKIE = 16, // What new[] may put before its elements.
    LARGEST_OBJECT = 1 << 20,
    TABLE_REACH = 1024,
    MOST_STEPS_BACK = 4,
};

typedef enum strength { BY_DECLARATION, BY_TABLE, BY_POINTER, BY_SOURCE } strength;

typedef struct pointer {
    rtk_type target;  // Zero if the word is no pointer, or has no known type.
    bool is_argument; // So it has surely been given a value.
} pointer;

// What one of the scene's words has turned out to be.
typedef struct slot {
    bool is_asked;
    pointer pointer;
} slot;

struct rtk_inquiry {
    rtk_program *program;
    const rtk_scene *scene;
    const char *code;
    rtk_locals locals;
    slot *slots;
    rtk_making **makings; // For each block, or NULL until it is needed.
    int steps_back;
};

// The weighing of the claims on one address.
typedef struct hearing {
    rtk_inquiry *inquiry;
    uint64_t address;
    const char *code;
    const rtk_block_record *block; // May be NULL.
    const rtk_making *making;      // Of that block.
    strength best;
    bool is_disputed;
    rtk_identity *out;
} hearing;

rtk_inquiry *rtk_inquiry_open(rtk_program *program, const rtk_scene *scene, const char *code) {
    rtk_inquiry *it = rtk_alloc(sizeof *it);
    *it = (rtk_inquiry){program, scene, code,
                        .slots = rtk_alloc((scene->word_count + 1) * sizeof *it->slots),
                        .makings = rtk_alloc((scene->block_count + 1) * sizeof(rtk_making *))};
    rtk_find_locals(program, scene, &it->locals);
    return it;
}

void rtk_inquiry_close(rtk_inquiry *inquiry) {
    for (size_t i = 0; i < inquiry->scene->block_count; i++) free(inquiry->makings[i]);
    free(inquiry->makings);
    free(inquiry->slots);
    free(inquiry->locals.items);
    free(inquiry);
}

static bool is_in_storage_of(rtk_path *outer, rtk_path *inner) {
    return outer->storage && inner->parts[0].start >= outer->storage;
}

// False if it is dropped.
static bool hear(hearing *it, rtk_path *claim, strength by) {
    rtk_path *best = &it->out->path;
    if (best->part_count && rtk_path_passes(best, &claim->parts[0])) return true;
    if (!best->part_count || rtk_path_passes(claim, &best->parts[0]) ||
        is_in_storage_of(best, claim)) {
        if (!best->part_count || !rtk_path_passes(claim, &best->parts[0])) it->best = by;
        *best = *claim;
        return true;
    }
    if (is_in_storage_of(claim, best)) return true;
    it->is_disputed |= by == it->best;
    return false;
}

static void find_path(hearing *it, rtk_part object, rtk_path *out) {
    rtk_path_find(it->inquiry->program, object, it->address, it->code, out);
}

static bool holds(const hearing *it, uint64_t start, uint64_t size) {
    return it->address - start < size;
}

static void hear_global(hearing *it) {
    rtk_program *program = it->inquiry->program;
    const rtk_module *module = rtk_scene_module_at(it->inquiry->scene, it->address);
    rtk_global global;
    if (!module || !rtk_program_global_before(program, module, it->address, &global)) return;
    rtk_type type = rtk_type_of(program, &global.variable);
    uint64_t start = global.address + module->bias;
    // Where a class is only declared, as std::string often is, its first byte is all that is sure.
    if (!holds(it, start, global.size ? global.size : type.size ? type.size : 1)) return;
    it->out->variable = global.variable;
    find_path(it, (rtk_part){type, start - global.offset}, &it->out->path);
}

static void hear_locals(hearing *it, rtk_tenure tenure) {
    for (size_t i = 0; i < it->inquiry->locals.count; i++) {
        rtk_local *local = &it->inquiry->locals.items[i];
        const char *name = rtk_entry_name(&local->variable);
        if (local->tenure != tenure || !holds(it, local->piece.value, 16 * LARGEST_OBJECT) ||
            !*name || rtk_is_reserved(name))
            continue;
        rtk_type type = rtk_type_of(it->inquiry->program, &local->variable);
        if (!holds(it, local->piece.value, local->piece.size ? local->piece.size : type.size))
            continue;
        rtk_path claim;
        find_path(it, (rtk_part){type, local->piece.value - local->piece.offset}, &claim);
        // A function's result may be built in its caller's variable, which then has the better
        // name.
        if (it->out->path.part_count && !rtk_path_passes(&claim, &it->out->path.parts[0])) {
            it->is_disputed |= !rtk_path_passes(&it->out->path, &claim.parts[0]);
            continue;
        }
        it->out->path = claim;
        it->out->variable = local->variable;
        it->out->scope = local->scope;
    }
}

static bool is_named_in_code(const hearing *it, const rtk_path *claim) {
    return rtk_code_has_word(it->code, claim->first_member);
}

static void note_whole(hearing *it, rtk_type type, bool is_array) {
    if (it->out->whole.size) return;
    it->out->whole = type;
    it->out->is_array = is_array;
}

static bool is_exact(const hearing *it, const rtk_part *object) {
    return it->block && object->start == it->block->address && object->type.size == it->block->size;
}

// The claim that the block is an array from `first` on. False if it can't be.
static bool find_element(hearing *it, rtk_part first, rtk_path *out) {
    const rtk_block_record *block = it->block;
    if (!block || !(block->is_array || it->making->may_be_array)) return false;
    uint64_t cookie = first.start - block->address, size = first.type.size;
    if (cookie > (block->is_array ? LARGEST_COOKIE : 0) || cookie >= block->size ||
        (block->size - cookie) % size)
        return false;
    *out = (rtk_path){0};
    if (it->address >= first.start)
        find_path(it, (rtk_part){first.type, it->address - (it->address - first.start) % size},
                  out);
    return true;
}

// The claim that a block which is larger than its object goes on with that object's last array.
static bool find_in_tail(hearing *it, rtk_part object, rtk_path *out) {
    if (!it->block || object.start != it->block->address || object.type.size > it->block->size)
        return false;
    find_path(it, object, out);
    return is_named_in_code(it, out);
}

static void hear_guess(hearing *it, const rtk_guess *guess) {
    strength by = guess->belief == RTK_BELIEF_CERTAIN ? BY_DECLARATION : BY_SOURCE;
    rtk_part object = {guess->type, it->block->address};
    rtk_path claim;
    bool fills = is_exact(it, &object), is_array = false;
    if (fills) find_path(it, object, &claim);
    for (uint64_t cookie = 0; !fills && cookie <= LARGEST_COOKIE; cookie += sizeof cookie)
        fills = is_array = find_element(it, (rtk_part){guess->type, object.start + cookie}, &claim);
    if (is_array && (guess->type.tag == DW_TAG_base_type || guess->type.size == 1))
        claim.storage = object.start;
    if (!fills && !find_in_tail(it, object, &claim)) return;
    if (guess->belief == RTK_BELIEF_HINTED && !is_named_in_code(it, &claim)) return;
    if ((!claim.part_count || hear(it, &claim, by)) && fills) note_whole(it, guess->type, is_array);
}

static void hear_makers(hearing *it, bool certain) {
    for (size_t i = 0; it->block && i < it->making->count; i++)
        if ((it->making->guesses[i].belief == RTK_BELIEF_CERTAIN) == certain)
            hear_guess(it, &it->making->guesses[i]);
}

// In the Itanium ABI, an object's pointer to its table has before it the offset to the whole
// object's start, and then a pointer to its type's information.
static bool object_by_table(hearing *it, const rtk_word *word, rtk_part *out) {
    static const char before_name[] = "vtable for ";
    rtk_program *program = it->inquiry->program;
    const rtk_module *module = rtk_scene_module_at(it->inquiry->scene, word->value);
    if (!module) return false;
    rtk_debug_file file = rtk_program_file(program, module);
    uint64_t table = word->value - module->bias - 2 * sizeof(uint64_t);
    int64_t to_start = 0;
    if (!rtk_elf_read(&file.file, table, &to_start, sizeof to_start) || to_start > 0 ||
        to_start < -LARGEST_OBJECT)
        return false;
    const char *symbol = rtk_elf_variable_at(&file.file, table);
    if (!symbol || !rtk_starts_with(symbol, "_ZTV")) return false;
    rtk_text name = {0};
    rtk_put_variable_name(&name, symbol);
    Dwarf_Die class;
    bool is_found = rtk_starts_with(name.bytes, before_name) &&
                    rtk_program_class(program, module, name.bytes + strlen(before_name), &class);
    rtk_text_free(&name);
    if (is_found)
        *out = (rtk_part){rtk_type_at(program, class), word->address + (uint64_t)to_start};
    return is_found;
}

static void hear_object(hearing *it, rtk_part object, rtk_path *claim, strength by) {
    if (hear(it, claim, by) && is_exact(it, &object)) note_whole(it, object.type, false);
}

static bool is_within_block(const hearing *it, const rtk_part *object) {
    return !it->block ||
           (object->start >= it->block->address &&
            object->start + object->type.size <= it->block->address + it->block->size);
}

static void hear_tables(hearing *it) {
    const rtk_scene *scene = it->inquiry->scene;
    for (size_t i = 0; it->block && i < scene->word_count; i++) {
        const rtk_word *word = &scene->words[i];
        bool is_near =
            word->address == it->block->address ||
            (word->address > it->block->address && holds(it, word->address, TABLE_REACH));
        rtk_part object;
        if (!is_near || !object_by_table(it, word, &object) ||
            !holds(it, object.start, object.type.size) || !is_within_block(it, &object))
            continue;
        rtk_path claim;
        find_path(it, object, &claim);
        // In a pool, a table's address may be left from an object that is gone.
        bool is_first = object.start == it->block->address && it->block->is_one_object;
        hear_object(it, object, &claim, is_first ? BY_TABLE : BY_POINTER);
    }
}

// A pointer may be stale, or never have been set. So it takes more than its value: that it is an
// argument, that its target fills the block, or that the line at fault names the field.
static void hear_pointer(hearing *it, pointer from, uint64_t value) {
    rtk_part object = {from.target, value};
    if (!rtk_tag_is_class(object.type.tag) || !object.type.size || !is_within_block(it, &object))
        return;
    rtk_path claim;
    if (holds(it, value, object.type.size)) {
        find_path(it, object, &claim);
        if (from.is_argument || is_exact(it, &object) || is_named_in_code(it, &claim))
            hear_object(it, object, &claim, BY_POINTER);
    } else if (find_in_tail(it, object, &claim)) {
        hear(it, &claim, BY_POINTER);
    } else if (find_element(it, object, &claim) && is_named_in_code(it, &claim) &&
               hear(it, &claim, BY_SOURCE)) {
        note_whole(it, object.type, true);
    }
}

static pointer pointer_at(rtk_inquiry *inquiry, rtk_identity *word, uint64_t address) {
    rtk_part *last = word->path.part_count ? &word->path.parts[word->path.part_count - 1] : NULL;
    if (!last || last->start != address || !rtk_type_is_pointer(&last->type)) return (pointer){0};
    return (pointer){rtk_type_of(inquiry->program, &last->type.entry),
                     word->scope && word->path.part_count == 1 &&
                         dwarf_tag(&word->variable) == DW_TAG_formal_parameter};
}

static pointer pointer_in_slot(rtk_inquiry *inquiry, size_t index) {
    slot *it = &inquiry->slots[index];
    if (it->is_asked || inquiry->steps_back == MOST_STEPS_BACK) return it->pointer;
    it->is_asked = true; // Before the answer, since pointers go round in circles.
    rtk_identity word;
    inquiry->steps_back++;
    rtk_identify(inquiry, inquiry->scene->words[index].address, false, &word);
    inquiry->steps_back--;
    return it->pointer = pointer_at(inquiry, &word, inquiry->scene->words[index].address);
}

// For a local that has no memory of its own, and so is no slot. Its path starts at address 0.
static bool value_of(rtk_inquiry *inquiry, rtk_local *local, uint64_t *value) {
    *value = local->piece.value;
    return local->tenure == RTK_TENURE_NONE &&
           (!local->piece.is_in_memory || rtk_scene_read(inquiry->scene, *value, value));
}

static void identify_value(rtk_inquiry *inquiry, rtk_local *local, rtk_identity *out) {
    *out = (rtk_identity){.variable = local->variable, .scope = local->scope};
    rtk_path_find(inquiry->program,
                  (rtk_part){.type = rtk_type_of(inquiry->program, &local->variable)},
                  local->piece.offset, "", &out->path);
}

static bool may_lead_to(const hearing *it, uint64_t value) {
    return it->block ? value >= it->block->address && value <= it->address
                     : holds(it, value, LARGEST_OBJECT);
}

static void hear_pointers(hearing *it) {
    rtk_inquiry *inquiry = it->inquiry;
    for (size_t i = 0; i < inquiry->locals.count; i++) {
        rtk_local *local = &inquiry->locals.items[i];
        uint64_t value = 0;
        if (!value_of(inquiry, local, &value) || !may_lead_to(it, value)) continue;
        rtk_identity word;
        identify_value(inquiry, local, &word);
        hear_pointer(it, pointer_at(inquiry, &word, local->piece.offset), value);
    }
    for (size_t i = 0; i < inquiry->scene->word_count; i++)
        if (may_lead_to(it, inquiry->scene->words[i].value))
            hear_pointer(it, pointer_in_slot(inquiry, i), inquiry->scene->words[i].value);
}

static const rtk_making *making_of(rtk_inquiry *inquiry, const rtk_block_record *block) {
    rtk_making **kept = &inquiry->makings[block - inquiry->scene->blocks];
    if (!*kept) {
        *kept = rtk_alloc(sizeof **kept);
        **kept = rtk_making_of(inquiry->program, inquiry->scene, block);
    }
    return *kept;
}

void rtk_identify(rtk_inquiry *inquiry, uint64_t address, bool is_touched, rtk_identity *out) {
    *out = (rtk_identity){0};
    hearing it = {inquiry, address, is_touched ? inquiry->code : "",
                  rtk_scene_block_at(inquiry->scene, address), .out = out};
    if (!it.block) hear_global(&it);
    if (!out->variable.addr) hear_locals(&it, RTK_TENURE_SURE);
    if (!out->variable.addr) hear_locals(&it, RTK_TENURE_LIKELY);
    if (out->variable.addr) it.block = NULL; // It is a fiber's stack.
    if (it.block) it.making = making_of(inquiry, it.block);
    hear_makers(&it, true);
    hear_tables(&it);
    // Most words on a stack are in no variable, and to follow what points near them would be slow.
    bool is_settled = out->path.part_count && !out->path.storage && it.best == BY_DECLARATION;
    if (!is_settled && (it.block || !inquiry->steps_back)) hear_pointers(&it);
    hear_makers(&it, false);
    if (it.is_disputed) *out = (rtk_identity){0};
}

// A field or a global says more than a local, of which there may be many.
static int worth_as_holder(rtk_identity *word, uint64_t address) {
    rtk_path *path = &word->path;
    if (!path->part_count || !rtk_type_is_pointer(&path->parts[path->part_count - 1].type) ||
        path->parts[path->part_count - 1].start != address)
        return 0;
    if (path->first_member || (word->variable.addr && !word->scope)) return 3;
    const char *name = rtk_entry_name(&word->variable);
    if (!*name || rtk_is_reserved(name) || strcmp(name, "this") == 0) return 0;
    return path->part_count > 1 ? 2 : 1;
}

bool rtk_identify_holder(rtk_inquiry *inquiry, uint64_t address, rtk_identity *out) {
    const rtk_block_record *block = rtk_scene_block_at(inquiry->scene, address);
    size_t words = inquiry->scene->word_count;
    int best = 0;
    inquiry->steps_back++;
    for (size_t i = 0; block && i < words + inquiry->locals.count; i++) {
        rtk_local *local = i < words ? NULL : &inquiry->locals.items[i - words];
        assert(i < words || local);
        uint64_t value = local ? 0 : inquiry->scene->words[i].value;
        if ((local && !value_of(inquiry, local, &value)) || value != block->address) continue;
        uint64_t at = local ? local->piece.offset : inquiry->scene->words[i].address;
        rtk_identity word;
        if (local)
            identify_value(inquiry, local, &word);
        else
            rtk_identify(inquiry, at, false, &word);
        int worth = worth_as_holder(&word, at);
        if (worth > best) best = worth, *out = word;
    }
    inquiry->steps_back--;
    return best > 0;
}
