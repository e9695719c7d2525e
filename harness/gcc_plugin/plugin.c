// plugin.c: makes gcc emit AddressSanitizer's checks beside ThreadSanitizer's hooks.
//
// gcc's passes can do both, but it refuses the two options together, since the two libraries can't
// share a process. It checks that as it reads its options, and again at each `optimize` attribute.
// So both are on only once the source has been parsed. Until then there is one at a time:
//
// - `thread` up to the first declaration, by which time gcc has defined its macros.
// - `address` from there on. The parser must know of it to list the labels that a goto leads to, or
//   a jump into a block would leave the block's locals marked as dead.
//
// It is built without gcc's headers, so that one file serves every version. It finds the functions
// that gcc exports by names that include their types, and knows the layout of no structure. If one
// is missing it fails to start, and `retake cc` does without it.
#include <dlfcn.h>
#include <link.h>
#include <stdalign.h>
#include <stdbool.h>
#include <stddef.h>

#include "common/marks_offset.h"

int plugin_is_GPL_compatible;

typedef void parser(void);
typedef void listener(void *event, void *context);

static struct {
    size_t (*find_option)(const char *name, unsigned languages);
    void (*decode_option)(size_t index, const char *argument, long value, unsigned languages,
                          void *decoded);
    bool (*handle_option)(void *options, void *options_set, const void *decoded, unsigned languages,
                          int kind, unsigned long location, void *handlers, void *diagnostics,
                          void *target_hook);
    bool (*set_offset)(const char *text);
    int (*find_event)(const char *name, int inserts);
    void (*listen)(const char *plugin, int event, listener *call, void *context);
    void *options, *options_set;
    parser *parse_file;
} gcc;

static void *find(const char *name) {
    return dlsym(RTLD_DEFAULT, name);
}

// From gcc 15 a location has 64 bits.
#define HANDLE_OPTION(location)                                                 \
    "_Z20common_handle_optionP11gcc_optionsS0_PK17cl_decoded_optionji" location \
    "PK18cl_option_handlersP18diagnostic_contextPFvvE"

static bool find_all(void) {
    gcc.find_option = find("_Z8find_optPKcj");
    gcc.decode_option = find("_Z15generate_optionmPKcljP17cl_decoded_option");
    gcc.handle_option = find(HANDLE_OPTION("j"));
    if (!gcc.handle_option) gcc.handle_option = find(HANDLE_OPTION("m"));
    gcc.set_offset = find("_Z22set_asan_shadow_offsetPKc");
    gcc.find_event = find("get_named_event_id");
    gcc.listen = find("register_callback");
    gcc.options = find("global_options");
    gcc.options_set = find("global_options_set");
    return gcc.find_option && gcc.decode_option && gcc.handle_option && gcc.set_offset &&
           gcc.find_event && gcc.listen && gcc.options && gcc.options_set;
}

static void set_sanitizer(const char *name, bool is_on) {
    alignas(max_align_t) char decoded[512] = {0}; // Several times what any version needs.
    gcc.decode_option(gcc.find_option("fsanitize=", ~0u), name, is_on, 0, decoded);
    gcc.handle_option(gcc.options, gcc.options_set, decoded, 0, 0, 0, NULL, NULL, NULL);
}

static void turn_on(void) {
    set_sanitizer("thread", true);
    set_sanitizer("address", true);
    gcc.set_offset(RTK_MARKS_OFFSET_TEXT);
}

static bool awaits_first_declaration;

static void note_declaration(void *event, void *context) {
    (void)event, (void)context;
    if (!awaits_first_declaration) return;
    awaits_first_declaration = false;
    set_sanitizer("thread", false);
    set_sanitizer("address", true);
}

static void listen_for_declarations(const char *event) {
    gcc.listen("retake_checks", gcc.find_event(event, false), note_declaration, NULL);
}

static void parse_and_turn_on(void) {
    listen_for_declarations("PLUGIN_FINISH_DECL");
    listen_for_declarations("PLUGIN_START_PARSE_FUNCTION");
    awaits_first_declaration = true;
    gcc.parse_file();
    awaits_first_declaration = false;
    turn_on();
}

// gcc has no event for the end of parsing, but calls the parser through a table.
static bool follow_parser(void) {
    parser **hooks = find("lang_hooks");
    Dl_info module;
    const ElfW(Sym) *symbol = NULL;
    if (!hooks || !dladdr1((void *)hooks, &module, (void **)&symbol, RTLD_DL_SYMENT) || !symbol)
        return false;
    for (size_t i = 0; i < symbol->st_size / sizeof *hooks; i++) {
        if (hooks[i] != gcc.parse_file) continue;
        hooks[i] = parse_and_turn_on;
        return true;
    }
    return false;
}

int plugin_init(void *plugin, void *version) {
    (void)plugin, (void)version;
    if (!find_all()) return 1;
    gcc.parse_file = find("_Z19c_common_parse_filev");
    if (gcc.parse_file) return !follow_parser();
    turn_on(); // With -flto, the compiler that runs at the link parses nothing.
    return 0;
}
