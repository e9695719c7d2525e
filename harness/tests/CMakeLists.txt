if(NOT RETAKE_TESTS)
    return()
endif()

# Each folder is one Criterion program.
function(retake_add_tests folder)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
    if(NOT sources)
        return()
    endif()
    add_executable(test-${folder} ${sources})
    target_link_libraries(test-${folder} PRIVATE ${ARGN} PkgConfig::CRITERION)
    target_compile_definitions(test-${folder} PRIVATE
        RTK_SOURCE_DIR="${PROJECT_SOURCE_DIR}" RTK_BINARY_DIR="${PROJECT_BINARY_DIR}")
    set_target_properties(test-${folder} PROPERTIES
        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    add_test(NAME ${folder} COMMAND test-${folder})
endfunction()

retake_add_tests(common retake-common)
retake_add_tests(report retake-host)
retake_add_tests(host retake-host)

# The subject's inner layers, from the very objects that a subject links, with no interceptor.
set(inner "retake-subject-parts[.]dir/([.]/)?(base|run|detect|sched|search)/")
add_library(retake-subject-inner STATIC
    "$<FILTER:$<TARGET_OBJECTS:retake-subject-parts>,INCLUDE,${inner}>")
set_target_properties(retake-subject-inner PROPERTIES LINKER_LANGUAGE C)
retake_add_tests(algorithms retake-subject-inner retake-common)

add_subdirectory(fuzz)
