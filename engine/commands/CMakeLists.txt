headroom_library(commands
    SOURCES
        checking.cpp
        datasets.cpp
        detecting.cpp
        editing.cpp
        importing.cpp
        inference.cpp
        inspection.cpp
        outlook.cpp
        planning.cpp
        profiles.cpp
        runs.cpp
        sample.cpp
        suggesting.cpp
        supervision.cpp
        training.cpp
        weights.cpp
    PUBLIC headroom::formats headroom::jobs headroom::loader headroom::metrics headroom::options headroom::project
    PRIVATE headroom::imaging headroom::weights Qt6::Core)
