headroom_library(metrics
    SOURCES
        agreement.cpp
        coco_evaluator.cpp
        matching.cpp
        protocols.cpp
        review.cpp
        scores.cpp
        shape_evaluator.cpp
    PUBLIC headroom::dataset)
