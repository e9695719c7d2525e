// route.c: applies each selector to the type so far. The standard library's holders are seen
// through, since in each of them the first pointer or array is the one that its operators use.
#include "host/values/route.h"

#include <inttypes.h>

#include "common/base/suggest.h"
#include "host/names/entries.h"

typedef struct tracer {
    rtk_program *program;
    rtk_route *route;
    rtk_suggestion suggestion;
} tracer;

static bool is_holder(rtk_type *type) {
    static const char *const holders[] = {"unique_ptr<", "shared_ptr<", "vector<",
                                          "array<",      "span<",       "atomic<"};
    const char *name = rtk_entry_name(&type->entry);
    for (size_t i = 0; i < RTK_COUNT(holders); i++)
        if (rtk_starts_with(name, holders[i])) return !rtk_starts_with(name, "vector<bool,");
    return false;
}

static bool find_held(tracer *it, rtk_value_part whole, int depth, rtk_value_part *out) {
    *out = whole;
    if (whole.type.tag == DW_TAG_pointer_type || whole.type.tag == DW_TAG_array_type) return true;
    if (!rtk_tag_is_class(whole.type.tag) || depth == RTK_DEEPEST_ENTRY) return false;
    rtk_value_part member;
    RTK_EACH_CHILD (child, &whole.type.entry)
        if (rtk_part_member(it->program, &whole, &child, &member) &&
            !strstr(rtk_entry_name(&child), "padding") && find_held(it, member, depth + 1, out))
            return true;
    return false;
}

static bool find_field(tracer *it, rtk_value_part whole, int depth, rtk_value_part *out) {
    if (!rtk_tag_is_class(whole.type.tag) || depth == RTK_DEEPEST_ENTRY) return false;
    // A class's own field hides those of its bases.
    RTK_EACH_CHILD (child, &whole.type.entry) {
        const char *name = rtk_entry_name(&child);
        if (!*name || !rtk_part_member(it->program, &whole, &child, out)) continue;
        if (strcmp(name, it->suggestion.word) == 0) return true;
        rtk_suggest(&it->suggestion, name);
    }
    rtk_value_part unnamed;
    RTK_EACH_CHILD (child, &whole.type.entry)
        if (!*rtk_entry_name(&child) && rtk_part_member(it->program, &whole, &child, &unnamed) &&
            find_field(it, unnamed, depth + 1, out))
            return true;
    return false;
}

static void follow(tracer *it) {
    rtk_value_part *value = &it->route->value;
    RTK_PUSH(&it->route->links, value->offset);
    *value = rtk_part_of_type(rtk_type_of(it->program, &value->type.entry));
}

static bool select_field(tracer *it, const rtk_selector *selector, rtk_error *error) {
    rtk_value_part *value = &it->route->value, field;
    if (value->type.tag == DW_TAG_pointer_type) follow(it);
    it->suggestion = (rtk_suggestion){.word = selector->field};
    if (find_field(it, *value, 0, &field)) {
        *value = field;
        return true;
    }
    const char *type = value->type.entry.addr ? rtk_type_name(it->program, &value->type) : "void";
    rtk_fail(error, RTK_IN_EXPRESSION(selector->column), "%s has no field '%s'",
             type ? type : "this", selector->field);
    if (it->suggestion.best) return rtk_hint(error, "did you mean '%s'?", it->suggestion.best);
    return rtk_hint(error, "`ptype` lists its fields, in `replay --gdb`");
}

static bool select_element(tracer *it, const rtk_selector *selector, rtk_error *error) {
    rtk_value_part *value = &it->route->value, held;
    if (is_holder(&value->type) && find_held(it, *value, 0, &held)) *value = held;
    if (value->type.tag == DW_TAG_pointer_type) {
        follow(it);
        value->offset = selector->index * value->size;
        return true;
    }
    if (value->type.tag != DW_TAG_array_type) {
        rtk_fail(error, RTK_IN_EXPRESSION(selector->column), "this is no pointer or array");
        return rtk_hint(error, "unique_ptr, shared_ptr, vector, array and span count as those");
    }
    uint64_t length = rtk_part_length(value);
    if (length && selector->index >= length) {
        rtk_fail(error, RTK_IN_EXPRESSION(selector->column), "the array has %" PRIu64 " elements",
                 length);
        return rtk_hint(error, "they count from 0");
    }
    *value = rtk_part_element(it->program, value, selector->index);
    return true;
}

static void pass_reference(tracer *it) {
    const rtk_type *type = &it->route->value.type;
    if (rtk_type_is_pointer(type) && type->tag != DW_TAG_pointer_type) follow(it);
}

bool rtk_route_find(rtk_code_map *code, rtk_program *program, const rtk_expression *expression,
                    rtk_route *out, rtk_error *error) {
    *out = (rtk_route){0};
    rtk_variable variable;
    if (!rtk_find_variable(code, expression, &variable, error)) return false;
    rtk_program_file(program, variable.module); // Its other units may define the types.
    out->start = variable.address;
    out->value = rtk_part_of_type(rtk_type_of(program, &variable.entry));
    tracer it = {.program = program, .route = out};
    pass_reference(&it);
    for (size_t i = 0; i < expression->selectors.count; i++) {
        const rtk_selector *selector = &expression->selectors.items[i];
        if (!(selector->kind == RTK_SELECT_FIELD ? select_field : select_element)(&it, selector,
                                                                                  error))
            return false;
        pass_reference(&it);
    }
    rtk_value_part held;
    rtk_type element = {0};
    if (find_held(&it, out->value, 0, &held)) element = rtk_type_of(program, &held.type.entry);
    if (rtk_tag_is_class(out->value.type.tag))
        out->container = rtk_container_of(&out->value, &element);
    if (out->value.size && out->value.size <= RTK_LARGEST_VALUE) return true;
    if (out->value.size)
        rtk_fail(error, RTK_IN_EXPRESSION(1), "it has %" PRIu64 " bytes, and the limit is %d",
                 out->value.size, RTK_LARGEST_VALUE);
    else
        rtk_fail(error, RTK_IN_EXPRESSION(1), "its size isn't known");
    return rtk_hint(error, "name one of its fields or elements");
}
