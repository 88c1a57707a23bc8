headroom_library(imaging
    SOURCES drawing.cpp image_file.cpp image_memory.cpp resize.cpp sample_images.cpp
    PUBLIC headroom::dataset opencv_core
    PRIVATE opencv_imgproc opencv_imgcodecs)
