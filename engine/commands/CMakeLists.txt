headroom_library(commands
    SOURCES
        datasets.cpp
        inference.cpp
        inspection.cpp
        planning.cpp
        profiles.cpp
        sample.cpp
        supervision.cpp
        training.cpp
    PUBLIC headroom::formats headroom::jobs headroom::metrics headroom::options headroom::project
    PRIVATE headroom::imaging headroom::weights Qt6::Core)
