find_package(Qt6 REQUIRED COMPONENTS Test)
find_package(rapidcheck REQUIRED)

# Declares a Qt Test program, from <name>_test.cpp unless SOURCES are given. A FULL one is slow,
# and runs only in `./run check-full`, where it has half an hour. A STANDALONE one starts none of
# the programs.
function(headroom_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "FULL;STANDALONE" "" "SOURCES;LINKS")
    if(NOT arg_SOURCES)
        set(arg_SOURCES ${name}_test.cpp)
    endif()
    # Beside the real programs, where the worker is looked for.
    headroom_program(test-${name} SOURCES ${arg_SOURCES} LINKS headroom::test_support ${arg_LINKS})
    set_target_properties(test-${name} PROPERTIES AUTOMOC ON)
    target_compile_options(test-${name} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-O0>)
    if(NOT arg_STANDALONE)
        add_dependencies(test-${name} programs)
    endif()

    add_test(NAME ${name} COMMAND test-${name})
    # The quick tests keep their profiles out of the user's cache, and expect the CPU's exact results.
    set_tests_properties(${name} PROPERTIES TIMEOUT 900
        ENVIRONMENT "QT_QPA_PLATFORM=offscreen;HEADROOM_CACHE=${PROJECT_BINARY_DIR}/cache;CUDA_VISIBLE_DEVICES=-1;QTEST_DISABLE_STACK_DUMP=1")
    if(arg_FULL)
        set_tests_properties(${name} PROPERTIES LABELS full TIMEOUT 1800
            ENVIRONMENT "QT_QPA_PLATFORM=offscreen;QTEST_FUNCTION_TIMEOUT=1800000")
    endif()
endfunction()

add_subdirectory(support)
add_subdirectory(engine)
add_subdirectory(fuzz)
add_subdirectory(neural)
add_subdirectory(toy_model)
add_subdirectory(system)
add_subdirectory(ui)
add_subdirectory(reference)
add_subdirectory(benchmarks)
add_subdirectory(windows)
