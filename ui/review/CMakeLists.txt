headroom_library(ui_review AUTOMOC
    SOURCES confusion_table.cpp findings_panel.cpp review_page.cpp trial_panel.cpp
    PUBLIC headroom::ui_document
    PRIVATE headroom::imaging)
