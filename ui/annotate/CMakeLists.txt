headroom_library(ui_annotate AUTOMOC
    SOURCES
        annotate_page.cpp
        attribute_dialog.cpp
        canvas.cpp
        image_editor.cpp
        key_sheet.cpp
        manipulation.cpp
        minimap.cpp
        object_actions.cpp
        object_list.cpp
        overlay_painter.cpp
        quick_assistant.cpp
        segment_assistant.cpp
        shape_handles.cpp
        suggestion_grid.cpp
        suggestion_panel.cpp
        tool_box.cpp
        viewport.cpp
        tools/box_tool.cpp
        tools/brush_tool.cpp
        tools/handle_tool.cpp
        tools/keypoint_tool.cpp
        tools/polygon_tool.cpp
        tools/rotated_box_tool.cpp
        tools/segment_tool.cpp
        tools/select_tool.cpp
    PUBLIC headroom::ui_dataset
    PRIVATE headroom::imaging)
