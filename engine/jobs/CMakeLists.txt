headroom_library(jobs LIGHTLY_OPTIMISED
    SOURCES card_fallback.cpp event_log.cpp events.cpp history.cpp job.cpp supervisor.cpp
    PUBLIC headroom::dataset headroom::options headroom::planning
    PRIVATE Qt6::Core)
