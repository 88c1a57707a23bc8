headroom_library(ui_review AUTOMOC LIGHTLY_OPTIMISED
    SOURCES confusion_table.cpp mistakes_panel.cpp review_page.cpp try_model_panel.cpp
    PUBLIC headroom::ui_document
    PRIVATE headroom::imaging)
