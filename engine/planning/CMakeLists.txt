headroom_library(planning
    SOURCES plan.cpp
    PUBLIC headroom::dataset headroom::options)
