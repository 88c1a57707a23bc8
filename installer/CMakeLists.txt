# What is installed, and how CPack packs it. docs/installing.md describes the results.

set(programs headroom headroom-gui headroom-video headroom-worker)
set(root)
string(TOLOWER "${CMAKE_SYSTEM_NAME}" system)
set(CPACK_PACKAGE_FILE_NAME "Headroom-${PROJECT_VERSION}-${system}")
if(TARGET torch_cuda)
    string(APPEND CPACK_PACKAGE_FILE_NAME -cuda)
endif()

if(LINUX)
    set(CPACK_GENERATOR TGZ)
    set(plugins
        platforms/libqoffscreen.so platforms/libqwayland.so platforms/libqxcb.so
        platforminputcontexts/libcomposeplatforminputcontextplugin.so
        platforminputcontexts/libibusplatforminputcontextplugin.so
        platformthemes/libqxdgdesktopportal.so
        wayland-decoration-client/libbradient.so wayland-shell-integration/libxdg-shell.so
        iconengines/libqsvgicon.so imageformats/libqsvg.so
        tls/libqopensslbackend.so)
    install(FILES linux/headroom.desktop DESTINATION share/applications)
    install(FILES ../resources/icons/headroom.svg DESTINATION share/icons/hicolor/scalable/apps)
    install(FILES linux/fonts.conf DESTINATION share/headroom)
    install(PROGRAMS linux/add-to-menu DESTINATION .)
elseif(TARGET torch_cuda)
    # The CUDA libraries pass NSIS's limit of 2 GB, so this build makes the second archive alone.
    set(CPACK_GENERATOR ZIP)
    set(CPACK_INCLUDE_TOPLEVEL_DIRECTORY OFF)
    set(programs headroom-worker)
    set(root "cuda-${PROJECT_VERSION}/")
else()
    set(CPACK_GENERATOR ZIP External)
    set(CPACK_EXTERNAL_ENABLE_STAGING ON)
    set(CPACK_EXTERNAL_PACKAGE_SCRIPT "${CMAKE_CURRENT_SOURCE_DIR}/windows/MakeInstaller.cmake")
    set(plugins
        platforms/qoffscreen.dll platforms/qwindows.dll styles/qmodernwindowsstyle.dll
        iconengines/qsvgicon.dll imageformats/qsvg.dll
        tls/qschannelbackend.dll)
endif()

# As targets they would be linked with an empty entry in their search path, which means the working
# folder, and hides the entries after it from Bundle.cmake.
list(TRANSFORM programs REPLACE ".+" "$<TARGET_FILE:\\0>")
install(PROGRAMS ${programs} DESTINATION "${root}bin")
if(plugins)
    install(FILES qt.conf DESTINATION bin)
    install(FILES ../LICENSE ../README.md DESTINATION .)
    install(DIRECTORY ../docs DESTINATION .)
endif()

install(CODE "
    set(programs [[${programs}]])
    set(plugins [[${plugins}]])
    set(prefix [[${QT6_INSTALL_PREFIX}]])
    set(pluginFolder [[${QT6_INSTALL_PLUGINS}]])
    set(root \"\${CMAKE_INSTALL_PREFIX}/${root}\")
    set(CMAKE_OBJDUMP [[${CMAKE_OBJDUMP}]])
    include([[${CMAKE_CURRENT_SOURCE_DIR}/cmake/Bundle.cmake]])")

set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}/dist")
set(CPACK_PACKAGE_CHECKSUM SHA256)
# CPack would build the tests too. `./run package` builds what is needed.
set(CMAKE_SKIP_INSTALL_ALL_DEPENDENCY ON PARENT_SCOPE)
include(CPack)
