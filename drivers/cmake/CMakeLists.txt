include(CMakePackageConfigHelpers)

set(package ${PROJECT_BINARY_DIR}/lib/cmake/retake)
foreach(script IN ITEMS retakeConfig.cmake retakeDiscover.cmake)
    configure_file(${script} ${package}/${script} COPYONLY)
endforeach()
write_basic_package_version_file(${package}/retakeConfigVersion.cmake
    COMPATIBILITY SameMinorVersion)

foreach(name IN ITEMS retake retake-runtime)
    configure_file(${name}.pc.in ${PROJECT_BINARY_DIR}/lib/pkgconfig/${name}.pc @ONLY)
endforeach()

# One for each release of LLVM that can scan for modules. The script says why.
set(scanners 16.0 17.0 18.1 19.1 20.1 21.1 22.1 23.1)
list(TRANSFORM scanners PREPEND ${PROJECT_BINARY_DIR}/bin/clang-scan-deps-)
foreach(scanner IN LISTS scanners)
    configure_file(clang-scan-deps ${scanner} COPYONLY)
endforeach()

set(shells bash zsh fish)
set(scripts
    bash-completion/completions/retake zsh/site-functions/_retake
    fish/vendor_completions.d/retake.fish)
list(TRANSFORM scripts PREPEND ${PROJECT_BINARY_DIR}/share/)
foreach(shell script IN ZIP_LISTS shells scripts)
    get_filename_component(folder ${script} DIRECTORY)
    add_custom_command(OUTPUT ${script}
        COMMAND ${CMAKE_COMMAND} -E make_directory ${folder}
        COMMAND retake completion ${shell} > ${script}
        DEPENDS retake VERBATIM)
endforeach()
# A cross build can't run the command that prints them.
if(CMAKE_CROSSCOMPILING)
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share)
else()
    add_custom_target(retake-completion ALL DEPENDS ${scripts})
endif()

# An installation has the build folder's shape. Each part finds the others from its own place, so
# the folder is always lib/, and a wheel spreads over the environment's prefix.
set(top .)
set(bin bin)
if(SKBUILD)
    set(top ${SKBUILD_DATA_DIR})
    set(bin ${SKBUILD_SCRIPTS_DIR})
endif()
install(TARGETS retake DESTINATION ${bin})
install(PROGRAMS ${scanners} DESTINATION ${bin})
install(TARGETS retake-player DESTINATION ${top}/libexec)
install(TARGETS retake-runtime DESTINATION ${top}/lib)
foreach(folder IN ITEMS include/retake lib/retake lib/cmake/retake lib/pkgconfig share)
    install(DIRECTORY ${PROJECT_BINARY_DIR}/${folder}/ DESTINATION ${top}/${folder})
endforeach()
