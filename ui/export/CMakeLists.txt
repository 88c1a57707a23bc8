headroom_library(ui_export AUTOMOC LIGHTLY_OPTIMISED
    SOURCES export_page.cpp model_export_panel.cpp
    PUBLIC headroom::ui_document)
