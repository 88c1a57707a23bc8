# These watch the worker through /proc.
if(LINUX)
    headroom_test(forecasts FULL)
    headroom_test(tiling FULL)
    headroom_test(workbench FULL LINKS headroom::test_driver)
endif()
