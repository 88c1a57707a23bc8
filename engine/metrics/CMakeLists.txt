headroom_library(metrics
    SOURCES coco_scorer.cpp matching.cpp suppression.cpp
    PUBLIC headroom::dataset)
