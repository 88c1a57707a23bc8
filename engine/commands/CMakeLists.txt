headroom_library(commands
    SOURCES
        checking.cpp
        datasets.cpp
        editing.cpp
        importing.cpp
        inference.cpp
        inspection.cpp
        outlook.cpp
        planning.cpp
        profiles.cpp
        runs.cpp
        sample.cpp
        supervision.cpp
        training.cpp
    PUBLIC headroom::formats headroom::jobs headroom::loader headroom::metrics headroom::options headroom::project
    PRIVATE headroom::imaging headroom::weights Qt6::Core)
