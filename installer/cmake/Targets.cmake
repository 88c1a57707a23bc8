option(HEADROOM_UNITY "Compile each library as a few large units" ON)

add_library(headroom_flags INTERFACE)
target_include_directories(headroom_flags INTERFACE "${PROJECT_SOURCE_DIR}")
if(MSVC)
    target_compile_options(headroom_flags INTERFACE /W4 /utf-8 /permissive- /bigobj /Zc:preprocessor)
    target_compile_definitions(headroom_flags INTERFACE NOMINMAX WIN32_LEAN_AND_MEAN)
    # The 8 MiB that threads have on Linux, in place of one. They are only reserved.
    target_link_options(headroom_flags INTERFACE /STACK:8388608)
else()
    # Designated initialisers leave members to their defaults on purpose.
    target_compile_options(headroom_flags INTERFACE
        -Wall -Wextra -Wpedantic $<$<CXX_COMPILER_ID:GNU>:-Wshadow=local> -Wnon-virtual-dtor
        -Woverloaded-virtual -Wno-missing-field-initializers)
endif()

# Compiles a target's sources as one unit, but for those below each of the folders that follow,
# which make a unit of their own. Alone, a file would spend most of its time on the templates of the
# standard library, Qt or LibTorch. Names with internal linkage must be unique within a unit.
function(headroom_unity_build target)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ${HEADROOM_UNITY} UNITY_BUILD_MODE GROUP)
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
    get_target_property(sources ${target} SOURCES)
    # The macros of <windows.h> must not reach other files.
    list(FILTER sources EXCLUDE REGEX "(_windows|error|file_lock)\\.cpp")
    list(FILTER sources INCLUDE REGEX "\\.cpp$")
    foreach(source IN LISTS sources)
        set(unit main)
        foreach(folder IN LISTS ARGN)
            if(source MATCHES "(^|/)${folder}/")
                string(MAKE_C_IDENTIFIER "${folder}" unit)
            endif()
        endforeach()
        set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${unit})
    endforeach()
endfunction()

# For code that only directs the work of libraries, where optimising harder gains nothing.
function(headroom_optimise_lightly target)
    target_compile_options(${target} PRIVATE $<$<AND:$<CXX_COMPILER_ID:GNU>,$<CONFIG:Release>>:-O1>)
endfunction()

# Declares the static library headroom::<name> of one folder.
function(headroom_library name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "AUTOMOC;LIGHTLY_OPTIMISED" "" "SOURCES;UNITS;PUBLIC;PRIVATE")
    add_library(headroom_${name} STATIC ${arg_SOURCES})
    add_library(headroom::${name} ALIAS headroom_${name})
    target_link_libraries(headroom_${name} PUBLIC headroom_flags ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
    set_target_properties(headroom_${name} PROPERTIES AUTOMOC ${arg_AUTOMOC})
    headroom_unity_build(headroom_${name} ${arg_UNITS})
    if(arg_LIGHTLY_OPTIMISED)
        headroom_optimise_lightly(headroom_${name})
    endif()
endfunction()

if(WIN32)
    enable_language(RC)
    configure_file(resources/windows.rc.in windows.rc @ONLY)
    # The resource compiler reads its file in the system's code page, so that must hold no path.
    configure_file(resources/icons/headroom.ico headroom.ico COPYONLY)
endif()

# Declares a program. On Windows it has an icon, a version, UTF-8 and long paths.
function(headroom_program name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINKS")
    add_executable(${name} ${arg_SOURCES})
    target_link_libraries(${name} PRIVATE headroom_flags ${arg_LINKS})
    if(WIN32)
        target_sources(${name} PRIVATE
            "${PROJECT_SOURCE_DIR}/engine/system/startup_windows.cpp"
            "${PROJECT_SOURCE_DIR}/resources/windows.manifest" "${PROJECT_BINARY_DIR}/windows.rc")
    endif()
endfunction()
