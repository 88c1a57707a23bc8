headroom_library(postprocessing
    SOURCES label_maps.cpp nms.cpp overlap_index.cpp tile_merging.cpp
    PUBLIC headroom::geometry)
