headroom_library(dataset
    SOURCES
        class_edits.cpp
        dataset.cpp
        dataset_json.cpp
        edit.cpp
        fingerprint.cpp
        health.cpp
        image_edits.cpp
        levels.cpp
        near_duplicates.cpp
        snapshot.cpp
        splits.cpp
    PUBLIC headroom::geometry headroom::postprocessing headroom::text
    PRIVATE Qt6::Core)
