# These watch the worker through /proc.
if(LINUX)
    headroom_test(forecasts FULL)
    headroom_test(tiling FULL)
endif()
