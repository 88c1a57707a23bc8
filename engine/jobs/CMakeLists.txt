headroom_library(jobs LIGHTLY_OPTIMISED
    SOURCES card_fallback.cpp event_log.cpp events.cpp history.cpp protocol.cpp worker_process.cpp
    PUBLIC headroom::dataset headroom::options headroom::planning
    PRIVATE Qt6::Core)
