headroom_library(loader
    SOURCES augmentation.cpp prefetcher.cpp sampler.cpp
    PUBLIC headroom::imaging headroom::options
    PRIVATE opencv_imgproc)
