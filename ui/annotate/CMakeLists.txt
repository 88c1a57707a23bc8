headroom_library(ui_annotate AUTOMOC
    SOURCES
        annotate_page.cpp
        canvas.cpp
        image_editor.cpp
        key_sheet.cpp
        manipulation.cpp
        object_list.cpp
        overlay_painter.cpp
        suggestion_panel.cpp
        viewport.cpp
        tools/box_tool.cpp
        tools/select_tool.cpp
    PUBLIC headroom::ui_dataset)
