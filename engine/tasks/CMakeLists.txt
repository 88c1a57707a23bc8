headroom_library(tasks
    SOURCES task.cpp
    PUBLIC headroom::metrics)
