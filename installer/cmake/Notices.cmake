# Writes into `folder` a list of the environment's packages that any of FILES comes from, and of
# the PACKAGES, and copies their licence texts there. Fails for a file of unknown origin.
function(headroom_write_notices folder prefix)
    cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "FILES;PACKAGES")
    list(TRANSFORM arg_FILES REPLACE ".*/" "")
    set(unknown ${arg_FILES})
    list(FILTER unknown EXCLUDE REGEX "QCustomPlot|qcustomplot")
    if(CMAKE_HOST_WIN32)
        cmake_path(GET prefix PARENT_PATH prefix)
    endif()

    set(rows "| QCustomPlot | 2.1 | GPL-3.0-or-later |\n")
    file(GLOB records "${prefix}/conda-meta/*.json")
    foreach(record IN LISTS records)
        file(READ "${record}" json)
        string(JSON name GET "${json}" name)
        string(JSON files GET "${json}" files)
        if(CMAKE_HOST_WIN32)
            # Programs spell the names of their DLLs in any case.
            string(TOLOWER "${files}" files)
            list(TRANSFORM unknown TOLOWER)
        endif()
        string(REGEX MATCHALL "[^/\"]+\\.(so[.0-9]*|dll|ttf)\"" own "${files}")
        string(REPLACE "\"" "" own "${own}")
        set(before "${unknown}")
        list(REMOVE_ITEM unknown ${own} "")
        if(unknown STREQUAL before AND NOT name IN_LIST arg_PACKAGES)
            continue()
        endif()

        string(JSON version GET "${json}" version)
        string(JSON licence GET "${json}" license)
        string(JSON source GET "${json}" link source)
        if(NOT IS_DIRECTORY "${source}/info")
            message(FATAL_ERROR "The licence of ${name} has gone from the package cache. Delete "
                "${prefix}, so that it is installed again.")
        endif()
        string(APPEND rows "| ${name} | ${version} | ${licence} |\n")
        file(GLOB texts "${source}/info/licenses/*" "${source}/share/licenses/*")
        file(INSTALL ${texts} DESTINATION "${folder}/${name}")
    endforeach()
    if(unknown)
        message(FATAL_ERROR "These would be shipped, but are from no package of the environment: ${unknown}")
    endif()

    file(WRITE "${folder}/README.md"
        "# Licences\n\n"
        "Headroom is free software under the GNU General Public License, version 3 or later. It is shipped\n"
        "with the works below, unchanged, as conda-forge builds them; each one's recipe there names its\n"
        "source code. The folders here hold the licence texts that come with them. QCustomPlot is by\n"
        "Emanuel Eichhammer, and its source is at www.qcustomplot.com.\n\n"
        "| Work | Version | Licence |\n|---|---|---|\n${rows}")
endfunction()
