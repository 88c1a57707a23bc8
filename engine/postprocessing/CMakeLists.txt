headroom_library(postprocessing
    SOURCES label_maps.cpp nms.cpp overlap_index.cpp tile_merging.cpp tracker.cpp
    PUBLIC headroom::geometry)
