#pragma once

class QMenu;
class QWidget;

namespace headroom::ui {

class ImageEditor;

/// Gives `page` the keys that select objects and work on them, and returns their context menu.
QMenu* addObjectActions(QWidget* page, ImageEditor& editor);

} // namespace headroom::ui
