headroom_library(ui_annotate AUTOMOC
    SOURCES
        annotate_page.cpp
        box_painter.cpp
        box_tool.cpp
        canvas.cpp
        image_editor.cpp
        key_sheet.cpp
        object_list.cpp
        suggestion_panel.cpp
        viewport.cpp
    PUBLIC headroom::ui_dataset)
