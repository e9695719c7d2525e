include_directories(${CMAKE_CURRENT_SOURCE_DIR})

# The stream's version is a hash of the headers that define it, so no change can forget to bump it.
file(GLOB protocol CONFIGURE_DEPENDS common/stream/*.h common/base/verdict.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${protocol})
set(stream_version "")
foreach(header IN LISTS protocol)
    file(READ ${header} text)
    string(SHA1 stream_version "${stream_version}${text}")
endforeach()
string(SUBSTRING ${stream_version} 0 7 stream_version)
add_compile_definitions(RTK_STREAM_VERSION=0x1${stream_version})

file(GLOB_RECURSE common CONFIGURE_DEPENDS common/*.c)
add_library(retake-common STATIC ${common})

add_subdirectory(subject)
add_subdirectory(gcc_plugin)
add_subdirectory(light_mark)
add_subdirectory(player)
add_subdirectory(host)
add_subdirectory(bench)
add_subdirectory(tests)

# The build folder has the shape of an installation, since `retake cc` finds these beside itself.
configure_file(host/cc/gcc.specs ${PROJECT_BINARY_DIR}/lib/retake/gcc.specs COPYONLY)
configure_file(host/cc/weak_swaps.h ${PROJECT_BINARY_DIR}/lib/retake/weak_swaps.h COPYONLY)
configure_file(host/cc/light_atomics.h ${PROJECT_BINARY_DIR}/lib/retake/ COPYONLY)
configure_file(host/cc/gcc-bounds.specs ${PROJECT_BINARY_DIR}/lib/retake/ COPYONLY)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include/retake)
file(GLOB headers CONFIGURE_DEPENDS
    ${PROJECT_SOURCE_DIR}/runtime/include/retake/*.h player/include/retake/*.h)
foreach(header IN LISTS headers)
    configure_file(${header} ${PROJECT_BINARY_DIR}/include/retake/ COPYONLY)
endforeach()
