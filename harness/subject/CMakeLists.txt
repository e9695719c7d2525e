# The linker sends instrumented code's calls of these to the harness.
set(wrapped
    memcpy memmove memset memcmp bcmp memchr bzero __memcpy_chk __memmove_chk __memset_chk
    strlen strnlen strcmp strncmp strchr strrchr strstr strcpy stpcpy strncpy strcat __strcpy_chk
    strdup strndup __stpcpy_chk __strcat_chk __strncpy_chk
    sprintf snprintf vsprintf vsnprintf __sprintf_chk __snprintf_chk __vsprintf_chk __vsnprintf_chk
    strncat stpncpy mempcpy memccpy strcasecmp strncasecmp strspn strcspn strpbrk
    wcslen wcscpy wcscat wcsncpy wmemcpy wmemmove wmemset frexp frexpf modf modff
    dlopen dlclose dl_iterate_phdr)
# Only where glibc has them, or a program's own test for strlcpy would find retake's.
include(CheckSymbolExists)
check_symbol_exists(strlcpy string.h RETAKE_HAS_STRLCPY)
if(RETAKE_HAS_STRLCPY)
    list(APPEND wrapped strlcpy strlcat __strlcpy_chk __strlcat_chk)
endif()

set(kit ${PROJECT_BINARY_DIR}/lib/retake)
list(TRANSFORM wrapped REPLACE "(.+)" "--redefine-sym=\\1=__real_\\1" OUTPUT_VARIABLE unwrap)
set_property(GLOBAL PROPERTY retake_unwrap_options ${unwrap})

# Keeps a library's own calls from being taken for the program's.
function(retake_unwrap library)
    get_property(options GLOBAL PROPERTY retake_unwrap_options)
    add_custom_command(TARGET ${library} POST_BUILD
        COMMAND ${CMAKE_OBJCOPY} ${options} $<TARGET_FILE:${library}>)
endfunction()

# Options for linking a shared library, and a program. A program's fixed address keeps ASLR out of
# its runs, and binding at once spares each run its own symbol lookups.
list(TRANSFORM wrapped PREPEND "-Wl,--wrap=" OUTPUT_VARIABLE options)
list(JOIN options "\n" options)
file(CONFIGURE OUTPUT ${kit}/library.rsp CONTENT "${options}\n")
file(CONFIGURE OUTPUT ${kit}/program.rsp CONTENT "${options}\n-no-pie\n-Wl,-z,now\n-pthread\n")
configure_file(exports.list ${kit}/exports.list COPYONLY)

# Distributions define it through -Wp, which a plain -U doesn't undo.
set(unfortified -U_FORTIFY_SOURCE -Wp,-U_FORTIFY_SOURCE)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/library_strings\\.c$")
add_library(retake-subject-parts OBJECT ${sources} ../common/stream/stream.c)
# This file defines wrapped names for shared libraries, so it must stay out of the renaming.
add_library(retake-subject-plain OBJECT abi/libc/library_strings.c)
foreach(part retake-subject-parts retake-subject-plain)
    target_include_directories(${part} PRIVATE ${PROJECT_SOURCE_DIR}/runtime/include)
    # Exceptions pass through some interceptors, and libc's names must keep their plain meaning.
    target_compile_options(${part} PRIVATE -fexceptions ${unfortified} -UNDEBUG -fno-lto)
    # Every program links this, and a finding needs only its lines. Full debug information would
    # add 10 MB to each.
    target_compile_options(${part} PRIVATE $<$<NOT:$<CONFIG:Debug>>:-g1>)
endforeach()
# After a tail call from one of these, library_strings.c would take the program for a library.
set_source_files_properties(abi/libc/strings.c abi/libc/more_strings.c abi/libc/printing.c
    PROPERTIES COMPILE_OPTIONS -fno-optimize-sibling-calls)
# gdb calls malloc to pass a string to a function, and must know what it returns.
set_source_files_properties(abi/libc/heap.c PROPERTIES COMPILE_OPTIONS -g2)
# Where that is the default, each thread would touch all of its fake stack as it starts.
set_source_files_properties(sched/threads.c PROPERTIES COMPILE_OPTIONS -fno-stack-clash-protection)

add_custom_command(OUTPUT ${kit}/subject.o
    COMMAND ${CMAKE_LINKER} -r -o parts.o $<TARGET_OBJECTS:retake-subject-parts>
    COMMAND ${CMAKE_OBJCOPY} ${unwrap} parts.o
    COMMAND ${CMAKE_LINKER} -r -T ${CMAKE_CURRENT_SOURCE_DIR}/own-text.ld -o whole.o parts.o
        $<TARGET_OBJECTS:retake-subject-plain>
    COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DOBJCOPY=${CMAKE_OBJCOPY} -DINPUT=whole.o
        -DOUTPUT=${kit}/subject.o -P ${CMAKE_CURRENT_SOURCE_DIR}/seal.cmake
    DEPENDS retake-subject-parts $<TARGET_OBJECTS:retake-subject-parts> own-text.ld seal.cmake
        retake-subject-plain $<TARGET_OBJECTS:retake-subject-plain>
    COMMAND_EXPAND_LISTS VERBATIM)

add_library(retake-hooks SHARED abi/tsan/hooks.c abi/tsan/atomics.c abi/probes/probes.c
    abi/libc/strings.c abi/libc/printing.c abi/libc/loader.c abi/tsan/annotations.c
    abi/probes/ownership.c abi/tsan/accesses.c abi/tsan/allocator.c abi/tsan/reports.c
    abi/tsan/symbols.c abi/tsan/fibers.c abi/asan/hooks.c abi/asan/annotations.c base/marks.c
    abi/libc/more_strings.c abi/tsan/locks.c)
target_include_directories(retake-hooks PRIVATE ${PROJECT_SOURCE_DIR}/runtime/include)
target_compile_definitions(retake-hooks PRIVATE RTK_IDLE_HOOKS)
target_compile_options(retake-hooks PRIVATE -O2 ${unfortified})
target_link_options(retake-hooks PRIVATE LINKER:--no-undefined)
set_target_properties(retake-hooks PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${kit})

add_custom_target(retake-subject ALL DEPENDS ${kit}/subject.o retake-hooks)

function(retake_link_subject program)
    set(kit ${PROJECT_BINARY_DIR}/lib/retake)
    add_dependencies(${program} retake-subject)
    target_link_libraries(${program} PRIVATE ${kit}/subject.o)
    target_link_options(${program} PRIVATE @${kit}/program.rsp LINKER:--dynamic-list=${kit}/exports.list)
    set_property(TARGET ${program} APPEND PROPERTY LINK_DEPENDS ${kit}/program.rsp ${kit}/exports.list)
endfunction()
