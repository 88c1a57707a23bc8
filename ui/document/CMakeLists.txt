headroom_library(ui_document AUTOMOC
    SOURCES document.cpp edit_writer.cpp image_filter.cpp image_list_model.cpp run_picker.cpp
    PUBLIC headroom::commands headroom::ui_widgets)
