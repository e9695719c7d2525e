add_library(retake-gcc-plugin MODULE plugin.c)
target_link_libraries(retake-gcc-plugin PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(retake-gcc-plugin PROPERTIES PREFIX "" OUTPUT_NAME retake_checks
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/retake)
# Whatever is built with `retake cc` waits for the subject, and needs this too.
add_dependencies(retake-subject retake-gcc-plugin)
