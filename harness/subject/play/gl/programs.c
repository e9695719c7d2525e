// programs.c: shaders and programs, and where their attributes, uniforms and blocks are.
//
// The game gets the live driver's locations. A hash holds the name that it asked by, and a driver
// that draws off screen is asked for its own.
#include <string.h>

#include "subject/base/digest.h"
#include "subject/base/memory.h"
#include "subject/play/gl/call.h"

// What `located` holds for a name or a location of some kind: 'U', 'K', or 'a' for an attribute.
typedef enum fact {
    LOCATION_BY_NAME = 1,
    NAME_BY_LOCATION,
    REAL_BY_LOCATION,
    BINDING_BY_BLOCK
} fact;

// A word with no location is 1 in a shader's map. Made-up uniforms lie past any that a shader
// names.
enum {
    FIRST_LOCATION = 2,
    FIRST_MADE_UP_UNIFORM = 4096,
    UNIFORM_SPACING = 256,
    USUAL_ATTRIBUTES = 16
};

static uint64_t key_of(fact what, char kind, uint64_t about) {
    return rtk_digest((uint64_t)what << 8 | (uint8_t)kind, &about, sizeof about);
}

// Locations are kept plus FIRST_LOCATION, so that -1 isn't taken for none.
static uint64_t recall(const rtk_gl_program *program, fact what, char kind, uint64_t about) {
    return rtk_map_get(&program->located, key_of(what, kind, about));
}

static void remember(rtk_gl_program *program, fact what, char kind, uint64_t about,
                     uint64_t value) {
    *rtk_map_at(&program->located, key_of(what, kind, about)) = value;
}

static rtk_gl_object *program_at(const rtk_gl_call *it, int index) {
    return rtk_gl_object_of(it->context, 'P', (uint32_t)it->args[index]);
}

static const rtk_gl_program *program_meant(const rtk_gl_call *it) {
    static const rtk_gl_program none;
    if (rtk_gl_is_direct(it, 'P')) return &program_at(it, 0)->program;
    return it->context->program ? &it->context->program->program : &none;
}

uint64_t rtk_gl_location_number(const rtk_gl_call *it, char kind, long location) {
    uint64_t name = recall(program_meant(it), NAME_BY_LOCATION, kind, (uint64_t)location);
    return name ? name : (uint64_t)location;
}

long rtk_gl_real_location(const rtk_gl_call *it, char kind, long location) {
    const rtk_gl_program *program = program_meant(it);
    uint64_t real = recall(program, REAL_BY_LOCATION, kind, (uint64_t)location);
    if (real || location < FIRST_MADE_UP_UNIFORM)
        return real ? (long)real - FIRST_LOCATION : location;
    // A game may count on from an array's first element.
    long element = location % UNIFORM_SPACING;
    real = recall(program, REAL_BY_LOCATION, kind, (uint64_t)(location - element));
    return real < FIRST_LOCATION ? -1 : (long)real - FIRST_LOCATION + element;
}

uint32_t rtk_gl_block_binding(const rtk_gl_program *program, uint32_t block, uint32_t otherwise) {
    uint64_t binding = recall(program, BINDING_BY_BLOCK, 'K', block);
    return binding ? (uint32_t)(binding - FIRST_LOCATION) : otherwise;
}

static size_t word_length(const char *at, const char *end) {
    const char *start = at;
    while (at < end &&
           (*at == '_' || (*at >= '0' && *at <= '9') || ((*at | ' ') >= 'a' && (*at | ' ') <= 'z')))
        at++;
    return (size_t)(at - start);
}

// Notes each word, and the location in each declaration such as `layout(location = 1) in vec2 uv;`.
static void read_words(rtk_gl_program *shader, const char *at, const char *end) {
    long location = -1;
    bool expects_number = false, is_input = false;
    uint64_t last = 0;
    for (size_t length; at < end; at += length ? length : 1) {
        length = word_length(at, end);
        if (*at == ';') {
            if (is_input && location >= 0)
                *rtk_map_at(&shader->words, last) = (uint64_t)location + FIRST_LOCATION;
            location = -1;
            is_input = false;
        } else if (length && *at <= '9') {
            if (expects_number) location = length == 1 ? *at - '0' : 10 * (*at - '0') + at[1] - '0';
            expects_number = false;
        } else if (length) {
            last = rtk_digest(0, at, length);
            if (!rtk_map_get(&shader->words, last)) *rtk_map_at(&shader->words, last) = 1;
            expects_number = length == strlen("location") && memcmp(at, "location", length) == 0;
            is_input |= length == 2 && memcmp(at, "in", length) == 0;
        }
    }
}

static void take_source(rtk_gl_program *shader, long count, const char *const *texts,
                        const int *lengths) {
    shader->content = 0;
    for (long i = 0; texts && i < count; i++) {
        if (!texts[i]) continue;
        size_t length =
            lengths && lengths[i] >= 0 ? strnlen(texts[i], (size_t)lengths[i]) : strlen(texts[i]);
        shader->content = rtk_digest(shader->content, texts[i], length);
        read_words(shader, texts[i], texts[i] + length);
    }
    rtk_gl_hash_bytes(&shader->content, sizeof shader->content);
}

static void set_source(rtk_gl_call *it) {
    rtk_gl_invoke(it);
    rtk_gl_hash_bytes(&(uint64_t){rtk_gl_number_of(it, 'P', it->args[0])}, sizeof(uint64_t));
    take_source(&program_at(it, 0)->program, it->args[1], (const char *const *)it->args[2],
                (const int *)it->args[3]);
}

static void create_from_source(rtk_gl_call *it) {
    rtk_gl_generate(it);
    rtk_gl_object *made = rtk_gl_object_of(it->context, 'P', (uint32_t)it->device->result.low);
    take_source(&made->program, it->args[1], (const char *const *)it->args[2], NULL);
}

static void set_binary(rtk_gl_call *it) {
    rtk_gl_command(it);
    rtk_gl_program *program = &program_at(it, 0)->program;
    program->content = rtk_digest(0, (const void *)it->args[2], rtk_gl_length_of(it, 2));
}

static void set_shaders_binary(rtk_gl_call *it) {
    rtk_gl_command(it);
    for (long i = 0; i < it->args[0]; i++)
        rtk_gl_object_of(it->context, 'P', ((const uint32_t *)it->args[1])[i])->program.content =
            rtk_digest(0, (const void *)it->args[3], rtk_gl_length_of(it, 3));
}

static void attach(rtk_gl_call *it) {
    rtk_gl_command(it);
    rtk_gl_program *program = &program_at(it, 0)->program;
    RTK_RESERVE(program->shaders, program->shader_capacity, program->shader_count);
    program->shaders[program->shader_count++] = program_at(it, 1);
}

static void bind_attribute(rtk_gl_call *it) {
    rtk_gl_command(it);
    rtk_gl_program *program = &program_at(it, 0)->program;
    const char *name = (const char *)it->args[2];
    uint64_t word = rtk_digest(0, name, strlen(name));
    *rtk_map_at(&program->bindings, word) = (uint64_t)it->args[1] + FIRST_LOCATION;
    program->bindings_digest =
        rtk_digest(program->bindings_digest + (uint64_t)it->args[1], &word, sizeof word);
}

// A shader that has been detached still counts, which only makes the digest more particular.
static void link_program(rtk_gl_call *it) {
    rtk_gl_command(it);
    rtk_gl_program *program = &program_at(it, 0)->program;
    program->content = rtk_digest(program->bindings_digest, NULL, 0);
    for (uint32_t i = 0; i < program->shader_count; i++)
        program->content =
            rtk_digest(program->content, &program->shaders[i]->program.content, sizeof(uint64_t));
    rtk_map_clear(&program->located);
    rtk_gl_inputs_forget(program);
}

static void use(rtk_gl_call *it) {
    rtk_gl_command(it);
    rtk_gl_object *current = it->context->program;
    // A program that is in use outlives its deletion, and keeps its name.
    if (!current || current->name != it->args[0] || rtk_gl_find(it->context, 'P', current->name))
        it->context->program = it->args[0] ? program_at(it, 0) : NULL;
    rtk_gl_set(it->context, GL_CURRENT_PROGRAM, 0, it->args[0]);
}

static void bind_block(rtk_gl_call *it) {
    rtk_gl_command(it);
    remember(&program_at(it, 0)->program, BINDING_BY_BLOCK, 'K', (uint64_t)it->args[1],
             (uint64_t)it->args[2] + FIRST_LOCATION);
}

static char kind_asked(const rtk_gl_call *it) {
    if (it->variant) return (char)it->variant;
    return (char)(it->args[1] == GL_UNIFORM         ? 'U'
                  : it->args[1] == GL_UNIFORM_BLOCK ? 'K'
                  : it->args[1] == GL_PROGRAM_INPUT ? 'a'
                                                    : '?');
}

static const char *name_asked(const rtk_gl_call *it) {
    const char *name = (const char *)it->args[it->plan->count - 1];
    return name ? name : "";
}

// What the program's shaders say of a name's first word: 0 if none has it.
static uint64_t look_up_word(const rtk_gl_program *program, const char *name) {
    uint64_t word = rtk_digest(0, name, word_length(name, name + strlen(name)));
    uint64_t found = !program->shader_count;
    for (uint32_t i = 0; i < program->shader_count && found < FIRST_LOCATION; i++) {
        const rtk_map *words = &program->shaders[i]->program.words;
        uint64_t here = words->count ? rtk_map_get(words, word) : 1;
        if (here > found) found = here;
    }
    uint64_t bound = rtk_map_get(&program->bindings, word);
    return found == 1 && bound ? bound : found;
}

static bool is_attribute_taken(const rtk_gl_program *program, long location) {
    uint64_t word, value;
    for (uint32_t i = 0; i <= program->shader_count; i++) {
        const rtk_map *map = i ? &program->shaders[i - 1]->program.words : &program->bindings;
        for (uint32_t at = 0; rtk_map_next(map, &at, &word, &value);)
            if (value == (uint64_t)location + FIRST_LOCATION) return true;
    }
    return recall(program, NAME_BY_LOCATION, 'a', (uint64_t)location);
}

static void guess_location(const rtk_gl_call *it, rtk_gl_guess *out) {
    const rtk_gl_program *program = &program_at(it, 0)->program;
    const char *name = name_asked(it);
    char kind = kind_asked(it);
    uint64_t known = recall(program, LOCATION_BY_NAME, kind, rtk_digest(0, name, strlen(name)));
    uint64_t word = known ? 0 : look_up_word(program, name);
    if (known || !word) {
        out->result = known ? (long)known - FIRST_LOCATION : -1;
    } else if (kind == 'a' && word >= FIRST_LOCATION) {
        out->result = (long)word - FIRST_LOCATION;
    } else if (kind == 'a') {
        while (out->result < USUAL_ATTRIBUTES - 1 && is_attribute_taken(program, out->result))
            out->result++;
    } else if (kind == 'U') {
        out->result = FIRST_MADE_UP_UNIFORM + (long)UNIFORM_SPACING * program->next_location;
    } else {
        while (recall(program, NAME_BY_LOCATION, kind, (uint64_t)out->result)) out->result++;
    }
}

static void locate(rtk_gl_call *it) {
    rtk_gl_query(it);
    rtk_gl_object *object = program_at(it, 0);
    rtk_gl_program *program = &object->program;
    long location = (int)it->device->result.low;
    char kind = kind_asked(it);
    const char *text = name_asked(it);
    uint64_t name = rtk_digest(0, text, strlen(text));
    if (recall(program, LOCATION_BY_NAME, kind, name)) return;
    remember(program, LOCATION_BY_NAME, kind, name, (uint64_t)(location + FIRST_LOCATION));
    if (location < 0) return;
    remember(program, NAME_BY_LOCATION, kind, (uint64_t)location, name);
    program->next_location += kind == 'U';
    if (!it->context->offscreen) return;

    rtk_gl_invoke(it);
    long real = (int)it->device->result.low;
    it->device->result.low = location;
    remember(program, REAL_BY_LOCATION, kind, (uint64_t)location,
             (uint64_t)(real + FIRST_LOCATION));
    if (kind != 'a' || real == location || real < 0) return;
    // An attribute's location is used with no program named, so the driver must take the game's.
    RTK_GL_DO(it->device, glBindAttribLocation, object->real, location, text);
    RTK_GL_DO(it->device, glLinkProgram, object->real);
}

const rtk_gl_handler rtk_gl_program_handlers[] = {
    {"glShaderSource", .serve = set_source},
    {"glCreateShaderProgramv", .serve = create_from_source},
    {"glProgramBinary", .serve = set_binary},
    {"glShaderBinary", .serve = set_shaders_binary},
    {"glAttachShader", .serve = attach},
    {"glBindAttribLocation", .serve = bind_attribute},
    {"glLinkProgram", .serve = link_program},
    {"glUseProgram", .serve = use},
    {"glUniformBlockBinding", .serve = bind_block},
    {"glGetUniformLocation", locate, 'U', guess_location},
    {"glGetUniformBlockIndex", locate, 'K', guess_location},
    {"glGetAttribLocation", locate, 'a', guess_location},
    {"glGetProgramResourceLocation glGetProgramResourceIndex", locate, 0, guess_location},
    {0},
};
