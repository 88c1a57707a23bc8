headroom_library(core
    SOURCES error.cpp file_lock.cpp files.cpp json.cpp random.cpp system.cpp text.cpp units.cpp version.cpp
    PUBLIC nlohmann_json::nlohmann_json Threads::Threads
    PRIVATE Qt6::Core $<$<PLATFORM_ID:Windows>:psapi>)
set_source_files_properties(version.cpp PROPERTIES
    COMPILE_DEFINITIONS HEADROOM_VERSION="${PROJECT_VERSION}")
