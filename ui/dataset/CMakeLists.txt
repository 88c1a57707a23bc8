headroom_library(ui_dataset AUTOMOC LIGHTLY_OPTIMISED
    SOURCES
        class_panel.cpp
        dataset_page.cpp
        filter_bar.cpp
        import_dialog.cpp
        problem_panel.cpp
        statistics_panel.cpp
    PUBLIC headroom::ui_document)
