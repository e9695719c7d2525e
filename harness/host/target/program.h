// program.h: finds the user's own program or player, and refuses one that retake can't control.
#ifndef RTK_TARGET_PROGRAM_H
#define RTK_TARGET_PROGRAM_H

#include "host/target/spec.h"

enum { RTK_DEFAULT_RUNS = 1000 };

// Looks it up as a shell does. The caller frees the absolute path, which is NULL on an error.
char *rtk_command_find(const char *name, rtk_error *error);
// The same, for one that must have been built with `retake cc`.
char *rtk_program_find(const char *name, rtk_error *error);
// --player, or else the built-in one. The same holds for the result.
char *rtk_player_find(const rtk_spec *spec, rtk_error *error);

// The words after `--`, ready to run.
typedef struct rtk_program {
    char *binary;
    rtk_target target; // It borrows from the spec.
    rtk_config config; // As for a scenario that expects `ok`.
} rtk_program;

// Whatever this returns, the caller frees `out->binary`.
bool rtk_program_load(const rtk_spec *spec, rtk_program *out, rtk_error *error);

#endif
