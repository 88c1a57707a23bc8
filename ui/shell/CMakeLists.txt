headroom_library(ui_shell AUTOMOC
    SOURCES main_window.cpp task_indicator.cpp welcome_page.cpp
    PUBLIC headroom::ui_dataset headroom::ui_train)

set(icon_folder "${PROJECT_SOURCE_DIR}/resources/icons")
qt_add_resources(headroom_ui_shell icons PREFIX /icons BASE "${icon_folder}"
    FILES "${icon_folder}/dataset.svg" "${icon_folder}/headroom.svg"
        "${icon_folder}/open.svg" "${icon_folder}/train.svg")
