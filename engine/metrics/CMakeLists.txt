headroom_library(metrics
    SOURCES assignment.cpp coco_scorer.cpp matching.cpp review.cpp seams.cpp suppression.cpp
    PUBLIC headroom::dataset)
