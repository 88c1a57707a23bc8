headroom_library(postprocessing
    SOURCES nms.cpp overlap_index.cpp tile_merging.cpp
    PUBLIC headroom::geometry)
