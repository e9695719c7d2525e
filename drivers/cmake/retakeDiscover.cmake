# CTest includes this for each call of retake_discover_tests, with that call's variables set.
cmake_policy(PUSH)
cmake_policy(VERSION 3.21)

function(_retake_add_discovered name)
    string(REGEX REPLACE "([[*?\\])" "\\\\\\1" glob "${name}")
    add_test("${arg_PREFIX}${name}"
        "${retake}" suite ${options} "--filter=${glob}" -- "${program}" ${arg_ARGS})
    # A failure's report is indented, so no program's output can pass for this line.
    set_tests_properties("${arg_PREFIX}${name}" PROPERTIES
        WORKING_DIRECTORY "${arg_WORKING_DIRECTORY}" LABELS retake
        SKIP_REGULAR_EXPRESSION "\n0 passed, 0 failed, 1 skipped\n" ${arg_PROPERTIES})
endfunction()

function(_retake_discover)
    set(command "${retake}" suite --list ${options} ${arg_FILTER} -- "${program}" ${arg_ARGS})
    execute_process(COMMAND ${command} WORKING_DIRECTORY "${arg_WORKING_DIRECTORY}"
        INPUT_FILE /dev/null OUTPUT_VARIABLE names ERROR_QUIET RESULT_VARIABLE status)
    if(NOT status EQUAL 0)
        # It fails again, and shows why. The other targets' tests still run.
        add_test("${arg_PREFIX}${target}.retake" ${command})
        set_tests_properties("${arg_PREFIX}${target}.retake" PROPERTIES
            WORKING_DIRECTORY "${arg_WORKING_DIRECTORY}" LABELS retake)
        return()
    endif()

    # These mean something in a list. No name has a control character, so those stand in for them.
    set(codes 1 2 3 4)
    set(specials 59 91 92 93)
    foreach(code special IN ZIP_LISTS codes specials)
        string(ASCII ${code} stand_in_${code})
        string(ASCII ${special} special_${code})
        string(REPLACE "${special_${code}}" "${stand_in_${code}}" names "${names}")
    endforeach()
    string(REGEX MATCHALL "[^\n]+" names "${names}")
    foreach(name IN LISTS names)
        foreach(code IN LISTS codes)
            string(REPLACE "${stand_in_${code}}" "${special_${code}}" name "${name}")
        endforeach()
        _retake_add_discovered("${name}")
    endforeach()
endfunction()

_retake_discover()
cmake_policy(POP)
