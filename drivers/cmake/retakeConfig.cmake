# The package behind find_package(retake). It knows no compiler flag: an instrumented target is
# compiled and linked through `retake cc`, which stands in front of the project's own compiler.

if(CMAKE_VERSION VERSION_LESS 3.21)
    set(retake_FOUND FALSE)
    set(retake_NOT_FOUND_MESSAGE "retake needs CMake 3.21 or later, for its linker launchers")
    return()
endif()

cmake_policy(PUSH)
cmake_policy(VERSION 3.21)

option(RETAKE_LIGHT "Give each instrumented target a light build, which only records plays" OFF)

if(NOT TARGET retake::retake)
    get_filename_component(_retake_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
    # Global, as the functions below are.
    add_executable(retake::retake IMPORTED GLOBAL)
    set_target_properties(retake::retake PROPERTIES
        IMPORTED_LOCATION "${_retake_prefix}/bin/retake"
        RETAKE_KIT "${_retake_prefix}/lib/retake")
    add_library(retake::headers INTERFACE IMPORTED GLOBAL)
    set_target_properties(retake::headers PROPERTIES
        INTERFACE_INCLUDE_DIRECTORIES "${_retake_prefix}/include")
    # Only a project that links the runtime needs libuv.
    find_library(RETAKE_UV_LIBRARY uv)
    mark_as_advanced(RETAKE_UV_LIBRARY)
    add_library(retake::runtime STATIC IMPORTED GLOBAL)
    set_target_properties(retake::runtime PROPERTIES
        IMPORTED_LOCATION "${_retake_prefix}/lib/libretake-runtime.a")
    target_link_libraries(retake::runtime INTERFACE retake::headers
        "$<IF:$<BOOL:${RETAKE_UV_LIBRARY}>,${RETAKE_UV_LIBRARY},-luv>" -pthread)
    unset(_retake_prefix)
endif()

# A launcher that the target has already, such as ccache, counts as part of the compiler.
function(_retake_launch target language property)
    # The launcher has the option, so that the tools which read a compiler's own flags don't meet it.
    get_target_property(is_light ${target} RETAKE_LIGHT)
    set(word --retake-launch)
    if(is_light)
        set(word --retake-launch-light)
    endif()
    get_target_property(retake retake::retake IMPORTED_LOCATION)
    get_property(launcher TARGET ${target} PROPERTY ${property})
    separate_arguments(more_words UNIX_COMMAND "${CMAKE_${language}_COMPILER_ARG1}")
    set(words ${launcher} compiler ${more_words})
    list(LENGTH words count)
    set_property(TARGET ${target} PROPERTY ${property}
        "${retake}" cc ${word}=${count} ${launcher})
endfunction()

# retake_instrument(<target>... [LIGHT] [PLAYER] [RUNTIME])
function(retake_instrument)
    cmake_parse_arguments(PARSE_ARGV 0 arg "LIGHT;PLAYER;RUNTIME" "" "")
    if(NOT arg_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "retake_instrument needs a target")
    endif()
    get_target_property(kit retake::retake RETAKE_KIT)

    foreach(target IN LISTS arg_UNPARSED_ARGUMENTS)
        if(NOT TARGET ${target})
            message(FATAL_ERROR "retake_instrument: no target is named '${target}'")
        endif()
        get_property(original TARGET ${target} PROPERTY ALIASED_TARGET)
        if(original)
            set(target ${original})
        endif()
        get_target_property(type ${target} TYPE)
        get_target_property(imported ${target} IMPORTED)
        if(imported OR NOT type MATCHES "^(EXECUTABLE|(STATIC|SHARED|MODULE|OBJECT)_LIBRARY)$")
            message(FATAL_ERROR "retake_instrument: this project doesn't compile '${target}'")
        endif()

        foreach(part IN ITEMS PLAYER RUNTIME)
            if(arg_${part} AND type STREQUAL "EXECUTABLE")
                string(TOLOWER ${part} name)
                target_link_options(${target} PRIVATE --retake-${name})
            endif()
        endforeach()

        get_target_property(done ${target} RETAKE_INSTRUMENTED)
        get_target_property(is_light ${target} RETAKE_LIGHT)
        if(done AND arg_LIGHT AND NOT is_light)
            message(FATAL_ERROR "retake_instrument: '${target}' is instrumented already, without LIGHT")
        elseif(done)
            continue()
        endif()
        if(arg_LIGHT OR RETAKE_LIGHT)
            set_property(TARGET ${target} PROPERTY RETAKE_LIGHT TRUE)
            # So that Makefiles rebuild for it.
            target_compile_definitions(${target} PRIVATE RETAKE_LIGHT)
        endif()
        set_property(TARGET ${target} PROPERTY RETAKE_INSTRUMENTED TRUE)
        foreach(language IN ITEMS C CXX)
            _retake_launch(${target} ${language} ${language}_COMPILER_LAUNCHER)
            _retake_launch(${target} ${language} ${language}_LINKER_LAUNCHER)
        endforeach()
        # Editors see this, and Makefiles rebuild for it, which they don't for a launcher.
        target_compile_definitions(${target} PRIVATE RETAKE)
        # The scan for C++ modules runs no launcher, and must find <retake/probe.h> too.
        get_target_property(headers retake::headers INTERFACE_INCLUDE_DIRECTORIES)
        target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-idirafter${headers}>")
        if(type STREQUAL "EXECUTABLE")
            set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS "${kit}/subject.o")
        elseif(type MATCHES "STATIC|OBJECT")
            # So that a program that isn't instrumented can still link this library.
            set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES
                "$<BUILD_INTERFACE:${kit}/libretake-hooks.so>")
        endif()
    endforeach()
endfunction()

# What the two functions below share. It reads their `arg_` variables, and sets `options`.
function(_retake_prepare_test caller target)
    if(DEFINED arg_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "${caller}: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
    elseif(arg_KEYWORDS_MISSING_VALUES MATCHES "NAME|PREFIX|RUNS|SEED|TIME|GOLDEN|SUPPRESSIONS|WORKING_DIRECTORY")
        message(FATAL_ERROR "${caller}: ${CMAKE_MATCH_0} needs a value")
    endif()
    retake_instrument(${target})
    get_target_property(type ${target} TYPE)
    if(NOT type STREQUAL "EXECUTABLE")
        message(FATAL_ERROR "${caller}: '${target}' isn't an executable")
    endif()
    if(NOT DEFINED arg_WORKING_DIRECTORY)
        set(arg_WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" PARENT_SCOPE)
    endif()
    if(DEFINED arg_SUPPRESSIONS)
        cmake_path(ABSOLUTE_PATH arg_SUPPRESSIONS)
    endif()

    set(options "")
    list(JOIN arg_IGNORE "," arg_IGNORE)
    foreach(option IN ITEMS RUNS SEED TIME IGNORE SUPPRESSIONS)
        if(NOT "${arg_${option}}" STREQUAL "")
            string(TOLOWER ${option} name)
            list(APPEND options --${name} "${arg_${option}}")
        endif()
    endforeach()
    set(options "${options}" PARENT_SCOPE)
endfunction()

# retake_add_test(<target> [NAME <name>] [RUNS <n>] [SEED <n>] [TIME <span>] [GOLDEN <file>]
#                 [IGNORE <kind>...] [SUPPRESSIONS <file>] [WORKING_DIRECTORY <folder>]
#                 [OPTIONS <option>...] [ARGS <argument>...])
function(retake_add_test target)
    cmake_parse_arguments(PARSE_ARGV 1 arg ""
        "NAME;RUNS;SEED;TIME;GOLDEN;SUPPRESSIONS;WORKING_DIRECTORY" "IGNORE;OPTIONS;ARGS")
    _retake_prepare_test(retake_add_test ${target})
    if(NOT DEFINED arg_NAME)
        set(arg_NAME ${target}.retake)
    endif()
    set(words explore)
    if(DEFINED arg_GOLDEN)
        cmake_path(ABSOLUTE_PATH arg_GOLDEN)
        set(words check --golden "${arg_GOLDEN}")
    endif()

    add_test(NAME "${arg_NAME}"
        COMMAND retake::retake ${words} ${options} ${arg_OPTIONS}
            -- $<TARGET_FILE:${target}> ${arg_ARGS}
        WORKING_DIRECTORY "${arg_WORKING_DIRECTORY}")
    set_tests_properties("${arg_NAME}" PROPERTIES LABELS retake)
endfunction()

# retake_discover_tests(<target> [PREFIX <text>] [RUNS <n>] [SEED <n>] [TIME <span>]
#                       [FILTER <glob>...] [IGNORE <kind>...] [SUPPRESSIONS <file>]
#                       [WORKING_DIRECTORY <folder>] [OPTIONS <option>...] [ARGS <argument>...]
#                       [PROPERTIES <name> <value>...])
#
# CTest lists the tests each time it starts, so the list is never stale, and a build runs nothing.
function(retake_discover_tests target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "PREFIX;RUNS;SEED;TIME;SUPPRESSIONS;WORKING_DIRECTORY"
        "FILTER;IGNORE;OPTIONS;ARGS;PROPERTIES")
    _retake_prepare_test(retake_discover_tests ${target})
    list(APPEND options "${arg_OPTIONS}")
    list(TRANSFORM arg_FILTER PREPEND --filter=)
    get_target_property(retake retake::retake IMPORTED_LOCATION)
    set(program "$<TARGET_FILE:${target}>")

    set(script "")
    foreach(name IN ITEMS retake target program options arg_PREFIX arg_FILTER arg_ARGS
            arg_PROPERTIES arg_WORKING_DIRECTORY)
        string(APPEND script "set(${name} [====[${${name}}]====])\n")
    endforeach()
    string(SHA1 hash "${script}")
    string(SUBSTRING ${hash} 0 8 hash)
    string(APPEND script "include([====[${CMAKE_CURRENT_FUNCTION_LIST_DIR}/retakeDiscover.cmake]====])\n")

    set(stem "${CMAKE_CURRENT_BINARY_DIR}/retake-tests-${hash}")
    get_property(has_several GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
    if(has_several)
        file(GENERATE OUTPUT "${stem}-$<CONFIG>.cmake" CONTENT "${script}")
        file(WRITE "${stem}.cmake" "\
set(retake_script \"${stem}-\${CTEST_CONFIGURATION_TYPE}.cmake\")
if(EXISTS \"\${retake_script}\")
    include(\"\${retake_script}\")
else()
    add_test(${target}.retake NOT_AVAILABLE)
endif()\n")
    else()
        file(GENERATE OUTPUT "${stem}.cmake" CONTENT "${script}")
    endif()
    set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${stem}.cmake")
endfunction()

cmake_policy(POP)
