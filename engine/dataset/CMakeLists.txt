headroom_library(dataset
    SOURCES
        class_edits.cpp
        dataset.cpp
        edit.cpp
        health.cpp
        image_edits.cpp
        levels.cpp
        snapshot.cpp
        splits.cpp
        tiling.cpp
    PUBLIC headroom::core)
