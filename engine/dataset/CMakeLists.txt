headroom_library(dataset
    SOURCES dataset.cpp snapshot.cpp splits.cpp tiling.cpp
    PUBLIC headroom::core)
