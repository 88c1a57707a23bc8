headroom_library(imaging
    SOURCES
        drawing.cpp
        fingerprinting.cpp
        image_file.cpp
        image_header.cpp
        image_memory.cpp
        inspector.cpp
        resize.cpp
        sample_images.cpp
        to_rgb.cpp
    PUBLIC headroom::allocator headroom::dataset opencv_core
    PRIVATE opencv_imgproc opencv_imgcodecs Qt6::Core)
