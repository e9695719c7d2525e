file(GLOB tests CONFIGURE_DEPENDS *.c support/*.c)

function(add_runtime_tests name)
    add_executable(test-${name} ${tests})
    target_link_libraries(test-${name} PRIVATE ${ARGN})
    # Only the tests' own code, which takes longer to optimise than to run. The runtime keeps -O2.
    target_compile_options(test-${name} PRIVATE -O0)
    # For support/fakes.c.
    target_link_options(test-${name} PRIVATE
        LINKER:--wrap=uv_hrtime,--wrap=nanosleep,--wrap=malloc,--wrap=calloc,--wrap=realloc
        LINKER:--wrap=uv_thread_create)
    add_test(NAME ${name} COMMAND test-${name})
    set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endfunction()

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_runtime_tests(runtime retake-runtime PkgConfig::CRITERION)

add_library(sanitized-runner STATIC sanitized/runner.c)
target_include_directories(sanitized-runner PUBLIC sanitized)

include(CheckCSourceCompiles)

# The same tests again, on a runtime built with `flags`. Each further argument is CANARY=REPORT: a
# planted bug that must draw that report and fail, or a clean run would prove nothing.
function(add_sanitized_tests name flags)
    set(CMAKE_REQUIRED_LINK_OPTIONS ${flags})
    check_c_source_compiles("int main(void) { return 0; }" RETAKE_HAVE_${name})
    if(NOT RETAKE_HAVE_${name})
        unset(RETAKE_HAVE_${name} CACHE)
        add_test(NAME runtime-${name} COMMAND sh -c
            "echo 'no ${name} library for this compiler; clang needs libclang-rt-dev'; exit 1")
        return()
    endif()

    retake_add_runtime(retake-runtime-${name})
    target_compile_options(retake-runtime-${name} PUBLIC ${flags} -fno-omit-frame-pointer)
    target_link_options(retake-runtime-${name} PUBLIC ${flags})
    add_runtime_tests(runtime-${name} retake-runtime-${name} sanitized-runner)
    # Or clang-tidy would read each file three times.
    set_target_properties(retake-runtime-${name} test-runtime-${name} PROPERTIES
        EXPORT_COMPILE_COMMANDS OFF)

    add_executable(canaries-${name} sanitized/canaries.c)
    target_link_libraries(canaries-${name} PRIVATE retake-runtime-${name} sanitized-runner)
    foreach(pair ${ARGN})
        string(REGEX MATCH "([^=]+)=(.+)" pair "${pair}")
        set(test runtime-${name}-reports-${CMAKE_MATCH_1})
        add_test(NAME ${test} COMMAND canaries-${name} canary/${CMAKE_MATCH_1})
        set_tests_properties(${test} PROPERTIES
            PASS_REGULAR_EXPRESSION "${CMAKE_MATCH_2}.*1 run, 1 failed")
    endforeach()
endfunction()

add_sanitized_tests(asan "-fsanitize=address,undefined;-fno-sanitize-recover=all"
    "use_after_free=heap-use-after-free" "stale_arena_pointer=heap-use-after-free"
    "leak=detected memory leaks"
    "overflow=signed integer overflow" "assertion=failed: ")
add_sanitized_tests(tsan -fsanitize=thread "race=data race")

if(TARGET retake-runtime-tsan)
    # The other two builds use membarrier(2), so this one covers the portable fences.
    target_compile_definitions(retake-runtime-tsan PRIVATE RTK_NO_MEMBARRIER)
    # The full number would take longer than all other tests together, and adds no interleaving.
    target_compile_definitions(test-runtime-tsan PRIVATE COMPONENTS=20000)
endif()
