headroom_library(geometry
    SOURCES
        label_map.cpp
        linear_assignment.cpp
        mask.cpp
        polygon.cpp
        rasterising.cpp
        rotated_box.cpp
        run_lengths.cpp
        shape.cpp
        tiling.cpp
        transform.cpp
    PUBLIC headroom::core)
