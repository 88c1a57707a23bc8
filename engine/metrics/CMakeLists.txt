headroom_library(metrics
    SOURCES agreement.cpp coco_evaluator.cpp matching.cpp review.cpp scores.cpp
    PUBLIC headroom::dataset)
