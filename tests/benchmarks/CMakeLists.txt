# These watch the worker through /proc.
if(LINUX)
    headroom_test(forecasts FULL)
    headroom_test(import_speed FULL LINKS opencv_imgcodecs opencv_imgproc)
    headroom_test(overheads FULL LINKS headroom::loader)
    headroom_test(second_suggestion FULL)
    headroom_test(small_cards FULL)
    headroom_test(tiling FULL)
    headroom_test(workbench FULL LINKS headroom::test_driver)
    # The yardstick must be optimised like the code that it measures.
    foreach(timed IN ITEMS overheads workbench)
        target_compile_options(test-${timed} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-O2>)
    endforeach()
endif()
