headroom_library(jobs LIGHTLY_OPTIMISED
    SOURCES event_log.cpp events.cpp history.cpp protocol.cpp quick_score.cpp worker_process.cpp
    PUBLIC headroom::dataset headroom::options headroom::planning
    PRIVATE Qt6::Core)
