// names.c: words each mention. The subject's own words stay wherever they are still true:
//
//   'Texture::width' in a heap block of 16 bytes
//   'Entity::health' in a heap block of 32 bytes (Player)
//   a heap block of 40 bytes (int[], reached from 'World::scores')
//   'Game::level' in the local 'game' of main
#include "host/names/names.h"

#include "host/names/entries.h"
#include "host/names/evidence.h"
#include "host/names/threads.h"

enum { LONGEST_TYPE_NAME = 60 };

typedef struct naming {
    rtk_program *program;
    const rtk_finding *finding;
    rtk_text code;
    rtk_inquiry *inquiry; // NULL until it is needed.
} naming;

static void put_type_name(const char *name, rtk_text *out) {
    const char *arguments = strchr(name, '<');
    if (strlen(name) > LONGEST_TYPE_NAME && arguments && name[strlen(name) - 1] == '>')
        rtk_text_printf(out, "%.*s<...>", (int)(arguments - name), name);
    else
        rtk_text_puts(out, name);
}

// What the user put in a block of the standard library's. Zero for the library's other insides.
static rtk_type contents_of(rtk_program *program, rtk_type type) {
    static const char *const holders[] = {
        "_Sp_counted_ptr_inplace<*", "__shared_ptr_emplace<*", "_List_node<*", "__list_node<*",
        "_Fwd_list_node<*",          "_Rb_tree_node<*",        "_Hash_node<*", NULL};
    const char *name = rtk_entry_name(&type.entry);
    if (rtk_matches_any(holders, name)) return rtk_type_argument(program, &type.entry);
    return name[0] == '_' && strchr(name, '<') ? (rtk_type){0} : type;
}

static void put_field(rtk_program *program, rtk_path *path, rtk_text *out) {
    const char *owner = rtk_type_name(program, &path->owner);
    rtk_text_puts(out, "'");
    if (owner) put_type_name(owner, out);
    rtk_text_printf(out, "%s%s'", owner ? "::" : "", path->members);
}

// False if it has neither a field's name nor a variable's.
static bool put_short_name(rtk_program *program, rtk_identity *it, const char *before,
                           rtk_text *out) {
    const char *variable = it->scope || !it->variable.addr
                               ? rtk_entry_name(&it->variable)
                               : rtk_program_full_name(program, &it->variable);
    if (!it->path.first_member && (!variable || !*variable)) return false;
    rtk_text_puts(out, before);
    if (it->path.first_member)
        put_field(program, &it->path, out);
    else
        rtk_text_printf(out, "'%s'", variable);
    return true;
}

static void put_remarks(naming *it, rtk_identity *what, uint64_t address, bool is_part,
                        rtk_text *out) {
    size_t size = out->size;
    rtk_type type = contents_of(it->program, what->whole);
    const char *name = rtk_type_is_pointer(&type) ? NULL : rtk_type_name(it->program, &type);
    bool has_field = is_part && what->path.first_member;
    if (name && (!has_field || what->is_array || !rtk_types_are_same(&type, &what->path.owner))) {
        rtk_text_puts(out, " (");
        put_type_name(name, out);
        if (what->is_array) rtk_text_puts(out, "[]");
    }
    rtk_identity holder;
    if (is_part && !has_field && rtk_identify_holder(it->inquiry, address, &holder))
        put_short_name(it->program, &holder,
                       out->size > size ? ", reached from " : " (reached from ", out);
    if (out->size > size) rtk_text_puts(out, ")");
}

static void put_place(naming *it, rtk_identity *what, uint64_t address, const char *words,
                      rtk_text *out) {
    // The symbols name the executable's globals, but not a library's.
    const char *global = what->variable.addr && strcmp(words, "a global") == 0
                             ? rtk_program_full_name(it->program, &what->variable)
                             : NULL;
    if (what->scope && what->scope->place.function) {
        rtk_text_printf(out, "the local '%s' of ", rtk_entry_name(&what->variable));
        rtk_put_function_plainly(out, what->scope->place.function);
    } else if (global) {
        rtk_text_printf(out, "the global '%s'", global);
    } else if (strcmp(words, "a global") == 0 &&
               !rtk_scene_module_at(it->finding->scene, address)) {
        rtk_text_puts(out, "mapped memory");
    } else {
        rtk_text_puts(out, words);
    }
}

// A thread that the program has named needs no more.
static void put_thread(const rtk_finding *finding, const char *name, rtk_text *out) {
    rtk_text_puts(out, name);
    if (strcmp(name, "thread") != 0 && !rtk_starts_with(name, "thread#")) return;
    for (size_t i = 0; i < finding->origin_count; i++)
        if (finding->origins[i].function && strcmp(finding->origins[i].thread, name) == 0)
            rtk_text_printf(out, " (%s)", finding->origins[i].function);
}

static void open_inquiry(naming *it) {
    for (size_t i = 0; i < it->finding->site_count; i++) {
        const rtk_site *site = &it->finding->sites[i];
        if (rtk_matches_any((const char *[]){"read", "write", "use", "waits", NULL}, site->role))
            rtk_text_printf(&it->code, "%s\n", rtk_program_line(it->program, &site->native));
    }
    it->inquiry = rtk_inquiry_open(it->program, it->finding->scene, rtk_text_string(&it->code));
}

static void put_mention(void *context, rtk_mention kind, uint64_t address, const char *words,
                        rtk_text *out) {
    naming *it = context;
    if (kind == RTK_MENTION_THREAD) return put_thread(it->finding, words, out);
    if (!it->inquiry) open_inquiry(it);
    rtk_identity what;
    rtk_identify(it->inquiry, address, kind != RTK_MENTION_WHOLE, &what);
    if (kind == RTK_MENTION_NAME) {
        rtk_text_puts(out, words);
        put_short_name(it->program, &what, " ", out);
        return;
    }
    if (kind == RTK_MENTION_FIELD) {
        rtk_text_puts(out, words);
        if (what.path.first_member && put_short_name(it->program, &what, " (", out))
            rtk_text_puts(out, ")");
        return;
    }
    if (kind == RTK_MENTION_PART && what.path.first_member) {
        put_field(it->program, &what.path, out);
        rtk_text_puts(out, " in ");
    }
    put_place(it, &what, address, words, out);
    if (!what.variable.addr && rtk_starts_with(words, "a heap block"))
        put_remarks(it, &what, address, kind == RTK_MENTION_PART, out);
}

static void reword(rtk_run_result *run, naming *it, const char *sent, const char **text) {
    if (!sent) return;
    rtk_text named = {0};
    rtk_put_mentions(&named, sent, put_mention, it);
    *text = rtk_run_keep(run, rtk_text_string(&named));
    rtk_text_free(&named);
}

static void name_each(rtk_run_result *run, rtk_debug_files *files, rtk_program *program,
                      rtk_findings *findings) {
    for (rtk_finding *finding = findings->items; finding < findings->items + findings->count;
         finding++) {
        if (!finding->scene) continue;
        rtk_name_origins(run, files, finding);
        naming it = {.program = program, .finding = finding};
        reword(run, &it, finding->sent_message, &finding->message);
        for (rtk_site *site = finding->sites; site < finding->sites + finding->site_count; site++)
            reword(run, &it, site->sent_note, &site->note);
        if (it.inquiry) rtk_inquiry_close(it.inquiry);
        rtk_text_free(&it.code);
    }
}

static void name_all(rtk_run_result *run, rtk_debug_files *files) {
    rtk_program *program = rtk_program_open(run, files);
    name_each(run, files, program, &run->findings);
    name_each(run, files, program, &run->why);
    rtk_program_close(program);
}

void rtk_resolve_and_name(rtk_run_result *run) {
    rtk_resolve_sites_and(run, name_all);
}
