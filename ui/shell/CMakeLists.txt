headroom_library(ui_shell AUTOMOC LIGHTLY_OPTIMISED
    SOURCES
        diagnostics_dialog.cpp
        main_window.cpp
        preferences.cpp
        project_actions.cpp
        welcome_page.cpp
    PUBLIC headroom::ui_annotate headroom::ui_export headroom::ui_predict headroom::ui_review headroom::ui_train)

set(icons annotate dataset export headroom open predict review train)
set(icon_folder "${PROJECT_SOURCE_DIR}/resources/icons")
list(TRANSFORM icons REPLACE ".+" "${icon_folder}/\\0.svg")
qt_add_resources(headroom_ui_shell icons PREFIX /icons BASE "${icon_folder}" FILES ${icons})
