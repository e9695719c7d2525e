// main.c: picks the command, prints help, and turns an error or a failed write into status 2.
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "common/base/suggest.h"
#include "host/cli/command.h"
#include "host/known/ledger.h"

static void print_overview(FILE *out) {
    fputs("retake finds races and lifetime bugs in a game's frames, and replays them exactly.\n\n"
          "usage: retake COMMAND [OPTION...] [OPERAND...]\n\ncommands:\n",
          out);
    for (size_t i = 0; i < rtk_command_count; i++)
        fprintf(out, "  %-10s %s\n", rtk_commands[i]->name, rtk_commands[i]->summary);
    fputs(
        "\nexamples:\n"
        "  retake explore loader.scn --variant racy   # search for a failing schedule\n"
        "  retake replay .retake/loader.racy.db       # run that schedule again\n"
        "  retake check                               # test everything in scenarios/\n"
        "  retake explore -- ./test                   # search a program built with retake cc\n"
        "\nexit status: 0 ok; 1 a finding or a difference; 2 bad usage or input; 3 inconclusive\n"
        "`retake help COMMAND` lists a command's options. `retake --version` gives the version.\n",
        out);
}

static void print_help(const rtk_command *command) {
    rtk_text options = {0};
    rtk_options_describe(command->options, &options);
    bool needs_program = (command->options & RTK_TAKES_PROGRAM) && !command->operands[0];
    if (!needs_program)
        printf("usage: retake %s %s [OPTION...]\n", command->name, command->operands);
    if (command->options & RTK_TAKES_PROGRAM)
        printf("%6s retake %s %s%s[OPTION...] -- PROGRAM [ARG...]\n", needs_program ? "usage:" : "",
               command->name, command->least_operands ? command->operands : "",
               command->least_operands ? " " : "");
    printf("\n%s\noptions:\n%s\nexamples:\n%s", command->description, options.bytes,
           command->examples);
    rtk_text_free(&options);
}

static const rtk_command *find_command(const char *name, rtk_error *error) {
    rtk_suggestion suggestion = {.word = name};
    for (size_t i = 0; i < rtk_command_count; i++) {
        if (strcmp(name, rtk_commands[i]->name) == 0) return rtk_commands[i];
        rtk_suggest(&suggestion, rtk_commands[i]->name);
    }
    rtk_suggest(&suggestion, name[0] == '-' ? "--help" : "help");
    rtk_suggest(&suggestion, "--version");
    rtk_fail(error, NULL, RTK_NOWHERE, "no command is named '%s'", name);
    if (suggestion.best)
        rtk_hint(error, "did you mean '%s'?", suggestion.best);
    else
        rtk_hint(error, "the command comes first, and `retake --help` lists them all");
    return NULL;
}

static bool check_operands(const rtk_command *command, const rtk_options *options,
                           rtk_error *error) {
    size_t count = options->spec.operands.count;
    bool empty = false;
    for (size_t i = 0; i < count; i++) empty |= !options->spec.operands.items[i][0];
    if (count < command->least_operands)
        rtk_fail(error, NULL, RTK_NOWHERE, "`retake %s` needs %s", command->name,
                 command->operands);
    else if (count > command->most_operands)
        rtk_fail(error, NULL, RTK_NOWHERE, "'%s' is one operand too many",
                 options->spec.operands.items[command->most_operands]);
    else if (empty)
        rtk_fail(error, NULL, RTK_NOWHERE, "a path is empty");
    else
        return true;
    return rtk_hint(error, "usage: retake %s %s [OPTION...]", command->name, command->operands);
}

static rtk_exit run_command(char **words, size_t count, rtk_error *error) {
    const rtk_command *command = find_command(words[0], error);
    if (!command) return RTK_EXIT_ERROR;
    if (command->forward) {
        if (count != 2 || strcmp(words[1], "--help") != 0)
            return command->forward(words + 1, count - 1, error);
        printf("usage: retake %s %s\n\n%s\nexamples:\n%s", command->name, command->operands,
               command->description, command->examples);
        return RTK_EXIT_OK;
    }
    rtk_exit status = RTK_EXIT_ERROR;
    rtk_options options;
    if (rtk_options_parse(command->name, command->options, words + 1, count - 1, &options, error)) {
        if (options.help) {
            print_help(command);
            status = RTK_EXIT_OK;
        } else if (check_operands(command, &options, error)) {
            status = command->run(&options, error);
            if (status != RTK_EXIT_ERROR &&
                !rtk_ledger_report(options.spec.plan.ledger, status == RTK_EXIT_OK, error))
                status = RTK_EXIT_ERROR;
        }
    }
    rtk_options_free(&options);
    return status;
}

static bool asks_for_help(const char *word) {
    return strcmp(word, "help") == 0 || strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static rtk_exit dispatch(char **words, size_t count, rtk_error *error) {
    if (strcmp(words[0], "--version") == 0) {
        puts("retake " RTK_VERSION);
    } else if (!asks_for_help(words[0])) {
        return run_command(words, count, error);
    } else if (count == 1 || asks_for_help(words[1])) {
        print_overview(stdout);
    } else {
        return run_command((char *[]){words[1], "--help"}, 2, error);
    }
    return RTK_EXIT_OK;
}

// Otherwise the next file opened would take a closed stream's place. Writes to it still fail.
static void plug_closed_streams(void) {
    int fd;
    do fd = open("/dev/null", O_RDONLY);
    while (fd >= 0 && fd <= STDERR_FILENO);
    if (fd >= 0) close(fd);
}

int main(int argc, char **argv) {
    plug_closed_streams();
    signal(SIGXFSZ, SIG_IGN); // A limit on file size then fails the write, as a full disk does.
    if (argc < 2) {
        print_overview(stderr);
        return RTK_EXIT_ERROR;
    }
    static rtk_error error;
    rtk_exit status = dispatch(argv + 1, (size_t)argc - 1, &error);
    errno = 0;
    if ((fflush(stdout) != 0 || ferror(stdout)) && status != RTK_EXIT_ERROR) {
        rtk_fail(&error, NULL, RTK_NOWHERE, "can't write to standard output%s%s", errno ? ": " : "",
                 errno ? strerror(errno) : "");
        status = RTK_EXIT_ERROR;
    }
    if (status == RTK_EXIT_ERROR) rtk_error_print(&error, stderr);
    return (int)status;
}
