set(object ${PROJECT_BINARY_DIR}/lib/retake/light.o)
add_library(retake-light-mark-parts OBJECT mark.c)
target_compile_options(retake-light-mark-parts PRIVATE -fPIC -fno-lto -g0)
add_custom_command(OUTPUT ${object}
    COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_OBJECTS:retake-light-mark-parts> ${object}
    DEPENDS retake-light-mark-parts $<TARGET_OBJECTS:retake-light-mark-parts> VERBATIM)
add_custom_target(retake-light-mark ALL DEPENDS ${object})
