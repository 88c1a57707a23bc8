headroom_library(ui_export AUTOMOC
    SOURCES export_page.cpp
    PUBLIC headroom::ui_document)
