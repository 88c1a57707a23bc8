headroom_library(ui_train AUTOMOC LIGHTLY_OPTIMISED
    SOURCES
        memory_bar.cpp
        model_dialog.cpp
        plan_panel.cpp
        previews.cpp
        run_control.cpp
        run_table.cpp
        run_view.cpp
        settings_editor.cpp
        settings_form.cpp
        train_page.cpp
    PUBLIC headroom::ui_document)
