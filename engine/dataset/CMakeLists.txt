headroom_library(dataset
    SOURCES
        class_edits.cpp
        dataset.cpp
        edit.cpp
        fingerprint.cpp
        health.cpp
        image_edits.cpp
        levels.cpp
        likeness.cpp
        snapshot.cpp
        splits.cpp
        tiling.cpp
    PUBLIC headroom::core
    PRIVATE Qt6::Core)
