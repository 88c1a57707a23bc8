headroom_library(geometry
    SOURCES linear_assignment.cpp tiling.cpp
    PUBLIC headroom::core)
