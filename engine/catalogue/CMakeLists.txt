headroom_library(catalogue LIGHTLY_OPTIMISED
    SOURCES catalogue.cpp coco_classes.cpp model_description.cpp
    PUBLIC headroom::tasks headroom::weights)
