// names.c: GL's objects, by the names that the game knows them by.
//
// A live game gets its driver's names, and they go on the tape in order. A replay takes them from
// there, and makes up more if a rebuilt game needs them. So no hash may hold a name: it holds the
// object's number. A sync object's real name is an address, so the game never gets that.
#include "subject/base/format.h"
#include "subject/base/memory.h"
#include "subject/play/gl/call.h"

// Added to a name that the game chose, to keep it clear of those that an off-screen driver makes.
enum { CHOSEN_BY_GAME = 1 << 20, KINDS = 26 };

static rtk_map objects;

static uint64_t key_of(const rtk_gl_context *context, char kind, uint32_t name) {
    bool is_shared = kind != 'F' && kind != 'I' && kind != 'Q' && kind != 'V' && kind != 'X';
    uint64_t owner = is_shared ? context->first_shared->id : context->id;
    return owner << 40 | (uint64_t)kind << 32 | name;
}

rtk_gl_object *rtk_gl_find(rtk_gl_context *context, char kind, uint32_t name) {
    return (rtk_gl_object *)rtk_map_get(&objects, key_of(context, kind, name));
}

static rtk_gl_object *add(rtk_gl_context *context, char kind, uint32_t name, long real) {
    rtk_gl_object *object = rtk_take(sizeof *object);
    object->kind = kind;
    object->name = name;
    object->real = real;
    object->holders = 1;
    *rtk_map_at(&objects, key_of(context, kind, name)) = (uintptr_t)object;
    return object;
}

rtk_gl_object *rtk_gl_object_of(rtk_gl_context *context, char kind, uint32_t name) {
    rtk_gl_object *object = rtk_gl_find(context, kind, name);
    bool is_moved = name && !context->is_real;
    return object ? object : add(context, kind, name, is_moved ? name + CHOSEN_BY_GAME : name);
}

static void let_go(rtk_gl_object *object) {
    // A shader lives on in its programs, and those are too few to count.
    if (!object || --object->holders || object->kind == 'P') return;
    if (object->kind == 'B') rtk_give(object->buffer.bytes, object->buffer.size);
    if (object->kind == 'V' && object->arrays) {
        rtk_gl_arrays_release(object->arrays);
        rtk_give(object->arrays, sizeof *object->arrays);
    }
    rtk_give(object, sizeof *object);
}

void rtk_gl_hold(rtk_gl_object **place, rtk_gl_object *object) {
    if (object) object->holders++;
    let_go(*place);
    *place = object;
}

uint64_t rtk_gl_number_of(const rtk_gl_call *it, char kind, long name) {
    static uint64_t counts[KINDS];
    if (kind == 'U' || kind == 'K') return rtk_gl_location_number(it, kind, name);
    if (!name) return 0;
    rtk_gl_object *object = rtk_gl_object_of(it->context, kind, (uint32_t)name);
    if (!object->number) object->number = ++counts[kind - 'A'];
    return object->number;
}

long rtk_gl_real_name(const rtk_gl_call *it, char kind, long name) {
    if (kind == 'U' || kind == 'K') return rtk_gl_real_location(it, kind, name);
    bool may_be_chosen = it->plan->how == 'c' && kind != 'Y';
    const rtk_gl_object *object = may_be_chosen
                                      ? rtk_gl_object_of(it->context, kind, (uint32_t)name)
                                      : rtk_gl_find(it->context, kind, (uint32_t)name);
    return object ? object->real : 0;
}

static uint32_t choose_name(rtk_gl_context *context, char kind, uint32_t real) {
    static rtk_source *sources[KINDS];
    static uint32_t highest[KINDS];
    uint32_t name = 1;
    if (kind == 'Y') {
        while (rtk_gl_find(context, kind, name)) name++;
        return name;
    }
    rtk_source **source = &sources[kind - 'A'];
    if (!*source) {
        char text[RTK_MAX_NAME];
        rtk_format(text, sizeof text, "GL names %s", (char[]){kind, '\0'});
        *source = rtk_source_named(text);
    }
    if (context->is_real) {
        rtk_tape_turn(*source);
        rtk_tape_add(*source, &real, sizeof real);
        return real;
    }
    bool is_taped = rtk_entry_copy(rtk_tape_peek(*source), &name, sizeof name);
    rtk_tape_skip(*source);
    if (!is_taped || (name && rtk_gl_find(context, kind, name))) {
        name = highest[kind - 'A'] + 1;
        while (rtk_gl_find(context, kind, name)) name++;
    }
    if (name > highest[kind - 'A']) highest[kind - 'A'] = name;
    return name;
}

static uint32_t name_new_object(rtk_gl_context *context, char kind, long real) {
    uint32_t name = choose_name(context, kind, (uint32_t)real);
    if (name) add(context, kind, name, real);
    return name;
}

void rtk_gl_generate(rtk_gl_call *it) {
    const rtk_gl_plan *plan = it->plan;
    if (plan->result != 'v') {
        rtk_gl_invoke(it);
        long real = it->device->result.low;
        it->device->result.low =
            name_new_object(it->context, plan->result, plan->result == 'Y' ? real : (uint32_t)real);
        return;
    }
    int last = plan->count - 1;
    uint32_t *names = (uint32_t *)it->args[last];
    size_t count = names ? rtk_gl_length_of(it, last) : 0;
    for (size_t i = 0; i < count; i++) names[i] = 0;
    rtk_gl_invoke(it);
    for (size_t i = 0; i < count; i++)
        names[i] = name_new_object(it->context, plan->parameters[last].letter, names[i]);
}

static void forget(rtk_gl_context *context, char kind, uint32_t name) {
    rtk_gl_object *object = name ? rtk_gl_find(context, kind, name) : NULL;
    if (!object) return;
    if (kind == 'B') {
        rtk_gl_buffer_release(object);
        rtk_gl_buffer_unbind(context, object);
    }
    if (kind == 'V' && context->arrays == object->arrays) {
        context->arrays = &context->own_arrays;
        rtk_gl_set(context, GL_VERTEX_ARRAY_BINDING, 0, 0);
    }
    *rtk_map_at(&objects, key_of(context, kind, name)) = 0;
    let_go(object);
}

void rtk_gl_delete(rtk_gl_call *it) {
    rtk_gl_invoke(it);
    int last = it->plan->count - 1;
    const rtk_gl_parameter *parameter = &it->plan->parameters[last];
    uint32_t one = (uint32_t)it->args[last];
    const uint32_t *names = parameter->way ? (const uint32_t *)it->args[last] : &one;
    size_t count = !parameter->way ? 1 : names ? rtk_gl_length_of(it, last) : 0;
    for (size_t i = 0; i < count; i++) forget(it->context, parameter->letter, names[i]);
}
