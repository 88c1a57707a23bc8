headroom_library(imaging
    SOURCES
        class_colours.cpp
        drawing.cpp
        fingerprinting.cpp
        heif_file.cpp
        image_file.cpp
        image_header.cpp
        image_memory.cpp
        inspector.cpp
        mask_pixels.cpp
        mask_shapes.cpp
        png_palette.cpp
        resize.cpp
        sample_images.cpp
        tiff_file.cpp
        to_rgb.cpp
        video_stream.cpp
    PUBLIC headroom::allocator headroom::dataset opencv_core
    PRIVATE opencv_imgproc opencv_imgcodecs TIFF::TIFF heif ZLIB::ZLIB Qt6::Core)
