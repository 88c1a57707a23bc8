# CPack's External generator runs this on the staged files. Its own NSIS generator is not used, as
# that installs for all users and needs an administrator.
find_program(makensis makensis REQUIRED)

# The uninstaller deletes these by name, and so nothing that the user keeps among them.
file(GLOB_RECURSE entries LIST_DIRECTORIES true RELATIVE "${CPACK_TEMPORARY_DIRECTORY}"
    "${CPACK_TEMPORARY_DIRECTORY}/*")
list(SORT entries ORDER DESCENDING)
set(removals)
foreach(entry IN LISTS entries)
    string(REPLACE "/" "\\" name "${entry}")
    if(IS_DIRECTORY "${CPACK_TEMPORARY_DIRECTORY}/${entry}")
        string(APPEND removals "RMDir \"$INSTDIR\\${name}\"\n")
    else()
        string(APPEND removals "Delete \"$INSTDIR\\${name}\"\n")
    endif()
endforeach()
file(WRITE "${CPACK_TOPLEVEL_DIRECTORY}/removals.nsh" "${removals}")

set(CPACK_EXTERNAL_BUILT_PACKAGES "${CPACK_TOPLEVEL_DIRECTORY}/${CPACK_PACKAGE_FILE_NAME}-setup.exe")
cmake_path(NATIVE_PATH CPACK_TEMPORARY_DIRECTORY files)
cmake_path(NATIVE_PATH CPACK_TOPLEVEL_DIRECTORY work)
execute_process(
    COMMAND "${makensis}" -V2 -WX -INPUTCHARSET UTF8
        "-DVERSION=${CPACK_PACKAGE_VERSION}" "-DNAME=${CPACK_PACKAGE_FILE_NAME}"
        "-DFILES=${files}" "-DWORK=${work}" "${CMAKE_CURRENT_LIST_DIR}/headroom.nsi"
    COMMAND_ERROR_IS_FATAL ANY)
