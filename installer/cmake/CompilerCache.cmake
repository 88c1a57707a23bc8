find_program(CCACHE_PROGRAM ccache)
if(NOT CCACHE_PROGRAM OR CMAKE_CXX_COMPILER_LAUNCHER)
    return()
endif()

if(MSVC)
    # MSVC matches a precompiled header by the spelling of its path, which base_dir would rewrite.
    # The depend mode would miss every header under an MSVC that does not speak English.
    set(CMAKE_CXX_COMPILER_LAUNCHER "${CCACHE_PROGRAM}" "base_dir=" "depend_mode=false")
else()
    # base_dir lets checkouts share results. The sloppiness is what precompiled headers need.
    set(CMAKE_CXX_COMPILER_LAUNCHER
        "${CCACHE_PROGRAM}"
        "base_dir=${PROJECT_SOURCE_DIR}"
        "sloppiness=pch_defines,time_macros,include_file_mtime,include_file_ctime"
        "depend_mode=true")
endif()
