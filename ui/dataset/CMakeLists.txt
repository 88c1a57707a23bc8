headroom_library(ui_dataset AUTOMOC LIGHTLY_OPTIMISED
    SOURCES
        bands_field.cpp
        class_panel.cpp
        dataset_page.cpp
        filter_bar.cpp
        import_dialog.cpp
        problem_panel.cpp
        problem_tree.cpp
        replace_preview.cpp
        skeleton_dialog.cpp
        statistics_panel.cpp
    PUBLIC headroom::ui_document)
