headroom_library(system
    SOURCES
        $<IF:$<PLATFORM_ID:Windows>,atomic_file_windows.cpp,atomic_file_linux.cpp>
        child_process.cpp
        control_group.cpp
        derived_files.cpp
        file_lock.cpp
        files.cpp
        $<IF:$<PLATFORM_ID:Windows>,memory_windows.cpp,memory_linux.cpp>
        parallel.cpp
        $<IF:$<PLATFORM_ID:Windows>,platform_windows.cpp,platform_linux.cpp>
        process.cpp
    PUBLIC headroom::core
    PRIVATE Qt6::Core $<$<PLATFORM_ID:Windows>:psapi> $<$<PLATFORM_ID:Windows>:dxgi>)
