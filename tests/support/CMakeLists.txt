headroom_library(test_support
    SOURCES
        cli.cpp
        fake_hub.cpp
        fixtures.cpp
        imports.cpp
        moving_objects.cpp
        qt_test.cpp
        scenes.cpp
        shaped_scenes.cpp
        watched_run.cpp
    PUBLIC headroom::commands headroom::imaging Qt6::Network Qt6::Test rapidcheck
    PRIVATE opencv_imgproc libzip::zip ZLIB::ZLIB)
