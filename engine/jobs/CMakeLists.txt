headroom_library(jobs
    SOURCES event_log.cpp events.cpp history.cpp job.cpp supervisor.cpp
    PUBLIC headroom::dataset headroom::options
    PRIVATE Qt6::Core)
