// mark.c: `retake cc --retake-light` links this into each program and library, to tell the harness.

// The linker defines both, for the module that it is linking.
extern const char __ehdr_start[] __attribute__((visibility("hidden")));
extern const char _etext[] __attribute__((visibility("hidden")));

// The harness looks for the symbol, and the host for the section.
__attribute__((visibility("hidden"), section("retake_light"))) const char retake_light_build = 1;

void __tsan_init_light(const char *start, const char *end);

__attribute__((constructor(101))) static void announce(void) {
    __tsan_init_light(__ehdr_start, _etext);
}
