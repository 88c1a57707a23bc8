headroom_library(catalogue
    SOURCES catalogue.cpp model_description.cpp
    PUBLIC headroom::dataset headroom::weights)
