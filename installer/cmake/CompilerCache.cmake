find_program(CCACHE_PROGRAM ccache)
if(CCACHE_PROGRAM AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
    # base_dir lets checkouts share results. The sloppiness is what precompiled headers need.
    set(CMAKE_CXX_COMPILER_LAUNCHER
        "${CCACHE_PROGRAM}"
        "base_dir=${PROJECT_SOURCE_DIR}"
        "sloppiness=pch_defines,time_macros,include_file_mtime,include_file_ctime"
        "depend_mode=true")
endif()
