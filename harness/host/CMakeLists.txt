pkg_check_modules(HOST REQUIRED IMPORTED_TARGET sqlite3 libdw libelf libxxhash libpng)

# The timeline's page is kept as ordinary web sources, and built into the command.
set(page ${CMAKE_CURRENT_SOURCE_DIR}/timeline/page)
file(GLOB page_files CONFIGURE_DEPENDS ${page}/*)
add_custom_command(OUTPUT timeline_page.c DEPENDS ${page_files} VERBATIM
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=timeline_page.c -P ${page}/embed.cmake)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/cli/main\\.c$")
if(sources)
    add_library(retake-host STATIC ${sources} timeline_page.c)
    target_link_libraries(retake-host PUBLIC retake-common PkgConfig::HOST PkgConfig::UV
        ${CMAKE_DL_LIBS})
    target_compile_definitions(retake-host PUBLIC RTK_VERSION="${PROJECT_VERSION}")
endif()

if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/cli/main.c)
    add_executable(retake cli/main.c)
    target_link_libraries(retake PRIVATE retake-host)
endif()
