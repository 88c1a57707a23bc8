headroom_library(ui_review AUTOMOC LIGHTLY_OPTIMISED
    SOURCES
        class_table.cpp
        compare_panel.cpp
        confusion_table.cpp
        mistake_gallery.cpp
        mistakes_panel.cpp
        review_page.cpp
    PUBLIC headroom::ui_document)
