// completion.c: `retake completion`: a shell's script, written from the tables of commands and
// options, so that it can't fall behind them.
#include <string.h>

#include "host/base/words.h"
#include "host/cli/command.h"
#include "host/cli/terminal.h"

typedef enum value_kind { NO_VALUE, WORDS, PATH, REVISION, FREE_TEXT } value_kind;

typedef struct entry {
    rtk_option_form form;
    value_kind kind;
    rtk_text words; // Parted by spaces.
} entry;

static const char revisions[] = "git for-each-ref --format='%(refname:short)' 2>/dev/null";

static bool is_one_of(const char *word, const char *const *all) {
    while (*all && strcmp(word, *all) != 0) all++;
    return *all != NULL;
}

static void add_word(rtk_text *words, const char *word) {
    rtk_text_printf(words, "%s%s", words->size ? " " : "", word);
}

// Steps `*at` to the command's next option. Start with zeros; the last call releases `it`.
static bool next_entry(const rtk_command *command, size_t *at, entry *it) {
    rtk_text_free(&it->words);
    *it = (entry){0};
    while (*at < RTK_OPT_COUNT && !rtk_option_form_of(*at, command->options, &it->form)) ++*at;
    if (*at == RTK_OPT_COUNT || command->forward) return false;
    for (const char *const *choice = it->form.choices; choice && *choice; choice++)
        add_word(&it->words, *choice);
    bool takes_kinds = it->form.which == RTK_OPT_IGNORE;
    for (rtk_verdict kind = 0; takes_kinds && kind < RTK_VERDICT_COUNT; kind++)
        if (rtk_verdict_is_finding(kind)) add_word(&it->words, rtk_verdict_name(kind));
    const char *value = it->form.value_name;
    if (!value)
        it->kind = NO_VALUE;
    else if (it->words.size)
        it->kind = WORDS;
    else if (is_one_of(value, (const char *[]){"FILE", "DIR", "PATH", "EXE", NULL}))
        it->kind = PATH;
    else
        it->kind = strcmp(value, "REV") == 0 ? REVISION : FREE_TEXT;
    ++*at;
    return true;
}

static void put_command_names(rtk_text *out) {
    for (size_t i = 0; i < rtk_command_count; i++)
        rtk_text_printf(out, "%s%s", i ? " " : "", rtk_commands[i]->name);
}

static void put_bash_command(const rtk_command *command, rtk_text *out) {
    rtk_text names = {0};
    entry it = {0};
    rtk_text_printf(out, "    %s)\n        case $previous in\n", command->name);
    for (size_t at = 0; next_entry(command, &at, &it);) {
        add_word(&names, it.form.name);
        if (it.kind == NO_VALUE) continue;
        rtk_text_printf(out, "        %s) ", it.form.name);
        if (it.kind == WORDS) rtk_text_printf(out, "_retake_offer '%s'; ", it.words.bytes);
        if (it.kind == FREE_TEXT) rtk_text_puts(out, "_retake_offer ''; ");
        if (it.kind == REVISION) rtk_text_puts(out, "_retake_revisions; ");
        rtk_text_puts(out, "return ;;\n");
    }
    rtk_text_printf(out, "        esac\n        options='%s' ;;\n", rtk_text_string(&names));
    rtk_text_free(&names);
}

static void put_bash(rtk_text *out) {
    rtk_text_printf(out,
                    "# Where nothing is offered, bash completes the names of files.\n"
                    "_retake_offer() {\n"
                    "    compopt +o default 2>/dev/null\n"
                    "    mapfile -t COMPREPLY < <(compgen -W \"$1\" -- \"$current\")\n"
                    "}\n\n"
                    "# compgen would expand a branch's name as the shell does.\n"
                    "_retake_revisions() {\n"
                    "    local name\n"
                    "    compopt +o default 2>/dev/null\n"
                    "    while read -r name; do\n"
                    "        [[ $name == \"$current\"* ]] || continue\n"
                    "        COMPREPLY+=(\"$(printf %%q \"$name\")\")\n"
                    "    done < <(echo HEAD; %s)\n"
                    "}\n\n",
                    revisions);
    rtk_text_puts(out, "_retake() {\n"
                       "    local current=${COMP_WORDS[COMP_CWORD]} options= word commands='");
    put_command_names(out);
    rtk_text_puts(out, "'\n"
                       "    local previous=${COMP_WORDS[COMP_CWORD - 1]}\n"
                       "    COMPREPLY=()\n"
                       "    if ((COMP_CWORD == 1)); then\n"
                       "        _retake_offer \"$commands help --help --version\"\n"
                       "        return\n"
                       "    fi\n"
                       "    for word in \"${COMP_WORDS[@]:0:COMP_CWORD}\"; do\n"
                       "        if [[ $word == -- ]]; then return; fi\n"
                       "    done\n"
                       "    # bash splits --name=value into three words.\n"
                       "    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}\n"
                       "    [[ $current != = ]] || current=\n"
                       "    case ${COMP_WORDS[1]} in\n"
                       "    help) _retake_offer \"$commands\"; return ;;\n");
    for (size_t i = 0; i < rtk_command_count; i++) put_bash_command(rtk_commands[i], out);
    rtk_text_puts(out, "    esac\n"
                       "    if [[ $current == -* ]]; then\n"
                       "        _retake_offer \"$options\"\n"
                       "    elif [[ ${COMP_WORDS[1]} == completion ]]; then\n"
                       "        _retake_offer 'bash zsh fish'\n"
                       "    fi\n"
                       "}\n\n"
                       "complete -o default -F _retake retake\n");
}

static void put_zsh_command(const rtk_command *command, rtk_text *out) {
    static const char *const actions[] = {
        [PATH] = "_files", [REVISION] = "_retake_revisions", [FREE_TEXT] = " "};
    entry it = {0};
    rtk_text_printf(out, "    %s) _arguments -S \\\n", command->name);
    for (size_t at = 0; next_entry(command, &at, &it);) {
        rtk_text_printf(out, "        '*%s%s[", it.form.name, it.kind == NO_VALUE ? "" : "=");
        rtk_put_in_shell_quotes(out, it.form.help, "[]:\\");
        rtk_text_puts(out, "]");
        if (it.kind == WORDS)
            rtk_text_printf(out, ":value:(%s)", it.words.bytes);
        else if (it.kind != NO_VALUE)
            rtk_text_printf(out, ":value:%s", actions[it.kind]);
        rtk_text_puts(out, "' \\\n");
    }
    rtk_text_printf(out, "        '%s' ;;\n",
                    command == &rtk_command_completion ? "1:shell:(bash zsh fish)"
                                                       : "*:file:_files");
}

static void put_zsh(rtk_text *out) {
    rtk_text_printf(out,
                    "#compdef retake\n\n"
                    "_retake_revisions() { compadd -- HEAD ${(f)\"$(%s)\"} }\n\n"
                    "_retake() {\n    local -a subcommands=(\n",
                    revisions);
    for (size_t i = 0; i < rtk_command_count; i++) {
        rtk_text_printf(out, "        '%s:", rtk_commands[i]->name);
        rtk_put_in_shell_quotes(out, rtk_commands[i]->summary, "");
        rtk_text_puts(out, "'\n");
    }
    rtk_text_puts(out, "        'help:describe a command'\n    )\n"
                       "    if ((CURRENT == 2)) || [[ $words[2] == help ]]; then\n"
                       "        _describe command subcommands\n"
                       "        return\n"
                       "    fi\n"
                       "    shift words\n"
                       "    ((CURRENT--))\n"
                       "    case $words[1] in\n");
    for (size_t i = 0; i < rtk_command_count; i++) put_zsh_command(rtk_commands[i], out);
    rtk_text_puts(out, "    esac\n}\n\n"
                       "# It is either loaded from fpath, or sourced.\n"
                       "if [[ $funcstack[1] == _retake ]]; then _retake \"$@\"; "
                       "else compdef _retake retake; fi\n");
}

static void put_fish_command(const rtk_command *command, rtk_text *out) {
    rtk_text_printf(out, "\ncomplete -c retake -n __fish_use_subcommand -f -a %s -d '",
                    command->name);
    rtk_put_in_shell_quotes(out, command->summary, "\\");
    rtk_text_puts(out, "'\n");
    entry it = {0};
    for (size_t at = 0; next_entry(command, &at, &it);) {
        rtk_text_printf(out, "complete -c retake -n '__retake_in %s' -l %s", command->name,
                        it.form.name + 2);
        if (it.form.short_name) rtk_text_printf(out, " -s %s", it.form.short_name + 1);
        if (it.kind != NO_VALUE) rtk_text_puts(out, it.kind == PATH ? " -r" : " -x");
        if (it.kind == WORDS) rtk_text_printf(out, " -a '%s'", it.words.bytes);
        if (it.kind == REVISION) rtk_text_printf(out, " -a \"HEAD (%s)\"", revisions);
        rtk_text_puts(out, " -d '");
        rtk_put_in_shell_quotes(out, it.form.help, "\\");
        rtk_text_puts(out, "'\n");
    }
}

static void put_fish(rtk_text *out) {
    rtk_text_puts(out, "function __retake_in\n"
                       "    set -l words (commandline -opc)\n"
                       "    test \"$words[2]\" = $argv[1]; and not contains -- -- $words\n"
                       "end\n\n"
                       "complete -c retake -n __fish_use_subcommand -l version\n"
                       "complete -c retake -n __fish_use_subcommand -f -a help\n"
                       "complete -c retake -n '__retake_in completion' -f -a 'bash zsh fish'\n"
                       "complete -c retake -n '__retake_in help' -f -a '");
    put_command_names(out);
    rtk_text_puts(out, "'\n");
    for (size_t i = 0; i < rtk_command_count; i++) put_fish_command(rtk_commands[i], out);
}

static void print_json(const rtk_text *script) {
    rtk_json json = {.out = stdout};
    rtk_json_begin_object(&json, NULL);
    rtk_json_string(&json, "script", script->bytes);
    rtk_json_end_object(&json);
}

static rtk_exit completion(const rtk_options *options, rtk_error *error) {
    static const struct {
        const char *name;
        void (*put)(rtk_text *out);
    } shells[] = {{"bash", put_bash}, {"zsh", put_zsh}, {"fish", put_fish}};
    const char *name = options->spec.operands.items[0];
    for (size_t i = 0; i < RTK_COUNT(shells); i++) {
        if (strcmp(name, shells[i].name) != 0) continue;
        rtk_text script = {0};
        shells[i].put(&script);
        if (options->json)
            print_json(&script);
        else
            fputs(script.bytes, stdout);
        rtk_text_free(&script);
        return RTK_EXIT_OK;
    }
    rtk_fail(error, NULL, RTK_NOWHERE, "there is no completion for '%s'", name);
    rtk_hint(error, "choose from bash, zsh, fish");
    return RTK_EXIT_ERROR;
}

const rtk_command rtk_command_completion = {
    .name = "completion",
    .operands = "SHELL",
    .summary = "print a script that completes commands in a shell",
    .description = "Prints a script for bash, zsh or fish, which completes retake's commands,\n"
                   "their options and those options' values.\n",
    .examples = "  retake completion bash > ~/.local/share/bash-completion/completions/retake\n"
                "  retake completion zsh > ~/.zfunc/_retake\n"
                "  retake completion fish > ~/.config/fish/completions/retake.fish\n",
    .least_operands = 1,
    .most_operands = 1,
    .run = completion,
};
