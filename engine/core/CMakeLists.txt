headroom_library(core
    SOURCES error.cpp random.cpp task_thread.cpp units.cpp version.cpp
    PUBLIC Threads::Threads)
set_source_files_properties(version.cpp PROPERTIES
    COMPILE_DEFINITIONS HEADROOM_VERSION="${PROJECT_VERSION}")
