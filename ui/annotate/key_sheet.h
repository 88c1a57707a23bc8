#pragma once

#include <QDialog>

namespace headroom::ui {

/// Lists the mouse's gestures and the keys of `actions`.
class KeySheet : public QDialog {
    Q_OBJECT

public:
    KeySheet(const QList<QAction*>& actions, QWidget* parent);
};

} // namespace headroom::ui
