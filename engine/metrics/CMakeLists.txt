headroom_library(metrics
    SOURCES
        agreement.cpp
        bootstrap.cpp
        coco_evaluator.cpp
        matching.cpp
        protocols.cpp
        review.cpp
        scores.cpp
        semantic_evaluator.cpp
        shape_evaluator.cpp
    PUBLIC headroom::dataset)
