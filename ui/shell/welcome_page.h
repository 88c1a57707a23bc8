#pragma once

#include <QWidget>

namespace headroom::ui {

/// What the window shows without a project: the ways to get one.
class WelcomePage : public QWidget {
    Q_OBJECT

public:
    /// Each action becomes a button, with its status tip as the explanation.
    explicit WelcomePage(const QList<QAction*>& actions, QWidget* parent = nullptr);
};

} // namespace headroom::ui
