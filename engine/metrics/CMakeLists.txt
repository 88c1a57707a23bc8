headroom_library(metrics
    SOURCES coco_scorer.cpp matching.cpp review.cpp seams.cpp suppression.cpp
    PUBLIC headroom::dataset)
