headroom_library(metrics
    SOURCES
        agreement.cpp assignment.cpp coco_scorer.cpp matching.cpp overlap_index.cpp review.cpp
        seams.cpp suppression.cpp
    PUBLIC headroom::dataset)
