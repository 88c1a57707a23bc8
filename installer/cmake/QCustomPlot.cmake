# Provides the target qcustomplot. conda-forge has no such package, so this tries, in order: the
# sources in QCUSTOMPLOT_DIR, a copy installed or fetched earlier, its makers' source release, and
# Debian's build. What is fetched goes into the per-user cache.

set(QCUSTOMPLOT_DIR "$ENV{QCUSTOMPLOT_DIR}" CACHE PATH "Folder with qcustomplot.h and qcustomplot.cpp")

if(DEFINED ENV{HEADROOM_CACHE})
    file(TO_CMAKE_PATH "$ENV{HEADROOM_CACHE}/qcustomplot" qcp_cache)
else()
    set(qcp_cache "${PROJECT_BINARY_DIR}/qcustomplot")
endif()

macro(qcp_look)
    find_file(QCUSTOMPLOT_SOURCE qcustomplot.cpp
        PATHS "${QCUSTOMPLOT_DIR}" "${qcp_cache}/qcustomplot-source" NO_DEFAULT_PATH NO_CACHE)
    find_library(QCUSTOMPLOT_LIBRARY NAMES QCustomPlotQt6 qcustomplot-qt6
        HINTS "${qcp_cache}/usr/lib/x86_64-linux-gnu" NO_CACHE)
    find_file(QCUSTOMPLOT_HEADER qcustomplot.h HINTS "${qcp_cache}/usr/include" NO_CACHE)
    if(QCUSTOMPLOT_SOURCE OR (QCUSTOMPLOT_LIBRARY AND QCUSTOMPLOT_HEADER))
        set(qcp_found TRUE)
    endif()
endmacro()

function(qcp_fetch_sources)
    set(archive "${qcp_cache}/source.tar.gz")
    file(DOWNLOAD "https://www.qcustomplot.com/release/2.1.1/QCustomPlot-source.tar.gz" "${archive}"
        TLS_VERIFY ON INACTIVITY_TIMEOUT 30 STATUS status)
    file(SHA256 "${archive}" hash)
    if(hash STREQUAL "5e2d22dec779db8f01f357cbdb25e54fbcf971adaee75eae8d7ad2444487182f")
        file(ARCHIVE_EXTRACT INPUT "${archive}" DESTINATION "${qcp_cache}")
    else()
        message(STATUS "QCustomPlot's source release did not arrive intact (${status})")
    endif()
    file(REMOVE "${archive}")
endfunction()

# Package lists of our own make this work without root, also where apt has never been updated.
function(qcp_fetch_debian_build)
    find_program(apt apt-get NO_CACHE)
    if(NOT apt)
        return()
    endif()
    set(work "${qcp_cache}/apt")
    file(MAKE_DIRECTORY "${work}/lists/partial")
    set(apt "${apt}" -qq -o "Dir::State::Lists=${work}/lists" -o "Dir::Cache=${work}")
    execute_process(COMMAND ${apt} update OUTPUT_QUIET ERROR_QUIET)
    execute_process(COMMAND ${apt} download libqcustomplot-dev libqcustomplot2.1-qt6
        WORKING_DIRECTORY "${work}" ERROR_QUIET)
    file(GLOB packages "${work}/*.deb")
    foreach(package IN LISTS packages)
        execute_process(COMMAND dpkg -x "${package}" "${qcp_cache}" COMMAND_ERROR_IS_FATAL ANY)
    endforeach()
    file(REMOVE_RECURSE "${work}")
endfunction()

qcp_look()
foreach(fetch IN ITEMS qcp_fetch_sources qcp_fetch_debian_build)
    if(NOT qcp_found)
        cmake_language(CALL ${fetch})
        qcp_look()
    endif()
endforeach()

if(QCUSTOMPLOT_SOURCE)
    cmake_path(GET QCUSTOMPLOT_SOURCE PARENT_PATH qcp_include)
    add_library(qcustomplot STATIC "${QCUSTOMPLOT_SOURCE}" "${qcp_include}/qcustomplot.h")
    set_target_properties(qcustomplot PROPERTIES AUTOMOC ON COMPILE_WARNING_AS_ERROR OFF)
    target_compile_options(qcustomplot PRIVATE $<IF:$<CXX_COMPILER_ID:MSVC>,/bigobj,-w>)
    target_link_libraries(qcustomplot PRIVATE Qt6::Widgets Qt6::PrintSupport)
elseif(qcp_found)
    # Copies keep the system's folders, which may hold another Qt, off the search paths.
    set(qcp_include "${PROJECT_BINARY_DIR}/qcustomplot-installed")
    file(COPY "${QCUSTOMPLOT_HEADER}" "${QCUSTOMPLOT_LIBRARY}" DESTINATION "${qcp_include}"
        FOLLOW_SYMLINK_CHAIN)
    cmake_path(GET QCUSTOMPLOT_LIBRARY FILENAME qcp_name)
    add_library(qcustomplot INTERFACE)
    target_link_libraries(qcustomplot INTERFACE "${qcp_include}/${qcp_name}")
    target_compile_definitions(qcustomplot INTERFACE QCUSTOMPLOT_USE_LIBRARY)
    if(LINUX)
        # That library was built on an older Qt. It must load ours, which takes an RPATH rather
        # than a RUNPATH, yet keep its own instances of Qt's templates, whose ABI has changed:
        # so the program exports nothing.
        file(CONFIGURE OUTPUT "${qcp_include}/exports.map" CONTENT "{ local: *; };")
        target_link_options(qcustomplot INTERFACE
            "LINKER:--disable-new-dtags" "LINKER:--version-script=${qcp_include}/exports.map")
    endif()
else()
    message(FATAL_ERROR "QCustomPlot 2.1 is not installed and could not be fetched. Download its "
        "source from www.qcustomplot.com and set QCUSTOMPLOT_DIR to the unpacked folder.")
endif()
target_include_directories(qcustomplot SYSTEM INTERFACE "${qcp_include}")
target_link_libraries(qcustomplot INTERFACE Qt6::Widgets Qt6::PrintSupport)
