// compiler.h: finds the real compiler, and tells gcc from clang.
#ifndef RTK_CC_COMPILER_H
#define RTK_CC_COMPILER_H

#include "common/base/error.h"
#include "common/base/text.h"
#include "host/cc/words.h"

typedef struct rtk_cc_compiler {
    const char *variable, *default_name; // Such as RETAKE_CC and cc.
    rtk_cc_words command;                // The caller frees it. Its first word is a path.
    bool nested; // Another `retake cc` ran this one as its compiler, and has added everything.
} rtk_cc_compiler;

typedef struct rtk_cc_kind {
    bool is_clang;
    bool takes_plugins;    // A gcc may have been built without them.
    unsigned long version; // The major one.
} rtk_cc_kind;

// Fills in the last two fields, starting from `command` if it has words, and notes the choice in
// the environment for a nested call.
bool rtk_cc_compiler_find(rtk_cc_compiler *compiler, rtk_error *error);
// Asks it: a name such as `cc` says nothing. `plugin` is the path of retake's plugin for gcc.
bool rtk_cc_compiler_identify(const rtk_cc_compiler *compiler, const char *plugin,
                              rtk_cc_kind *kind, rtk_error *error);
// Runs the command, and adds what it prints. Standard input is left alone, since it may hold the
// source. `is_quiet` drops its errors.
void rtk_cc_read_output(char **argv, bool is_quiet, rtk_text *output);

#endif
