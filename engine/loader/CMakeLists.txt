headroom_library(loader
    SOURCES
        augmentation.cpp
        data_loader.cpp
        image_cache.cpp
        mirror_classes.cpp
        photometry.cpp
        sample.cpp
        sampler.cpp
        speed.cpp
    PUBLIC headroom::imaging headroom::options
    PRIVATE opencv_imgcodecs opencv_imgproc)
