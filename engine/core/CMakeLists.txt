headroom_library(core
    SOURCES
        $<IF:$<PLATFORM_ID:Windows>,atomic_file_windows.cpp,atomic_file_linux.cpp>
        child_process.cpp
        control_group.cpp
        error.cpp
        extents.cpp
        file_lock.cpp
        files.cpp
        json.cpp
        $<IF:$<PLATFORM_ID:Windows>,memory_windows.cpp,memory_linux.cpp>
        page_pool.cpp
        parallel.cpp
        $<IF:$<PLATFORM_ID:Windows>,platform_windows.cpp,platform_linux.cpp>
        random.cpp
        system.cpp
        task_thread.cpp
        text.cpp
        units.cpp
        version.cpp
    PUBLIC nlohmann_json::nlohmann_json Threads::Threads
    PRIVATE Qt6::Core $<$<PLATFORM_ID:Windows>:psapi> $<$<PLATFORM_ID:Windows>:dxgi>)
set_source_files_properties(version.cpp PROPERTIES
    COMPILE_DEFINITIONS HEADROOM_VERSION="${PROJECT_VERSION}")
