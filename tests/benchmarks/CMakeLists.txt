# These watch the worker through /proc.
if(LINUX)
    headroom_test(forecasts FULL)
    headroom_test(import_speed FULL LINKS opencv_imgcodecs opencv_imgproc)
    headroom_test(overheads FULL LINKS headroom::loader opencv_imgproc)
    headroom_test(small_cards FULL)
    headroom_test(tiling FULL)
    headroom_test(workbench FULL LINKS headroom::test_driver)
endif()
