headroom_library(fuzz_targets SOURCES targets.cpp PUBLIC headroom::test_support PRIVATE opencv_imgcodecs)
headroom_test(fuzz_targets LINKS headroom::fuzz_targets)

add_library(headroom_fuzzer OBJECT fuzzer.cpp)
target_link_libraries(headroom_fuzzer PUBLIC headroom::fuzz_targets)
if(HEADROOM_FUZZ)
    headroom_program(fuzzer LINKS headroom_fuzzer)
    target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
