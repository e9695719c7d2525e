cmake_minimum_required(VERSION 3.20)
if(POLICY CMP0177)
    cmake_policy(SET CMP0177 NEW) # An install folder such as ./lib is normalized.
endif()
project(retake VERSION 0.1.0 LANGUAGES C)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# The default build keeps its assertions: a harness that is wrong must stop, not pass.
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_C_FLAGS MATCHES "(^| )-O")
    add_compile_options(-O2)
endif()

# A wheel outlives the folders that it was built in.
if(SKBUILD)
    add_compile_options(-ffile-prefix-map=${PROJECT_SOURCE_DIR}=/usr/src/retake
        -ffile-prefix-map=${PROJECT_BINARY_DIR}=/usr/src/retake/build)
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig)
if(PKG_CONFIG_FOUND)
    pkg_check_modules(NEEDED QUIET libuv sqlite3 libdw libelf libxxhash libpng)
    pkg_check_modules(CRITERION QUIET criterion)
endif()
if(NOT NEEDED_FOUND)
    message(FATAL_ERROR "retake needs pkg-config, and the headers of libuv, SQLite, elfutils, "
        "xxHash and libpng. On Debian and Ubuntu:\n"
        "  apt-get install pkg-config libuv1-dev libsqlite3-dev libdw-dev libxxhash-dev libpng-dev")
endif()

option(RETAKE_TESTS "Build the tests (needs Criterion)" ${CRITERION_FOUND})
option(RETAKE_WERROR "Treat warnings as errors" OFF)

add_compile_options(-g -Wall -Wextra -Wshadow $<$<BOOL:${RETAKE_WERROR}>:-Werror>)
add_compile_definitions(_GNU_SOURCE)

pkg_check_modules(UV REQUIRED IMPORTED_TARGET libuv)

if(RETAKE_TESTS)
    pkg_check_modules(CRITERION REQUIRED IMPORTED_TARGET criterion)
    enable_testing()
endif()

add_subdirectory(runtime)
add_subdirectory(harness)
add_subdirectory(drivers/cmake)

# The example game is never installed, so a wheel has no use for it.
pkg_check_modules(SDL2 QUIET sdl2)
if(SDL2_FOUND AND NOT SKBUILD)
    add_subdirectory(scenarios/frogfly/game)
endif()

# A game may link it into a shared library.
set_target_properties(retake-runtime PROPERTIES POSITION_INDEPENDENT_CODE ON)
