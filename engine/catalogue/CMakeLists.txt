headroom_library(catalogue LIGHTLY_OPTIMISED
    SOURCES catalogue.cpp coco_classes.cpp model_description.cpp published_names.cpp
    PUBLIC headroom::dataset headroom::weights)
