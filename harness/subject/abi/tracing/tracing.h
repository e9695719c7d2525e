// tracing.h: follows the functions that --trace and --frame-at name.
//
// The host finds them (common/stream/tracing.h), and each gets a detour that shows its call and its
// arguments to the model. Returns are seen at the compiler's exit hook, which gets a detour too. So
// a program that traces nothing pays nothing.
#ifndef RTK_ABI_TRACING_TRACING_H
#define RTK_ABI_TRACING_TRACING_H

// Makes the detours, before any run and while the process has one thread.
void rtk_tracing_attach(void);
// Ends a run whose functions can't be followed.
void rtk_tracing_require_followed(void);

#endif
