headroom_library(dataset
    SOURCES dataset.cpp snapshot.cpp splits.cpp
    PUBLIC headroom::core)
