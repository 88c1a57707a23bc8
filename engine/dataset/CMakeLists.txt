headroom_library(dataset
    SOURCES
        brushwork.cpp
        class_edits.cpp
        dataset.cpp
        dataset_json.cpp
        edit.cpp
        fingerprint.cpp
        health.cpp
        image_edits.cpp
        label_painter.cpp
        merging.cpp
        mirror_pairs.cpp
        near_duplicates.cpp
        pixel_mapping.cpp
        problem.cpp
        relabelling.cpp
        skeleton.cpp
        snapshot.cpp
        splits.cpp
        track_edits.cpp
    PUBLIC headroom::geometry headroom::postprocessing headroom::text
    PRIVATE Qt6::Core)
