// job.h: what a compiler's command line asks for, as far as it decides what retake must add.
#ifndef RTK_CC_JOB_H
#define RTK_CC_JOB_H

#include "common/base/error.h"
#include "host/cc/words.h"

typedef enum rtk_cc_product {
    RTK_CC_UNTOUCHED, // A question, such as --version, or plain assembly.
    RTK_CC_COMPILED,  // Whatever needs no linker.
    RTK_CC_PARTIAL,   // -r
    RTK_CC_LIBRARY,
    RTK_CC_PROGRAM,
} rtk_cc_product;

typedef struct rtk_cc_job {
    rtk_cc_words arguments; // The user's, without retake's own.
    rtk_cc_product product;
    bool preprocesses, compiles; // Some input needs that stage.
    bool generates_code;         // From a source, and not only to check or preprocess it.
    bool reads_pipe;             // A source can be read only once.
    bool chose_debug_info;       // Also by -g0.
    bool uses_openmp;
    bool folds_code;         // It asks the linker to merge identical functions.
    bool has_unsized_delete; // It was asked for, or goes with a standard before C++14.
    bool refuses_address_checks, refuses_index_checks; // By -fno-sanitize=address, or =bounds.
    bool chose_contraction; // By -ffp-contract, or an option that implies it.
    bool player, runtime, light;
    bool links_light; // It is light, or one of its objects is.
    bool print;       // List the additions, and run no compiler.
} rtk_cc_job;

// `is_light` stands for --retake-light among the words.
// False for a build that can't work under retake. Either way, the caller frees `job->arguments`.
bool rtk_cc_job_read(char **words, size_t count, bool is_light, rtk_cc_job *job, rtk_error *error);

#endif
